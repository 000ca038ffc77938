"""What an export tells its user: where the model came from, and what each cell must look like."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from evorisk.columns.cells import grade_names
from evorisk.columns.column import Column, Kind, UnitRange, all_inputs
from evorisk.columns.measurements.body import weight_check
from evorisk.models.risk_model import RiskModel
from evorisk.models.wording import blank_texts, codes_text
from evorisk.prediction.assessment import blank_marks
from evorisk.prediction.notes import unit_question
from evorisk.prediction.statuses import pools_rare_levels
from evorisk.tables.spelling import spelled, spelled_ranges

NO_DEVICE = "It is a research tool, and not a medical device."
_FORMS = {
    "number": "a number, with a point for decimals",
    "pressure": "two numbers, such as 120/80",
    "date": "a date, as YYYY-MM-DD",
}
_BLANK_COUNTS = ", and the blank itself moves the risk"
_RULES = (
    "A row gets no risk if its status is not ok: a cell is unreadable, it lacks too much or has an "
    "unknown level (missing_inputs), a value seems to be in another unit (check_unit; if it is "
    "right, write its unit after it), or a value is beyond what is accepted (outside_range). It is "
    "still flagged if that value is possible and raises the risk, and the risk is high even at the "
    "end of the usual range. A form that is not listed, such as <0.5 or 5,6, is unreadable here. "
    "Any cell may be blank. Units must be as listed, or else as in the fitted table."
)


@dataclass(frozen=True)
class Field:
    """One column, as a form asks for it.

    Attributes
    ----------
    title : its name, after any label and before any unit.
    question : what to ask of a value that may be in another unit.
    choices : a category's levels, a scale's grades, or the words that may stand for a number.
    usual, accepted : its ranges, in words.
    ends : what a value below its usual range is taken as, and one above it.
    fill : what a blank counts as.
    codes : the values that mean blank, in words.
    blank_counts : whether the model also reads the mere fact of a blank.
    takes_others : whether a category takes a word that is not among its choices.
    """

    name: str
    title: str
    question: str
    kind: Kind
    choices: tuple[str, ...]
    usual: str
    accepted: str
    ends: tuple[str, str]
    fill: str
    codes: str
    blank_counts: bool
    takes_others: bool

    @property
    def is_choice(self) -> bool:
        return self.kind in ("category", "grade")

    @property
    def hint(self) -> str:
        example = {"date": "YYYY-MM-DD", "pressure": "as 120/80"}.get(self.kind)
        return "; ".join(filter(None, [example, self.usual and f"usually {self.usual}"]))

    @property
    def notes(self) -> tuple[str, ...]:
        """What a form says of a cell: in the order of `Read.flags`."""
        return (
            f"Blank: taken as {self.fill}{_BLANK_COUNTS if self.blank_counts else ''}",
            f"Unusually low: taken as {self.ends[0]}",
            f"Unusually high: taken as {self.ends[1]}",
            f"Outside the accepted {self.accepted}",
            self.question,
            "Choose from the list" if self.is_choice else f"Give {self.form}",
            "The model knows only those in the list",
        )

    @property
    def form(self) -> str:
        words = ", ".join(map(quoted, self.choices))
        if self.is_choice:
            return f"one of {words}, or another word" if self.takes_others else f"one of {words}"
        return f"{_FORMS[self.kind]}, or {words}" if words else _FORMS[self.kind]


def fields_of(model: RiskModel[Any]) -> list[Field]:
    by_name = {column.name: column for column in model.columns_}
    marked = blank_marks(model)
    columns = [by_name[name] for name in model.required_columns_]
    check = weight_check(columns)
    entries, texts = all_inputs(model.columns_), blank_texts(model.columns_, model.fills_, quoted)
    neutral = {entries[fill.input].column for fill in model.fills_}
    fields = []
    for column in columns:
        doubts = check.doubts if check and column == check.weight else ()
        field = _field(column, column in marked, doubts)
        if column.name in neutral:
            names = [quantity.name for quantity in column.quantities] or [column.name]
            fill = printable("/".join(texts[name] for name in names))
            field = replace(field, fill=f"age {fill}" if column.kind == "date" else fill)
        fields.append(field)
    return fields


def header(model: RiskModel[Any]) -> list[str]:
    """Return lines for a comment, in which users' text holds no line break or other control."""
    return [line for text in _paragraphs(model) for line in textwrap.wrap(text, 96)]


def _paragraphs(model: RiskModel[Any]) -> Iterator[str]:
    facts = model.provenance_
    yield f"A risk model from evorisk {facts.version}. {NO_DEVICE}"
    yield printable(str(facts))
    yield f"High risk means a risk above {model.threshold_:.6g}. {_RULES}"
    for place, field in enumerate(fields_of(model), start=1):
        limits = f"; accepted {field.accepted}" if field.accepted else ""
        blank = f"; blank counts as {field.fill}" if field.fill else ""
        if field.blank_counts:
            blank += _BLANK_COUNTS
        codes = printable(f"; {field.codes} means blank") if field.codes else ""
        title = "" if field.title == field.name else printable(f" [{field.title}]")
        yield f"{place}. {quoted(field.name)}{title}: {field.form}{limits}{codes}{blank}."


def cell_text(column: Column, values: Iterable[float]) -> str:
    """Write a value for each of a column's quantities as one cell, such as 120/80 or trace."""
    grades = grade_names(column.scale)
    return "/".join(grades.get(value) or spelled(value) for value in values)


def quoted(text: str) -> str:
    return printable(json.dumps(text, ensure_ascii=False))


def printable(text: str) -> str:
    return "".join(
        c if c.isprintable() else json.dumps(c)[1:-1].replace("\x7f", r"\u007f") for c in text
    )


def _field(column: Column, blank_counts: bool, weight_doubts: Iterable[UnitRange]) -> Field:
    grades = grade_names(column.scale)
    fill = cell_text(column, (q.fill for q in column.quantities)) or column.fill_level or ""
    usual = spelled_ranges(quantity.clamp for quantity in column.quantities)
    accepted = spelled_ranges(quantity.accepted for quantity in column.quantities)
    if column.unit:
        usual, accepted = (f"{text} {printable(column.unit)}" for text in (usual, accepted))
    lowest, highest = (
        cell_text(column, (q.clamp[end] for q in column.quantities)) for end in (0, 1)
    )
    if column.kind == "pressure":
        lowest, highest = f"at least {lowest}", f"at most {highest}"
    if column.kind in ("category", "grade"):
        fill, lowest, highest = map(quoted, (fill, lowest, highest))
    if grades:
        low, high = column.quantities[0].accepted
        named = [quoted(text) for value, text in grades.items() if low <= value <= high]
        usual, accepted = "", f"{named[0]} to {named[-1]}"
    if column.kind == "date":
        usual, accepted, fill = (text and f"age {text}" for text in (usual, accepted, fill))
        lowest, highest = f"age {lowest}", f"age {highest}"
    countless = ["TNTC"] if any(quantity.top is not None for quantity in column.quantities) else []
    choices = (*grades.values(), *column.levels, *countless)
    others = dict.fromkeys(doubt.unit for doubt in (*column.doubts, *weight_doubts))
    return Field(
        name=column.name,
        title=column.heading(column.name),
        question=f"This {unit_question(column, others)}" if others else "",
        kind=column.kind,
        choices=choices,
        usual=usual,
        accepted=accepted,
        ends=(lowest, highest),
        fill=fill,
        codes=codes_text(column.missing_codes),
        blank_counts=blank_counts,
        takes_others=pools_rare_levels(column),
    )
