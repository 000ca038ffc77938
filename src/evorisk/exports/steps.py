"""Calculations in no language: named steps, each an expression of earlier ones.

Besides the table of operators, an expression may call these, which each language spells:

    text(cell)            the cell in lower case, without stray spaces; "" if it is empty
    date_text(cell)       the same, but YYYY-MM-DD if the language holds the cell as a date
    value(cell, text)     the cell's number, or NOTHING
    number(text)          likewise, of text
    known(x), otherwise(x, y), floor(x), exp(x), equal(x, y), pick(index, numbers)
    among(text, words), contains(text, mark), before(text, mark), after(text, mark)
    mid(text, start, length), counting from 1
    plain(text)           whether `text` was folded as evorisk would fold it
    when(condition, x, y), all(...), any(...), not(condition)

Only `known`, `otherwise` and `when` may meet NOTHING, so no language's own rules for it matter.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from evorisk.expressions.operators import Op


@dataclass(frozen=True)
class Cell:
    """The raw cell of the column at this position among those that the model needs."""

    index: int


@dataclass(frozen=True)
class Words:
    """A set of texts. One that has a name is written once, for all who use it."""

    texts: tuple[str, ...]
    name: str = ""


@dataclass(frozen=True, eq=False)
class Call:
    function: str | Op
    operands: tuple["Expression", ...]


@dataclass(frozen=True, eq=False)
class Step:
    name: str
    expression: "Expression"

    @cached_property
    def needs(self) -> list["Step"]:
        return [leaf for leaf in leaves(self.expression) if isinstance(leaf, Step)]

    @cached_property
    def depth(self) -> int:
        return 1 + max((step.depth for step in self.needs), default=0)


# Floats are doubles, and ints are positions in a text.
Expression: TypeAlias = Call | Step | Cell | Words | tuple[float, ...] | float | int | str | None
NOTHING = None


def call(function: str | Op, *operands: Expression) -> Call:
    return Call(function, operands)


def when(condition: Expression, then: Expression, otherwise: Expression) -> Expression:
    return otherwise if condition is False else call("when", condition, then, otherwise)


def cases(branches: Iterable[tuple[Expression, Expression]], otherwise: Expression) -> Expression:
    """Give the value of the first condition that holds."""
    for condition, then in reversed(list(branches)):
        otherwise = when(condition, then, otherwise)
    return otherwise


def either(*conditions: Expression) -> Expression:
    possible = [condition for condition in conditions if condition is not False]
    return call("any", *possible) if len(possible) > 1 else next(iter(possible), False)


def both(*conditions: Expression) -> Expression:
    if any(condition is False for condition in conditions):
        return False
    return call("all", *conditions) if len(conditions) > 1 else conditions[0]


def among(text: Expression, words: Words | Iterable[str]) -> Expression:
    words = words if isinstance(words, Words) else Words(tuple(words))
    return call("among", text, words) if words.texts else False


def within(value: Expression, low: Expression, high: Expression) -> Expression:
    return both(call(Op.AT_MOST, low, value), call(Op.AT_MOST, value, high))


def indicator(condition: Expression) -> Expression:
    return when(condition, 1.0, 0.0)


def leaves(expression: Expression) -> list[Expression]:
    if isinstance(expression, Call):
        return [leaf for operand in expression.operands for leaf in leaves(operand)]
    return [expression]


def in_order(wanted: Iterable[Step]) -> list[Step]:
    """List these steps and all that they need, each after what it needs."""
    ordered: dict[Step, None] = {}

    def visit(step: Step) -> None:
        if step not in ordered:
            for needed in step.needs:
                visit(needed)
            ordered[step] = None

    for step in wanted:
        visit(step)
    return list(ordered)
