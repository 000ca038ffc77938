"""A program as a tree of labels, to be drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from evorisk.expressions.operators import OPERATORS, Op
from evorisk.expressions.programs import Program, operands_of, summands
from evorisk.expressions.text import Phrase, phrase

_TWIG = 5  # symbols, up to which a subtree is one label


@dataclass(frozen=True)
class Branch:
    label: str
    children: tuple["Branch", ...] = ()

    def lines(self) -> Iterator[str]:
        yield self.label
        for place, child in enumerate(self.children, start=1):
            joint, rail = ("└─ ", "   ") if place == len(self.children) else ("├─ ", "│  ")
            first, *rest = child.lines()
            yield joint + first
            yield from (rail + line for line in rest)


def branches(program: Program, inputs: Sequence[Phrase]) -> Branch:
    """Draw a chain of additions and subtractions as one sum."""
    op = program[-1][0]
    if len(terms := summands(program)) > 1:
        children = [(sign, branches(term, inputs)) for sign, term in terms]
        return Branch(
            "sum", tuple(c if s > 0 else replace(c, label=f"minus {c.label}") for s, c in children)
        )
    if len(program) <= _TWIG:
        return Branch(phrase(program, inputs).text)
    label = "product" if op is Op.MULTIPLY else OPERATORS[op].spelling.strip("{}(), ")
    return Branch(label, tuple(branches(part, inputs) for part in operands_of(program)))
