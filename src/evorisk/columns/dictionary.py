"""The dictionary: a table with a row for each column, in which a user corrects the reading.

A row that has a kind is taken as it stands. In any other row, what is blank is guessed.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass, fields, replace
from pathlib import Path

import polars as pl

from evorisk.catalogue.lookup import Catalogue
from evorisk.catalogue.measurement import Measurement
from evorisk.columns.column import Column
from evorisk.columns.hints import KINDS, Description, Hints
from evorisk.columns.reading import key
from evorisk.errors import InputError, Option, listed, suggestion
from evorisk.tables.records import read_records
from evorisk.tables.spelling import find_column, folded, is_misspelt
from evorisk.tables.writing import table_bytes

_OPTION = Option("dictionary")
_USED = {"": None, "yes": True, "y": True, "1": True, "true": True}
_USED |= {"no": False, "n": False, "0": False, "false": False}
_NEXT_CODE = re.compile(r";|,(?= *[^,=:;]+[=:])")
_NEXT_VALUE = re.compile(r";|, ")


@dataclass(frozen=True)
class Entry:
    """One row, as its cells are written. `notes` is for the reader, and is not read back."""

    column: str
    label: str = ""
    kind: str = ""
    measurement: str = ""
    unit: str = ""
    missing: str = ""
    codes: str = ""
    use: str = ""
    notes: str = ""

    @classmethod
    def of(cls, column: Column) -> "Entry":
        if column.kind == "ignored":
            return cls(column.name, column.label or "", use="no")
        return cls(
            column=column.name,
            label=column.label or "",
            kind=column.hint,
            measurement=column.measurement.key if column.measurement else "",
            unit=column.unit or "",
            missing="; ".join(column.own_codes),
            codes=codes_cell(column.meanings),
            use="yes",
        )

    @property
    def missing_codes(self) -> list[str]:
        return [text for part in _NEXT_VALUE.split(self.missing) if (text := part.strip())]

    @property
    def meanings(self) -> tuple[tuple[str, str], ...] | None:
        return _meanings(self.codes)


HEADINGS = [field.name for field in fields(Entry)]


def codes_cell(meanings: Iterable[tuple[str, str]]) -> str:
    return "; ".join(f"{code} = {level}".strip() for code, level in meanings)


def dictionary_file(entries: Iterable[Entry], suffix: str) -> bytes:
    rows = [[cell or None for cell in astuple(entry)] for entry in entries]
    table = pl.DataFrame(rows, dict.fromkeys(HEADINGS, pl.String), orient="row")
    return table_bytes(table, suffix)


def with_dictionary(
    hints: Hints, path: Path, names: Sequence[str], model_columns: Sequence[str] = ()
) -> Hints:
    """Add what a dictionary says of the columns in `names`. Options have the last word.

    It may describe other columns too, so that one dictionary serves for several tables.
    """
    rows = read_records(path, HEADINGS, _OPTION)
    given = set(rows[0])
    entries = _by_column([Entry(**row) for row in rows], names)
    kinds, missing, described = {}, {}, dict(hints.described)
    for name, entry in entries.items():
        try:
            is_used, kind = _use(entry), _kind(entry)
            described[name] = _description(entry, hints, hints.description(name), model_columns)
        except InputError as error:
            place = f', in the row of "{name}": '
            raise InputError(_OPTION, place, *error.parts, column=name) from error
        if kind:
            described[name] = replace(
                described[name],
                guesses_measurement="measurement" not in given,
                guesses_missing="missing" not in given,
                meanings=described[name].meanings or (() if "codes" in given else None),
            )
        if is_used is False and name not in hints.keep:
            kinds[name] = "ignored"
        elif kind:
            kinds[name] = kind
        if codes := entry.missing_codes:
            missing[name] = [*codes, *hints.missing.get(name, ())]
    return replace(
        hints,
        kinds=kinds | dict(hints.kinds),
        missing=dict(hints.missing) | missing,
        described=described,
    )


def _by_column(entries: Sequence[Entry], names: Sequence[str]) -> dict[str, Entry]:
    found: dict[str, Entry] = {}
    others = []
    for entry in entries:
        if (name := find_column(entry.column, names)) is None:
            others.append(entry.column)
        elif found.setdefault(name, entry) is not entry:
            raise InputError(_OPTION, f' has two rows for "{name}". Keep one.', column=name)
    spare = [name for name in names if name not in found]
    for other in others:
        if not found or any(is_misspelt(other, name) for name in spare):
            hint = suggestion(other, spare)
            raise InputError(_OPTION, f': there is no column "{other}". {hint}', column=other)
    return found


def _use(entry: Entry) -> bool | None:
    if key(entry.use) not in _USED:
        raise InputError(f'"use" must be yes, no or blank, not "{entry.use}".')
    return _USED[key(entry.use)]


def _kind(entry: Entry) -> str:
    if entry.kind and key(entry.kind) not in KINDS:
        raise InputError(f'there is no kind "{entry.kind}". Use one of {listed(KINDS)}.')
    return key(entry.kind)


def _description(
    entry: Entry, hints: Hints, earlier: Description, model_columns: Sequence[str]
) -> Description:
    measurement = hints.catalogue.get(folded(entry.measurement).replace(" ", "_"))
    stands_for = find_column(entry.measurement, model_columns)
    if entry.measurement and not (measurement or stands_for):
        measurement = _by_name(entry.measurement, hints.catalogue, model_columns)
    return Description(
        label=entry.label or earlier.label,
        measurement=measurement,
        unit=entry.unit or earlier.unit,
        unit_source="dictionary" if entry.unit else earlier.unit_source,
        meanings=entry.meanings,
        stands_for=stands_for,
        is_wanted=bool(_use(entry)),
    )


def _by_name(text: str, catalogue: Catalogue, model_columns: Sequence[str]) -> Measurement:
    if len(matches := catalogue.matches(text)) != 1:
        known = [match.measurement.key for match in matches] or [*model_columns, *catalogue.keys]
        raise InputError(f'there is no measurement "{text}". {suggestion(text, known)}')
    return matches[0].measurement


def _meanings(cell: str) -> tuple[tuple[str, str], ...] | None:
    """Read `0 = female; 1 = male`. Codes that are all still to be filled in say nothing."""
    parts = [re.split("[=:]", part, maxsplit=1) for part in _NEXT_CODE.split(cell) if part.strip()]
    if any(len(part) < 2 or not part[0].strip() for part in parts):
        raise InputError(f'write the codes as in "0 = female; 1 = male", not "{cell}".')
    meanings = [(code.strip(), level.strip()) for code, level in parts]
    if len({key(code) for code, _ in meanings}) < len(meanings):
        raise InputError(f'a code has two meanings in "{cell}".')
    if not any(level for _, level in meanings):
        return None
    if lacking := [code for code, level in meanings if not level]:
        raise InputError(f'say what {listed(lacking)} means, or move it to "missing".')
    return tuple(meanings)
