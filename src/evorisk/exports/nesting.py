"""Splits steps that are too large for a parser into several.

SQLite before 3.46 gives up at about twenty nested `CASE`s, and Excel at 64 nested functions, 255
arguments or 8,192 letters.
"""

from collections.abc import Iterable, Iterator
from itertools import count

from evorisk.exports.steps import Call, Expression, Step, in_order
from evorisk.expressions.operators import Op

_DEEPEST, _WIDEST = 10, 40


def shallow(steps: Iterable[Step]) -> list[Step]:
    """Return steps that give the same values by the same names. Both are in order of need."""
    remade: dict[Step, Step] = {}

    def split(expression: Expression, names: Iterator[str]) -> tuple[Expression, float]:
        """Return what to write in place of `expression`, and how deeply that is nested."""
        if not isinstance(expression, Call):
            return remade[expression] if isinstance(expression, Step) else expression, 0
        function, operands = expression.function, expression.operands
        if function in ("all", "any") and len(operands) > _WIDEST:
            operands = (Call(function, operands[::2]), Call(function, operands[1::2]))
        parts, depth = [], 0.0
        for place, operand in enumerate(operands):
            part, deep = split(operand, names)
            if deep >= _DEEPEST or operands is not expression.operands:
                part, deep = Step(next(names), part), 0
            parts.append(part)
            is_running_sum = place == 0 and function in (Op.ADD, Op.SUBTRACT)  # with no brackets
            depth = max(depth, deep + (_DEEPEST / _WIDEST if is_running_sum else 1))
        return Call(function, tuple(parts)), depth

    for step in steps:
        names = map(f"{step.name}_part{{}}".format, count(1))
        remade[step] = Step(step.name, split(step.expression, names)[0])
    return in_order(remade.values())
