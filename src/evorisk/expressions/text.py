"""Programs as text that any ordinary parser reads to the same values."""

from collections.abc import Sequence
from typing import NamedTuple

from evorisk.expressions.operators import OPERATORS, Binding, Op
from evorisk.expressions.programs import Program, fold
from evorisk.tables.spelling import spelled


class Phrase(NamedTuple):
    text: str
    binding: Binding = Binding.ATOM

    def within(self, binding: int) -> str:
        """Return the text, in brackets if it binds less tightly than `binding`."""
        return self.text if self.binding >= binding else f"({self.text})"


def phrase(program: Program, inputs: Sequence[Phrase]) -> Phrase:
    """Write `program`, with `inputs[i]` for input i."""
    return fold(program, lambda i: inputs[i], lambda value: Phrase(spelled(value)), operation)


def operation(op: Op, operands: list[Phrase]) -> Phrase:
    operator = OPERATORS[op]
    if operator.binding is Binding.ATOM:
        return Phrase(operator.spelling.format(*(operand.text for operand in operands)))
    # Brackets keep the order of operations, and keep comparisons from chaining.
    left = operands[0].within(operator.binding + (operator.binding is Binding.COMPARISON))
    right = operands[1].within(operator.binding + (op is not Op.AND))
    return Phrase(operator.spelling.format(left, right), operator.binding)
