"""Joins exports by patient into one row for each visit.

A table with the date has visits, or results if it also has the test and its value. A table without
it describes each patient once. A value with no date is never given to a visit, since it may be from
a later one, unless REDCap's layout shows that it describes the patient.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import polars as pl

from evorisk.catalogue.units import is_known
from evorisk.cohorts.building.days import OtherDates, days_of, other_dates, placeholders
from evorisk.cohorts.building.keys import (
    PATIENT,
    VISIT,
    Log,
    merged,
    patients_of,
    tidied,
    without_blanks,
)
from evorisk.cohorts.building.redcap import split_forms
from evorisk.cohorts.building.results import TEST, UNIT, VALUE, by_visit
from evorisk.cohorts.building.units import Units
from evorisk.errors import InputError, Option, counted, listed
from evorisk.tables.frames import without
from evorisk.tables.layout import Sheet
from evorisk.tables.spelling import find_column, folded, require_column

_FLAGS = {"h", "l", "hh", "ll", "↑", "↓", "↑↑", "↓↓", "*", "偏高", "偏低"}
_SPECIMEN = re.compile(r"specimen|sample.?type|material|fluid|标本|標本|検体|검체")
_NOT_BLOOD = r"(?i)urin|csf|cerebrospinal|liquor|stool|尿|脑脊液|소변"
_SAMPLE = 100_000
_SELDOM = 0.1  # the share of visits, or patients, within which a column of theirs may differ


@dataclass(frozen=True)
class Headers:
    """The columns that the user named."""

    id: str
    date: str | None = None
    test: str | None = None
    value: str | None = None
    unit: str | None = None


@dataclass
class Visits:
    """Gathers tables, one at a time. With `follows`, it notes the `dates` that are no visit's."""

    headers: Headers
    decimal: str | None
    log: Log
    units: Units
    follows: bool
    dates: list[OtherDates] = field(default_factory=list)
    _patients: dict[str, pl.Series] = field(default_factory=dict)
    _visits: list[pl.DataFrame] = field(default_factory=list)
    _people: list[pl.DataFrame] = field(default_factory=list)
    _found: set[str] = field(default_factory=set)

    def add(self, name: str, sheet: Sheet) -> None:
        table = sheet.table
        found = {
            role: find_column(h or "", table.columns) for role, h in vars(self.headers).items()
        }
        self._found |= {role for role, column in found.items() if column}
        try:
            patients = patients_of(
                table[require_column(self.headers.id, table.columns, Option("id"))]
            )
            keys = [patients, *([days_of(table[found["date"]])] if found["date"] else [])]
        except InputError as error:
            raise error.after(f"In {name}, ") from error
        self.log.flow.append(f"{name}: {counted(table.height, 'row')}.")
        self._note_patients(name, patients.unique().drop_nulls())
        table = without(table, [found["id"], found["date"]]).hstack(keys)
        table = self._having(table, PATIENT, f'"{self.headers.id}"')
        if VISIT in table and (marks := placeholders(table[VISIT])).any():
            self.log.flow.append(
                f"  Left out for a placeholder or a future date, such as "
                f"{table[VISIT].filter(marks)[0]}: {marks.sum():,}."
            )
            table = table.filter(~marks)
        roles = [found["test"], found["value"], found["unit"]]
        is_long = bool(found["test"] and found["value"])
        table = self._in_units(name, table, sheet.units, roles if is_long else [])
        table, people = split_forms(table, self.headers.date is not None, self.log)
        if VISIT in table and self.headers.date:
            table = self._having(table, VISIT, f'"{self.headers.date}"')
        if people is not None:
            self._people.append(people)
        if self.follows:
            self.dates += other_dates(name, table, roles if is_long else [])
            self.dates += [] if people is None else other_dates(name, people, [])
        if is_long:
            self._add_results(name, table, found)
        elif VISIT in table:
            self._visits.append(tidied(table))
        else:
            self._add_people(name, tidied(table))

    def joined(self) -> pl.DataFrame:
        """Return the visits in order of patient and date."""
        for role, header in vars(self.headers).items():
            if header and role not in self._found:
                raise InputError(
                    Option(role), f': no table has a column "{header}".', column=header
                )
        self.units.check_bare()
        people = _stacked(self._people, [PATIENT], self.log) if self._people else None
        if not self._visits:
            assert people is not None
            return people.sort(PATIENT)
        visits = _stacked(self._visits, [PATIENT, VISIT], self.log)
        if people is not None:
            visits = self._with_people(visits, people)
        return visits.sort(PATIENT, VISIT)

    def _having(self, table: pl.DataFrame, key: str, header: str) -> pl.DataFrame:
        if not (lacking := table[key].null_count()):
            return table
        self.log.flow.append(f"  Left out for a blank {header}: {lacking:,}.")
        kept = table.drop_nulls(key)
        if emptied := [s.name for s in kept if not s.count() and table[s.name].count()]:
            self.log.flow.append(f"  That leaves no value in {listed(emptied)}.")
        return kept

    def _note_patients(self, name: str, patients: pl.Series) -> None:
        """Refuse IDs that a spreadsheet has robbed of their zeros in only one of the tables."""

        def unmatched(ids: pl.Series, others: pl.Series) -> pl.DataFrame:
            alone = ids.filter(~ids.is_in(others.implode()))
            return pl.DataFrame({"id": alone, "number": alone.str.strip_chars_start("0")})

        for file, known in self._patients.items():
            pairs = unmatched(known, patients).join(unmatched(patients, known), "number")
            if pairs.height:
                first, second = pairs.sort("id").select("id", "id_right").row(0)
                raise InputError(
                    f'{file} has the "{self.headers.id}" "{first}", and {name} has "{second}". IDs '
                    "are compared as typed, so give them the same leading zeros in every table."
                )
        self._patients[name] = patients

    def _in_units(
        self, name: str, table: pl.DataFrame, stated: Mapping[str, str], roles: list[str | None]
    ) -> pl.DataFrame:
        """Convert the columns to which a row of units gives another unit than an earlier table."""
        for series in without(table, [PATIENT, VISIT, *roles]):
            if is_known(unit := stated.get(series.name, "")) and len(series):
                units = pl.repeat(unit, len(series), eager=True)
                table = table.with_columns(self.units.convert(name, series, units)[0])
            elif not roles:
                self.units.note_bare(name, series)
        return table

    def _add_results(self, name: str, table: pl.DataFrame, found: dict[str, str | None]) -> None:
        if self.headers.date and VISIT not in table:
            require_column(self.headers.date, table.columns, Option("date"))
        keys = [key for key in (PATIENT, VISIT) if key in table]
        roles = {found["test"]: TEST, found["value"]: VALUE, found["unit"]: UNIT}
        parts = [table[column].alias(role) for column, role in roles.items() if column]
        rest = without(table, roles)
        _require_one_specimen(name, parts[0], rest)
        results = table.select(keys).hstack(parts)
        wide = by_visit(name, results, keys, self.decimal, self.units, self.log)
        if varying := _of_one_test(rest, keys):
            self.log.flow.append(
                f"  Left out, as of one test and not the visit: {listed(varying)}."
            )
        frames = self._visits if VISIT in table else self._people
        frames.append(wide)
        if (rest := without(rest, varying)).width > len(keys):
            frames.append(tidied(rest.unique(maintain_order=True)))

    def _add_people(self, name: str, table: pl.DataFrame) -> None:
        if varying := _varying(table, [PATIENT]):
            raise InputError(
                f"{name} has several rows for a patient, which differ in {listed(varying)}. Name "
                "the date of each visit with ",
                Option("date"),
                ", and give it that header in every table.",
            )
        self._people.append(table)

    def _with_people(self, visits: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
        seen, known = visits[PATIENT].unique(), people[PATIENT]
        both = int(seen.is_in(known.implode()).sum())
        if not both:
            raise InputError(
                f'The tables share no "{self.headers.id}": one has {listed(seen.sort()[:2])}, and '
                f"another {listed(known.sort()[:2])}."
            )
        if len(known) > both:
            self.log.flow.append(f"Patients left out for having no visit: {len(known) - both:,}.")
        if len(seen) > both:
            self.log.flow.append(f"Patients who have only visits: {len(seen) - both:,}.")
        dated = visits.select(PATIENT, VISIT).join(people, PATIENT, "left", maintain_order="left")
        if set(people.columns) & set(visits.columns) == {PATIENT}:
            return dated.hstack(without(visits, [PATIENT, VISIT]))
        return _stacked([dated, visits], [PATIENT, VISIT], self.log)


def _require_one_specimen(file: str, tests: pl.Series, others: pl.DataFrame) -> None:
    for series in others:
        if series.dtype != pl.String or not _SPECIMEN.search(folded(series.name)):
            continue
        pairs = pl.DataFrame({"test": tests, "specimen": series}).unique(maintain_order=True)
        test = pl.col("test").cast(pl.String).str.to_lowercase()
        is_mixed = pl.col("specimen").str.contains(_NOT_BLOOD).n_unique().over(test) > 1
        if (mixed := pairs.drop_nulls().filter(is_mixed)).height:
            name = mixed["test"][0]
            raise InputError(
                f'In {file}, "{name}" has results of different specimens: "{series.name}" is '
                f"{listed(mixed.filter(test == str(name).lower())['specimen'])}. Give the tests "
                "different names.",
                column=series.name,
            )


def _some_patients(table: pl.DataFrame) -> pl.DataFrame:
    return table.filter(pl.col(PATIENT).hash() % (table.height // _SAMPLE + 1) == 0)


def _of_one_test(table: pl.DataFrame, keys: list[str]) -> list[str]:
    """List the columns that differ within visits, hold flags, or stand beside only some results."""
    varying, some = _varying(table, keys), _some_patients(table)
    is_first = some.select(pl.struct(keys).is_first_distinct()).to_series()

    def is_flag(series: pl.Series) -> bool:
        words = {folded(str(cell)) for cell in series.unique().drop_nulls().head(100)}
        return bool(words & _FLAGS) and words <= {*_FLAGS, "n", "a", "-", ""}

    def is_sparse(series: pl.Series) -> bool:
        filled = without_blanks(series).is_not_null().alias("filled")
        if not (filled & ~is_first).any():  # Some exports describe a visit on its first row alone.
            return False
        shares = some.select(*keys, filled).group_by(keys).agg(pl.col("filled").mean())["filled"]
        return bool(((shares > 0) & (shares < 1)).sum() > (shares > 0).sum() / 2)

    return [
        series.name
        for series in without(table, keys)
        if series.name in varying or is_flag(series) or is_sparse(some[series.name])
    ]


def _varying(table: pl.DataFrame, keys: list[str]) -> list[str]:
    """List the columns that often differ among rows with the same keys."""
    some = _some_patients(table)
    groups = some.select(keys).n_unique()

    def varies(series: pl.Series) -> bool:
        rows = some.select(keys).hstack([without_blanks(series)]).drop_nulls()
        extra = rows.n_unique() - rows.select(keys).n_unique()
        return extra > max(_SELDOM * groups, 1)

    return [series.name for series in some if series.name not in keys and varies(series)]


def _stacked(tables: list[pl.DataFrame], keys: list[str], log: Log) -> pl.DataFrame:
    """Tables with columns of their own are joined, which takes less memory than stacking them."""
    first, *others = (merged(table, keys, log) for table in tables)
    for other in others:
        other = other.rename({n: find_column(n, first.columns) or n for n in other.columns})
        if set(first.columns) & set(other.columns) == set(keys):
            first = first.join(other, keys, "full", coalesce=True)
        else:
            first = merged(pl.concat([first, other], how="diagonal_relaxed"), keys, log)
    return first
