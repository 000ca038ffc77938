"""Divides a cohort by one column: into subgroups, or into sites or years to leave out in turn."""

from dataclasses import dataclass, replace
from itertools import compress, pairwise

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.columns.cells import grade_names
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.dates import with_century
from evorisk.columns.hints import Hints
from evorisk.columns.inference import infer_columns, outline
from evorisk.columns.reading import key, read_cells, read_column
from evorisk.columns.rounding import readable
from evorisk.errors import InputError
from evorisk.tables.spelling import spelled

MOST_STRATA = 50
MOST_UNBANDED = 12  # distinct numbers, above which a subgroup is a band


@dataclass(frozen=True)
class Strata:
    """`members` holds each row's position in `names`."""

    column: str
    names: tuple[str, ...]
    members: Integers

    def rows(self, chosen: Integers) -> "Strata":
        return replace(self, members=self.members[chosen])


def strata_of(
    table: pl.DataFrame, name: str, hints: Hints, groups: Integers, *, banded: bool
) -> Strata:
    """Give each value a stratum: for a date, its year.

    If `banded`, many numbers are cut at their rounded quartiles, and a date of birth gives the age.
    Values that fewer than five patients have are pooled, so that none is named.
    """
    column, title = outline(table[name], hints, wanted=True), name
    if column.kind == "ignored":
        column = replace(column, kind="category")
    words: list[str] = []
    if column.kind == "date":
        title, values = _years(table, column, hints, banded)
        codes = np.full(len(values), -1)
    else:
        reading = read_cells(column, table[name])
        values = reading.values[0] if len(reading.values) else np.full(table.height, np.nan)
        words = sorted(reading.words, key=key)
        places = {word: place for place, word in enumerate(words)}
        codes = np.array([*map(places.__getitem__, reading.words), -1])[reading.codes]

    numbers, places_of = _numbered(values, column, banded)
    labels = [*numbers, *words, "(blank)"]
    members = np.select(
        [codes >= 0, np.isnan(values)], [len(numbers) + codes, len(labels) - 1], places_of
    )
    pairs = np.unique(groups * len(labels) + members) % len(labels)
    common = np.bincount(pairs, minlength=len(labels)) >= FEWEST
    if not 0 < common.sum() <= MOST_STRATA or 2 * common[members].sum() < len(members):
        raise InputError(
            f'"{name}" has {len(np.unique(members)):,} values, too many to divide the rows by. Use '
            f"a column such as sex, site or year, with at most {MOST_STRATA}.",
            column=name,
        )
    names = list(compress(labels, common))
    if not common[members].all():
        names.append("(rare values)")
    return Strata(title, tuple(names), np.where(common, common.cumsum() - 1, common.sum())[members])


def _years(table: pl.DataFrame, column: Column, hints: Hints, ages: bool) -> tuple[str, Floats]:
    dates = [s.name for s in table if outline(s, hints, s.name == column.name).kind == "date"]
    columns = {c.name: c for c in infer_columns(table[dates], hints.within(dates))}
    if ages and (known := columns[column.name]).partner:
        return known.quantities[0].name, read_column(known, table, columns).values[0]
    # Whichever comes first, the day or the month, the year is the same.
    either = (read_cells(replace(column, day_first=x), table[column.name]) for x in (True, False))
    return f"year of {column.name}", with_century(np.fmax(*(r.values[0] for r in either))) // 1e4


def _numbered(values: Floats, column: Column, banded: bool) -> tuple[list[str], Integers]:
    """Name each number or band of numbers, and give each row's place among those."""
    distinct = np.unique(values[~np.isnan(values)])
    if not banded or len(distinct) <= MOST_UNBANDED:
        names = grade_names(column.scale) | {np.inf: "TNTC"}
        return [names.get(v) or spelled(v) for v in distinct.tolist()], distinct.searchsorted(
            values
        )
    known = values[np.isfinite(values)]
    span = float(np.ptp(np.quantile(known, [0.005, 0.995])))
    quartiles = [readable(cut, span) for cut in np.quantile(known, [0.25, 0.5, 0.75]).tolist()]
    cuts = sorted({cut for cut in quartiles if cut > distinct[0]})
    if not cuts:  # Most rows have the least value, such as 0.
        least = spelled(float(distinct[0]))
        return [least, f"over {least}"], np.where(values > distinct[0], 1, 0)
    texts = [spelled(cut) for cut in cuts]
    middle = (f"{low} to under {high}" for low, high in pairwise(texts))
    bands = [f"under {texts[0]}", *middle, f"{texts[-1]} and over"]
    return bands, np.searchsorted(cuts, values, "right")
