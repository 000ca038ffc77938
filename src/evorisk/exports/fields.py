"""What an export tells its user: where the model came from, and what each cell must look like."""

import json
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, Kind
from evorisk.models.base import RiskClassifier
from evorisk.tables.spelling import spelled, spelled_ranges

NO_DEVICE = "It is a research tool, and not a medical device."
_FORMS = {
    "number": "a number, with a point for decimals",
    "pressure": "two numbers, such as 120/80",
    "date": "a date, as YYYY-MM-DD",
}
_RULES = (
    "A row gets no risk if its status is not ok: a cell is unreadable, it lacks too much "
    "(missing_inputs), or a value is beyond what is accepted (outside_range). A form that is not "
    "listed, such as <0.5 or 5,6, is unreadable here. Any cell may be blank. Units must be as in "
    "the fitted table: only the accepted range checks them."
)


@dataclass(frozen=True)
class Field:
    """One column, as a form asks for it.

    Attributes
    ----------
    choices : a category's levels, a scale's grades, or the words that may stand for a number.
    usual, accepted : its ranges, in words.
    fill : what a blank counts as.
    usual_cell : a cell that gives the fill value, beside its partner's.
    """

    name: str
    kind: Kind
    choices: tuple[str, ...]
    usual: str
    accepted: str
    fill: str
    usual_cell: str
    partner: str | None

    @property
    def is_choice(self) -> bool:
        return self.kind in ("category", "grade")

    @property
    def hint(self) -> str:
        example = {"date": "YYYY-MM-DD", "pressure": "as 120/80"}.get(self.kind)
        return "; ".join(filter(None, [example, self.usual and f"usually {self.usual}"]))

    @property
    def notes(self) -> tuple[str, str, str]:
        """What a form says of a cell that is blank, out of range or unreadable."""
        return (
            f"Blank: taken as {self.fill}",
            f"Outside the accepted {self.accepted}",
            "Choose from the list" if self.is_choice else f"Give {self.form}",
        )

    @property
    def form(self) -> str:
        words = ", ".join(map(quoted, self.choices))
        if self.is_choice:
            return f"one of {words}" + ", or another word" * (self.kind == "category")
        return _FORMS[self.kind] + f", or {words}" * bool(words)


def fields_of(model: RiskClassifier[Any]) -> list[Field]:
    by_name = {column.name: column for column in model.columns_}
    return [_field(by_name[name]) for name in model.required_columns_]


def header(model: RiskClassifier[Any]) -> list[str]:
    """Return lines for a comment, in which users' text holds no line break or other control."""
    return [line for text in _paragraphs(model) for line in textwrap.wrap(text, 96)]


def _paragraphs(model: RiskClassifier[Any]) -> Iterator[str]:
    facts = model.provenance_
    yield f"A risk model from evorisk {facts.version}. {NO_DEVICE}"
    yield printable(str(facts))
    yield f"High risk means a risk above {model.threshold_:.6g}. {_RULES}"
    for place, field in enumerate(fields_of(model), start=1):
        limits = f"; accepted {field.accepted}" * bool(field.accepted)
        blank = f"; blank counts as {field.fill}" * bool(field.fill)
        yield f"{place}. {quoted(field.name)}: {field.form}{limits}{blank}."


def quoted(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))


def printable(text: str) -> str:
    return "".join(
        c if c.isprintable() else json.dumps(c)[1:-1].replace("\x7f", r"\u007f") for c in text
    )


def _field(column: Column) -> Field:
    grades = grade_names(column.scale)
    fills = [grades.get(q.fill) or spelled(q.fill) for q in column.quantities]
    fill = usual_cell = "/".join(fills) or column.fill_level or ""
    usual = spelled_ranges(quantity.clamp for quantity in column.quantities)
    accepted = spelled_ranges(quantity.accepted for quantity in column.quantities)
    if column.kind in ("category", "grade"):
        fill = quoted(fill)
    if grades:
        low, high = column.quantities[0].accepted
        named = [quoted(text) for value, text in grades.items() if low <= value <= high]
        usual, accepted = "", f"{named[0]} to {named[-1]}"
    if column.kind == "date":
        usual_cell = f"{2000 - round(column.quantities[0].fill) if fill else 2000}-01-01"
        usual, accepted, fill = (text and f"age {text}" for text in (usual, accepted, fill))
    countless = ["TNTC"] * any(quantity.top is not None for quantity in column.quantities)
    choices = (*grades.values(), *column.levels, *countless)
    return Field(
        column.name, column.kind, choices, usual, accepted, fill, usual_cell, column.partner
    )
