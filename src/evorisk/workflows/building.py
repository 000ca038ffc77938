"""`evorisk cohort`."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import polars as pl

from evorisk.cohorts.building.incidence import incident as follow
from evorisk.cohorts.building.keys import PATIENT, VISIT, Log
from evorisk.cohorts.building.units import Units
from evorisk.cohorts.building.visits import Headers, Visits
from evorisk.columns.column import Column
from evorisk.errors import InputError, Option, counted
from evorisk.files import is_path
from evorisk.outputs import output_file
from evorisk.tables.frames import as_frame, without
from evorisk.tables.layout import Sheet, distinct_names
from evorisk.tables.reading import read_sheet
from evorisk.tables.writing import require_table_suffix, table_bytes
from evorisk.workflows.intake.source import Source, Table


@dataclass(frozen=True)
class BuiltCohort:
    """`flow` says what became of the rows, and `clashes` where two values stood for one cell."""

    table: pl.DataFrame
    flow: list[str]
    clashes: list[str]


def cohort(
    *tables: Table,
    id: str,
    date: str | None = None,
    test: str | None = None,
    value: str | None = None,
    unit: str | None = None,
    incident: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
) -> BuiltCohort:
    """Join a centre's exports into a table with one row for each visit, or for each patient.

    Parameters
    ----------
    *tables : paths, or pandas or polars frames
    id, date : str
        The columns of the patient, which every table has, and of the visit's date.
    test, value, unit : str, optional
        For a table with a row for each test: the columns of its name, its result and its unit.
    incident : str, optional
        A condition, such as ``"glucose >= 7 or hba1c >= 6.5"``. Each patient who is free of it at
        first then gets one row, with `event` and `days`.
    out : path, optional
        A `.csv` or `.xlsx` file to write.
    decimal, encoding, force
        As for `fit`.

    Examples
    --------
    >>> import evorisk, polars as pl
    >>> visits = pl.DataFrame({"id": "A", "day": ["2020-01-01", "2021-01-01"], "hba1c": [5.9, 6.7]})
    >>> evorisk.cohort(visits, id="id", date="day", incident="hba1c >= 6.5").table.row(0)[2:]
    (5.9, 1, 366)
    """
    listed = tables[0] if len(tables) == 1 and isinstance(tables[0], list | tuple) else tables
    given = [Source.of(table).table for table in listed]
    _check_options(len(given), date, test, value, unit, incident)
    suffix = None if out is None else require_table_suffix(Path(out), Option("out"))
    output = output_file(out, force, inputs={f"table {n + 1}": t for n, t in enumerate(given)})
    log, text = Log(), [name for name in (id, test, value) if name]
    visits = Visits(
        Headers(id, date, test, value, unit), decimal, log, Units(log), incident is not None
    )
    for number, table in enumerate(given, start=1):
        if is_path(table):
            visits.add(
                Path(table).name, read_sheet(Path(table), None, None, decimal, text, encoding)
            )
        else:
            visits.add(f"Table {number}", Sheet(as_frame(table, text=text)))
    table = visits.joined()
    count = f"{counted(table.height, 'visit')} of " if VISIT in table else ""
    log.flow.append(f"{count}{counted(table[PATIENT].n_unique(), 'patient')}.")
    units = visits.units.of(table.columns)
    if incident is not None:
        table = follow(table, incident, units, visits.dates, log)

    keys = [key for key in (PATIENT, VISIT) if key in table]
    table = table.select(keys).hstack(without(table, keys))
    names = {PATIENT: id, VISIT: date or "visit"}
    names |= {n: Column(n, "number", unit=u).with_unit(n) for n, u in units.items()}
    table.columns = distinct_names([names.get(n, n) for n in table.columns], table.width)
    if suffix:
        output.write(table_bytes(table, suffix))
    return BuiltCohort(table, log.flow, log.clashes)


def _check_options(
    tables: int,
    date: str | None,
    test: str | None,
    value: str | None,
    unit: str | None,
    incident: str | None,
) -> None:
    if not tables:
        raise InputError("Give at least one table.")
    if (test is None) != (value is None) or (unit and not test):
        raise InputError("Give both ", Option("test"), " and ", Option("value"), ".")
    if incident is not None and date is None:
        raise InputError(Option("incident"), " needs ", Option("date"), ".")
