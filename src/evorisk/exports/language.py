"""Spells steps in one language, and fills that language's template."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from evorisk.exports.fields import header
from evorisk.exports.recipe import Recipe
from evorisk.exports.steps import Call, Cell, Expression, Step, Words
from evorisk.expressions.operators import OPERATORS, Binding, Op
from evorisk.expressions.text import Phrase, operation
from evorisk.templating import templates_of

# A number's text. PostgreSQL raises an error for one that overflows, so its length is limited.
NUMBER = "[-+]?([0-9]{1,30}([.][0-9]{0,30})?|[.][0-9]{1,30})(e[-+]?[0-9]{1,2})?"


@dataclass(frozen=True)
class Language:
    """How one language writes each part of an expression.

    Attributes
    ----------
    functions : a format for each function of `steps`, and for each operator that is not spelled
        as the table of operators has it. One that has `{each}` joins all its operands with
        `joints[name]`. Each must bind as tightly as a comparison does, or more.
    array : a format for a list's items, joined by commas.
    """

    functions: Mapping[str | Op, str]
    joints: Mapping[str, str]
    nothing: str
    false: str
    array: str
    string: Callable[[str], str]
    cell: Callable[[int], str]
    double: Callable[[float], str] = repr
    step: Callable[[Step], str] = lambda step: step.name
    words: Callable[[Words], str | None] = lambda words: words.name or None

    def spell(self, expression: Expression) -> str:
        return self._phrase(expression).text

    def listed(self, items: Sequence[Expression]) -> str:
        return self.array.format(", ".join(map(self.spell, items)))

    def _phrase(self, expression: Expression) -> Phrase:
        match expression:
            case Call(function, operands):
                return self._call(function, [self._phrase(operand) for operand in operands])
            case Step():
                return Phrase(self.step(expression))
            case Cell(index):
                return Phrase(self.cell(index))
            case Words(texts):
                return Phrase(self.words(expression) or self.listed(texts))
            case tuple():
                return Phrase(self.listed(expression))
            case str():
                return Phrase(self.string(expression))
            case bool():
                return Phrase(self.false)
            case int():
                return Phrase(str(expression))
            case float():  # A minus after a minus would start a comment in SQL.
                number = self.double(float(expression))
                return Phrase(f"({number})" if number[0] == "-" else number)
        return Phrase(self.nothing)

    def _call(self, function: str | Op, operands: list[Phrase]) -> Phrase:
        if isinstance(function, Op) and function not in self.functions:
            return operation(function, operands)
        texts = [operand.text for operand in operands]
        each = self.joints.get(str(function), "").join(texts)
        binding = OPERATORS[function].binding if isinstance(function, Op) else Binding.ATOM
        return Phrase(self.functions[function].format(*texts, each=each), binding)


def render(template: str, recipe: Recipe, **values: Any) -> str:
    templates = templates_of("evorisk.exports")
    values = {"number": NUMBER} | values
    return templates.get_template(f"{template}.jinja").render(
        recipe=recipe, header=header(recipe.model), **values
    )
