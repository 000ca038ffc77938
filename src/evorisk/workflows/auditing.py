"""`evorisk audit`."""

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Unpack

from evorisk.auditing.audit import Audit
from evorisk.columns.column import Column
from evorisk.columns.dictionary import Entry, codes_cell, dictionary_file
from evorisk.errors import Option
from evorisk.matching.finding import Finder
from evorisk.outputs import output_file
from evorisk.tables.writing import require_table_suffix
from evorisk.workflows.intake.preparation import Prepared
from evorisk.workflows.intake.source import Source, Table
from evorisk.workflows.specs.table import AuditSpec, TableOptions, TableSpec


def audit(
    table: Table,
    *,
    target: str | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    **options: Unpack[TableOptions],
) -> Audit:
    """Say how each column is read, and what would mislead a model.

    Parameters
    ----------
    table : path, pandas or polars frame, or what `open_table` returns
    target : str, optional
        The outcome's column. Without it, leaks and sample size are not checked.
    out : path, optional
        A `.csv` or `.xlsx` file for the dictionary that says so, to be edited and passed back.
    force, **options
        As for `fit`.

    Examples
    --------
    >>> import evorisk
    >>> found = evorisk.audit(evorisk.simulate(500), target="Class")
    >>> [(column.name, column.kind) for column in found.columns[:2]]
    [('Sex', 'category'), ('Date of birth', 'date')]
    """
    return run_audit(AuditSpec(table=TableSpec.of(target, options)), table, out=out, force=force)


def run_audit(
    spec: AuditSpec, table: Table, *, out: str | PathLike[str] | None = None, force: bool = False
) -> Audit:
    source = Source.of(table)
    suffix = None if out is None else require_table_suffix(Path(out), Option("out"))
    output = output_file(out, force, inputs={"table": source.table, **spec.table.files})
    prepared = source.prepared(spec.table)
    if suffix:
        output.write(dictionary_file(dictionary_entries(prepared), suffix))
    return prepared.audit


def dictionary_entries(prepared: Prepared) -> Iterator[Entry]:
    """A column that the audit asks about is left open, so that the dictionary answers nothing."""
    columns = {column.name: column for column in prepared.columns}
    asked = {
        name: stop.with_flags().message for stop in prepared.audit.leaks for name in stop.columns
    }
    finder = Finder(prepared.whole, prepared.all_hints)
    for note in prepared.audit.columns:
        column = columns.get(note.name, Column(note.name, "ignored"))
        entry = replace(
            Entry.of(column), notes="; ".join(filter(None, [note.detail, note.evidence]))
        )
        if note.name in asked:
            entry = Entry(note.name, entry.label, notes=f"To do: {asked[note.name]}")
        elif column.kind == "number" and (known := column.measurement) and known.levels:
            codes = finder.words(column)
            unexplained = () if all(map(known.level, codes)) else codes
            entry = replace(entry, codes=codes_cell((code, "") for code in unexplained))
        yield entry
