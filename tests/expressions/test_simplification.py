import pytest

from evorisk.expressions.drawing import branches
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import apply, constant, variable
from evorisk.expressions.simplification import simplified
from evorisk.expressions.text import Phrase, phrase

RANGES = [(0.5, 2.0), (1.0, 300.0), (-3.0, 3.0)]
NAMES = [Phrase(name) for name in "abcd"]
A, B, C = map(variable, range(3))


def times(weight, term):
    return apply(Op.MULTIPLY, constant(weight), term)


def total(first, *rest):
    return total(apply(Op.ADD, first, rest[0]), *rest[1:]) if rest else first


@pytest.mark.parametrize(
    ("program", "text"),
    [
        (total(times(0.1, A), total(times(-3, B), times(0.2, A))), "0.3 * a - 3 * b"),
        (total(times(2, A), B, times(-2, A)), "b"),
        (apply(Op.MULTIPLY, times(2, A), times(0.3, C)), "0.6 * (a * c)"),
        (total(times(2, apply(Op.SUBTRACT, A, constant(4))), constant(1)), "2 * a - 7"),
        (apply(Op.MAX, times(-1, A), B), "b"),
        (apply(Op.MIN, C, C), "c"),
        (total(C, times(5, apply(Op.ABOVE, A, constant(9)))), "c"),
        (apply(Op.MAX, C, A), "max(c, a)"),
    ],
)
def test_what_can_be_said_more_briefly_is(program, text):
    assert phrase(simplified(program, RANGES), NAMES).text == text


def test_a_tree_is_drawn_with_one_fork_for_a_sum():
    inner = apply(Op.MAX, times(2, A), times(3, C))
    program = apply(Op.SUBTRACT, total(times(0.5, B), inner), C)
    assert list(branches(program, NAMES).lines()) == [
        "sum",
        "├─ 0.5 * b",
        "├─ max",
        "│  ├─ 2 * a",
        "│  └─ 3 * c",
        "└─ minus c",
    ]
