"""The parts of a model's text that all methods share."""

import json
import keyword
from collections.abc import Iterable, Sequence

from evorisk.columns.cells import scale_order
from evorisk.columns.column import Column, Input, all_inputs
from evorisk.expressions.operators import Binding
from evorisk.expressions.text import Phrase
from evorisk.tables.spelling import spelled

RISK_LINE = "risk = 1 / (1 + exp(-score))"
_RESERVED = frozenset(
    {"blank", "exp", "interp", "log", "max", "min", "risk", "score", "sqrt", "tree"}
)


def model_text(lines: Sequence[str], threshold: float, used: Sequence[Column]) -> str:
    """Follow a model's own lines with its threshold, and with how each column is prepared."""
    rules = [f"    {rule}" for column in used for rule in _rules(column)]
    decision = f"high risk when risk > {spelled(threshold)}"
    return "\n".join([*lines, decision, *["", "where"] * bool(rules), *rules])


def logistic_lines(intercept: float, terms: Iterable[tuple[float, str]]) -> list[str]:
    """Write a logistic model from each term's weight and text."""
    return [
        RISK_LINE,
        f"score = {spelled(intercept)}",
        *(f"    {'-' if w < 0 else '+'} {spelled(abs(w))} * {text}" for w, text in terms),
    ]


def input_phrases(columns: Sequence[Column]) -> list[Phrase]:
    return [_input_phrase(entry) for entry in all_inputs(columns)]


def name_text(name: str) -> str:
    """Put a name that is not one plain word in backticks, doubling any of its own."""
    plain = name.isidentifier() and not keyword.iskeyword(name) and name not in _RESERVED
    return name if plain else f"`{name.replace('`', '``')}`"


def level_text(level: str) -> str:
    return json.dumps(level, ensure_ascii=False)


def _input_phrase(entry: Input) -> Phrase:
    if entry.quantity:
        return Phrase(name_text(entry.quantity.name))
    if entry.level is None:
        return Phrase(f"blank({name_text(entry.column)})")
    return Phrase(f"{name_text(entry.column)} == {level_text(entry.level)}", Binding.COMPARISON)


def _rules(column: Column) -> list[str]:
    if column.kind == "category":
        return [f"{name_text(column.name)}: blank counts as {level_text(column.fill_level or '')}"]
    rules = []
    for quantity in column.quantities:
        low, high = map(spelled, quantity.clamp)
        parts = [f"blank counts as {spelled(quantity.fill)}", f"clamped to [{low}, {high}]"]
        if column.levels:
            parts.append(
                f"{', '.join(map(level_text, column.levels))} takes the same value as a blank"
            )
        if quantity.top is not None:
            parts.append(f"too numerous to count is {spelled(quantity.top)}")
        if column.scale:
            parts.append(scale_order(column.scale))
        if column.partner:
            parts.append(f"whole years at {name_text(column.partner)}")
        rules.append(f"{name_text(quantity.name)}: {'; '.join(parts)}")
    return rules
