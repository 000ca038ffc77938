"""Which way a program moves as one input rises, wherever the inputs lie within their ranges."""

import math
from collections.abc import Sequence

from evorisk.expressions.operators import OPERATORS, Interval, Op
from evorisk.expressions.programs import Program, fold


def direction(program: Program, index: int, ranges: Sequence[Interval]) -> float:
    """Return 1 if it never falls, -1 if it never rises, 0 if it lacks the input, and else NaN."""

    def combined(op: Op, operands: list[tuple[Interval, float]]) -> tuple[Interval, float]:
        bounds, operator = [bound for bound, _ in operands], OPERATORS[op]
        slopes = zip(operator.slopes(*bounds), operands, strict=True)
        ways = {slope * way for slope, (_, way) in slopes if way}
        return operator.range_rule(*bounds), math.nan if len(ways) > 1 else sum(ways)

    return fold(
        program,
        lambda i: (ranges[i], float(i == index)),
        lambda value: ((value, value), 0.0),
        combined,
    )[1]
