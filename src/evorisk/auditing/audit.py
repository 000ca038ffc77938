"""How each column is read, and what would mislead a model."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

import polars as pl

from evorisk.auditing.findings import Finding
from evorisk.auditing.grouping import Grouping
from evorisk.auditing.leaks import LeakTest
from evorisk.auditing.measurements import evidence, measurement_findings, wrong_unit
from evorisk.auditing.sample_size import too_few_cases
from evorisk.auditing.suspect_values import suspect_values
from evorisk.columns.cells import scale_order
from evorisk.columns.column import Column, Kind
from evorisk.columns.hints import Hints
from evorisk.columns.reading import blank_cells, read_column
from evorisk.errors import Option, listed
from evorisk.models.wording import codes_text
from evorisk.outcomes.labels import Labels, Outcome
from evorisk.outcomes.target import Target
from evorisk.tables.layout import Sheet
from evorisk.tables.spelling import spelled_ranges

_LEVELS = ("stop", "warning", "note")
_LEFT_OUT = {
    "constant": "Left out as constant, or nearly so: {}.",
    "date": "Left out, since a date is no predictor by itself: {}.",
    "follow-up time": "Left out as follow-up time: {}.",
    "free text": "Left out as free text: {}.",
    "identifier": "Left out as identifiers: {}.",
    "other units": "Left out as an earlier test in other units: {}.",
}


@dataclass(frozen=True)
class ColumnNote:
    """`measurement` is a key of the catalogue, and `evidence` says why the column is that."""

    name: str
    kind: Kind
    blanks: int
    detail: str
    measurement: str | None = None
    unit: str | None = None
    evidence: str = ""

    @property
    def recognition(self) -> str:
        if not self.measurement:
            return ""
        return f"{', '.join(filter(None, [self.measurement, self.unit]))} ({self.evidence})"


@dataclass(frozen=True)
class Audit:
    """`rows` leaves out those whose outcome is blank, or is neither positive nor negative.

    `scores` names the published scores whose inputs the table has.
    """

    rows: int
    columns: tuple[ColumnNote, ...]
    findings: tuple[Finding, ...]
    outcome: Outcome | None
    blank_outcomes: int = 0
    other_outcomes: int = 0
    scores: tuple[str, ...] = ()

    @property
    def leaks(self) -> list[Finding]:
        """The findings that keep `fit` from running."""
        return [finding for finding in self.findings if finding.level == "stop"]


def audit_table(
    table: pl.DataFrame,
    columns: tuple[Column, ...],
    grouping: Grouping,
    labels: Labels | None,
    hints: Hints,
    set_aside: Mapping[str, str],
    unsure: Collection[str],
    of_file: Iterable[Finding],
) -> Audit:
    """Audit `table`.

    `set_aside` gives the reason for each column that the user left out, and `unsure` names those
    that may be identifiers. `of_file` has the findings on the file as a whole.
    """
    by_name = {column.name: column for column in columns}
    leak_test = (
        None if labels is None else LeakTest(Target.of(labels.known_cases, grouping.numbers))
    )
    settled = tuple(column for column in columns if column.name not in unsure)
    findings = [*of_file, *map(_question, unsure), *_decisions(settled), *_repeats(grouping)]
    notes = []
    for series in table:
        name = series.name
        column = by_name.get(name, Column(name, "ignored"))
        if column.inputs:
            reading = read_column(column, table, by_name)
            blanks = int(reading.blank.sum())
            findings += _found_codes(column, hints)
            findings += measurement_findings(column, series, hints)
            findings += wrong_unit(column, reading, hints)
            findings += suspect_values(column, reading, series)
            findings += leak_test.findings(name, reading) if leak_test else ()
        else:
            blanks = int(blank_cells(series).sum())
        label = hints.description(name).label
        detail = "; ".join(filter(None, [label, set_aside.get(name) or describe(column)]))
        key = column.measurement.key if column.measurement else None
        why = evidence(column, hints)
        notes.append(ColumnNote(name, column.kind, blanks, detail, key, column.unit, why))
    if labels:
        findings += too_few_cases(columns, labels.known_cases)
    findings = [_answered(finding, hints.keep) for finding in findings]
    findings.sort(key=lambda finding: _LEVELS.index(finding.level))
    audit = Audit(table.height, tuple(notes), tuple(findings), labels.outcome if labels else None)
    if labels is None:
        return audit
    blank, other = int(labels.blank.sum()), int(labels.other.sum())
    return replace(audit, blank_outcomes=blank, other_outcomes=other)


def file_findings(sheet: Sheet) -> Iterator[Finding]:
    if sheet.encoding:
        parts = (
            f"The file is not in Unicode, and was read as {sheet.encoding}. If any letters are "
            "wrong, pass ",
            Option("encoding"),
            ".",
        )
        yield Finding.of("note", "encoding", (), parts)
    if sheet.hidden_rows:
        message = (
            f"The sheet has hidden rows ({sheet.hidden_rows:,}), which are used like any other."
        )
        yield Finding("warning", "hidden rows", (), message)


def describe(column: Column) -> str:
    """Say in a few words what a column holds."""
    if column.kind == "ignored":
        return f'"{column.partner}" in other units' if column.partner else column.reason or ""
    if column.scale:
        return scale_order(column.scale)
    spans = spelled_ranges(quantity.clamp for quantity in column.quantities)
    if column.kind == "date":
        return f'age at "{column.partner}", mostly {spans}' if column.partner else "gives the age"
    codes = codes_text(column.own_codes)
    parts = [
        spans and f"mostly {spans} {column.unit or ''}".strip(),
        listed(column.levels),
        codes and f"{codes} means blank",
    ]
    if column.pooled_share > 0 and column.kind == "category":
        parts.append("rare levels pooled")
    return "; ".join(filter(None, parts))


def _answered(finding: Finding, keep: Collection[str]) -> Finding:
    """A column that the user keeps stops nothing."""
    if finding.level != "stop" or not set(keep).intersection(finding.columns):
        return finding
    return replace(finding, level="warning")


def _found_codes(column: Column, hints: Hints) -> Iterator[Finding]:
    given = hints.missing.get(column.name, ())
    if found := [code for code in column.own_codes if code not in given]:
        parts = (
            f'"{column.name}" has a pile of {" and ".join(found)}, far from its other values. That '
            'is taken as a code for "missing", and so as blank. If it is real, pass ',
            Option("keep", [column.name]),
            ".",
        )
        finding = Finding.of("warning", "missing code", (column.name,), parts)
        yield replace(finding, share=column.blank_share)


def _question(name: str) -> Finding:
    parts = (
        f'"{name}" may be a record number, a name or an address, and not a measurement. If it says '
        "who the patient is, pass ",
        Option("id", name),
        " to carry it into results, or else drop it.",
    )
    return Finding.of("stop", "identifier", (name,), parts)


def _decisions(columns: tuple[Column, ...]) -> Iterator[Finding]:
    for column in columns:
        if column.kind == "date" and column.partner:
            message = f'The age is worked out from "{column.name}" and "{column.partner}".'
            yield Finding("note", "age", (column.name, column.partner), message)
    for reason, message in _LEFT_OUT.items():
        if names := tuple(column.name for column in columns if column.reason == reason):
            yield Finding("note", reason, names, message.format(listed(names, 20)))


def _repeats(grouping: Grouping) -> Iterator[Finding]:
    if grouping.id_column and grouping.repeat_visits:
        message = (
            f'"{grouping.id_column}" repeats: {grouping.repeat_visits:,} rows are further visits. '
            "Each patient's rows stay in one fold."
        )
        yield Finding("note", "repeated patients", (grouping.id_column,), message)
    if grouping.duplicates:
        rows = "row is a duplicate" if grouping.duplicates == 1 else "rows are duplicates"
        count = f"{grouping.duplicates:,} {rows} of an earlier row's inputs"
        if grouping.duplicates_joined:
            message = f"{count}, far more than chance gives. Each set stays in one fold."
            yield Finding("warning", "duplicates", (), message)
        else:
            yield Finding("note", "duplicates", (), f"{count}, not far more than chance gives.")
