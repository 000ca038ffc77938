"""The one table of operators: arity, NumPy function, range rule, slopes and spelling."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from evorisk.arrays import Floats

Interval = tuple[float, float]
UNBOUNDED: Interval = (-math.inf, math.inf)


class Op(IntEnum):
    """The code of a symbol. Model files hold the names, so the numbers may change."""

    INPUT = 0
    CONSTANT = 1
    ADD = 2
    SUBTRACT = 3
    MULTIPLY = 4
    DIVIDE = 5
    LOG = 6
    SQRT = 7
    MAX = 8
    MIN = 9
    ABOVE = 10
    AT_MOST = 11
    AND = 12


class Binding(IntEnum):
    """How tightly a spelling holds its operands, which decides where brackets go."""

    CONJUNCTION = 0
    COMPARISON = 1
    SUM = 2
    PRODUCT = 3
    ATOM = 4


@dataclass(frozen=True, slots=True)
class Operator:
    """All that is known of an operator, apart from its branch in the compiled interpreter.

    Attributes
    ----------
    slopes : the sign of its change as each operand rises, over their ranges; NaN if that varies.
    """

    arity: int
    function: Callable[..., Floats]
    range_rule: Callable[..., Interval]
    spelling: str
    binding: Binding
    slopes: Callable[..., tuple[float, ...]] = lambda *operands: (1,) * len(operands)


def _product(a: Interval, b: Interval) -> Interval:
    corners = (a[0] * b[0], a[0] * b[1], a[1] * b[0], a[1] * b[1])
    return min(corners), max(corners)


def _ratio(a: Interval, b: Interval) -> Interval:
    if b[0] <= 0 <= b[1]:
        return UNBOUNDED
    corners = (a[0] / b[0], a[0] / b[1], a[1] / b[0], a[1] / b[1])
    return min(corners), max(corners)


def _sign(a: Interval) -> float:
    return 1 if a[0] >= 0 else -1 if a[1] <= 0 else math.nan


OPERATORS: dict[Op, Operator] = {
    Op.ADD: Operator(
        arity=2,
        function=np.add,
        range_rule=lambda a, b: (a[0] + b[0], a[1] + b[1]),
        spelling="{} + {}",
        binding=Binding.SUM,
    ),
    Op.SUBTRACT: Operator(
        arity=2,
        function=np.subtract,
        range_rule=lambda a, b: (a[0] - b[1], a[1] - b[0]),
        spelling="{} - {}",
        binding=Binding.SUM,
        slopes=lambda a, b: (1, -1),
    ),
    Op.MULTIPLY: Operator(
        2, np.multiply, _product, "{} * {}", Binding.PRODUCT, lambda a, b: (_sign(b), _sign(a))
    ),
    Op.DIVIDE: Operator(
        2, np.divide, _ratio, "{} / {}", Binding.PRODUCT, lambda a, b: (_sign(b), -_sign(a))
    ),
    Op.LOG: Operator(
        arity=1,
        function=np.log,
        range_rule=lambda a: (math.log(a[0]), math.log(a[1])) if a[0] > 0 else UNBOUNDED,
        spelling="log({})",
        binding=Binding.ATOM,
    ),
    Op.SQRT: Operator(
        arity=1,
        function=np.sqrt,
        range_rule=lambda a: (math.sqrt(a[0]), math.sqrt(a[1])) if a[0] >= 0 else UNBOUNDED,
        spelling="sqrt({})",
        binding=Binding.ATOM,
    ),
    Op.MAX: Operator(
        arity=2,
        function=np.maximum,
        range_rule=lambda a, b: (max(a[0], b[0]), max(a[1], b[1])),
        spelling="max({}, {})",
        binding=Binding.ATOM,
    ),
    Op.MIN: Operator(
        arity=2,
        function=np.minimum,
        range_rule=lambda a, b: (min(a[0], b[0]), min(a[1], b[1])),
        spelling="min({}, {})",
        binding=Binding.ATOM,
    ),
    Op.ABOVE: Operator(
        arity=2,
        function=lambda a, b: np.greater(a, b).astype(np.float64),
        range_rule=lambda a, b: (float(a[0] > b[1]), float(a[1] > b[0])),
        spelling="{} > {}",
        binding=Binding.COMPARISON,
        slopes=lambda a, b: (1, -1),
    ),
    Op.AT_MOST: Operator(
        arity=2,
        function=lambda a, b: np.less_equal(a, b).astype(np.float64),
        range_rule=lambda a, b: (float(a[1] <= b[0]), float(a[0] <= b[1])),
        spelling="{} <= {}",
        binding=Binding.COMPARISON,
        slopes=lambda a, b: (-1, 1),
    ),
    # Both operands are conditions, which are 0 or 1.
    Op.AND: Operator(2, np.multiply, _product, "{} and {}", Binding.CONJUNCTION),
}

ARITY = {op: OPERATORS[op].arity if op in OPERATORS else 0 for op in Op}
