"""A formula's text, which is the model digit for digit."""

import json
import keyword
from collections.abc import Sequence

from evorisk.columns.cells import scale_order
from evorisk.columns.column import Column, Input, all_inputs
from evorisk.expressions.operators import Binding
from evorisk.expressions.text import Phrase, phrase
from evorisk.models.formula import Formula
from evorisk.tables.spelling import spelled

_RESERVED = frozenset({"blank", "exp", "log", "max", "min", "risk", "score", "sqrt"})


def formula_text(formula: Formula, columns: Sequence[Column], threshold: float) -> str:
    """Write the formula, its threshold and how each of its columns is prepared."""
    lines = ["risk = 1 / (1 + exp(-score))", f"score = {spelled(formula.intercept)}"]
    inputs = [_input_phrase(entry) for entry in all_inputs(columns)]
    for term in formula.terms:
        text = phrase(term.program, inputs).within(Binding.PRODUCT)
        lines.append(f"    {'-' if term.weight < 0 else '+'} {spelled(abs(term.weight))} * {text}")
    lines.append(f"high risk when risk > {spelled(threshold)}")
    used = [column for column in columns if column.name in formula.importance]
    rules = [rule for column in used for rule in _rules(column)]
    return "\n".join([*lines, *["", "where"] * bool(rules), *(f"    {rule}" for rule in rules)])


def name_text(name: str) -> str:
    """Put a name that is not one plain word in backticks, doubling any of its own."""
    plain = name.isidentifier() and not keyword.iskeyword(name) and name not in _RESERVED
    return name if plain else f"`{name.replace('`', '``')}`"


def _level_text(level: str) -> str:
    return json.dumps(level, ensure_ascii=False)


def _input_phrase(entry: Input) -> Phrase:
    if entry.quantity:
        return Phrase(name_text(entry.quantity.name))
    if entry.level is None:
        return Phrase(f"blank({name_text(entry.column)})")
    return Phrase(f"{name_text(entry.column)} == {_level_text(entry.level)}", Binding.COMPARISON)


def _rules(column: Column) -> list[str]:
    if column.kind == "category":
        return [f"{name_text(column.name)}: blank counts as {_level_text(column.fill_level or '')}"]
    rules = []
    for quantity in column.quantities:
        low, high = map(spelled, quantity.clamp)
        parts = [f"blank counts as {spelled(quantity.fill)}", f"clamped to [{low}, {high}]"]
        if column.levels:
            parts.append(
                f"{', '.join(map(_level_text, column.levels))} takes the same value as a blank"
            )
        if quantity.top is not None:
            parts.append(f"too numerous to count is {spelled(quantity.top)}")
        if column.scale:
            parts.append(scale_order(column.scale))
        if column.partner:
            parts.append(f"whole years at {name_text(column.partner)}")
        rules.append(f"{name_text(quantity.name)}: {'; '.join(parts)}")
    return rules
