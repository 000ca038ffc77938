"""Reads a table for a fitted model, or writes the dictionary that must be completed first."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evorisk.columns.dictionary import Entry, codes_cell, dictionary_file
from evorisk.columns.hints import Hints
from evorisk.errors import InputError, Option
from evorisk.files import write_files
from evorisk.matching.translation import Translation, translation
from evorisk.models.risk_model import RiskModel
from evorisk.tables.layout import Sheet
from evorisk.workflows.intake.descriptions import table_hints
from evorisk.workflows.specs.table import TableSpec

DRAFT = "dictionary.csv"


def translation_of(
    model: RiskModel[Any],
    sheet: Sheet,
    spec: TableSpec,
    draft: Path | None,
    unusable: Sequence[str] = (),
) -> Translation:
    """Settle how a table gives a model's columns, or stop with a dictionary to be completed.

    That is written at `draft`, or under a numbered name beside it, so that no file is replaced.
    """
    hints = table_hints(sheet, spec, model.columns_)
    found = translation(model, sheet.table, hints, spec.keep, unusable)
    if not found.questions:
        return found
    questions = "\n".join(dict.fromkeys(question.question for question in found.questions))
    opening = f"It is not certain how to read this table.\n{questions}\n"
    column = found.questions[0].column if len(found.questions) == 1 else None
    if draft is None:
        raise InputError(
            f"{opening}Answer in a ",
            Option("dictionary"),
            ". With ",
            Option("out"),
            ", one is written for you to complete.",
            column=column,
        )
    path = _written(dictionary_file(_entries(found, hints), draft.suffix), draft)
    remedy = Option("dictionary", str(path))
    raise InputError(f"{opening}Answer in {path}, and pass ", remedy, ".", column=column)


def _entries(found: Translation, hints: Hints) -> list[Entry]:
    """Put the questions first. What is certain, or was said before, is filled in."""
    entries: dict[str, Entry] = {}
    asked = [(c, f"To do: {q.question}") for q in found.questions for c in q.columns]
    settled = [(column, step.words) for step in found.steps for column in step.columns]
    for column, notes in (*asked, *settled):
        given = hints.description(column.name)
        is_stated = column.unit_source in ("dictionary", "header")
        entry = Entry(
            column.name,
            measurement=given.stands_for or (column.measurement.key if column.measurement else ""),
            unit=given.unit or (column.unit if is_stated else "") or "",
            missing="; ".join(hints.missing.get(column.name, ())),
            codes=codes_cell(column.meanings),
            notes=notes,
        )
        entries.setdefault(column.name, entry)
    for name, kind in hints.kinds.items():
        if kind == "ignored":
            entries[name] = replace(entries.get(name, Entry(name)), use="no")
    return list(entries.values())


def _written(content: bytes, draft: Path) -> Path:
    path, number = draft, 1
    while path.exists():
        if path.is_file() and path.read_bytes() == content:
            return path
        number += 1
        path = draft.with_stem(f"{draft.stem}-{number}")
    write_files({path: content}, force=False)
    return path
