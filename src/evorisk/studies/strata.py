"""Divides a cohort by one column: into subgroups, or into sites or years to leave out in turn."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import polars as pl

from evorisk.arrays import Floats, Integers
from evorisk.columns.cells import SCALES
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.dates import with_century
from evorisk.columns.hints import Hints
from evorisk.columns.inference import infer_columns, outline
from evorisk.columns.reading import key, read_cells, read_column
from evorisk.columns.rounding import readable
from evorisk.errors import InputError
from evorisk.tables.spelling import spelled

MOST_STRATA = 50
_MOST_CODES = 12  # distinct numbers, above which a subgroup is a band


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
    """Give each value a stratum: for a date its year, and for a date of birth the age.

    If `banded`, many numbers are cut at their rounded quartiles. Values that fewer than five
    patients have are pooled, so that none is named.
    """
    column, title, words = outline(table[name], hints, wanted=True), name, []
    if column.kind in ("category", "ignored"):
        reading = read_cells(replace(column, kind="category"), table[name])
        words = sorted(reading.words, key=key)
        values = np.array([*map(words.index, reading.words), np.nan])[reading.codes]
    elif column.kind == "date":
        title, values = _years(table, column, hints)
    else:
        values = read_cells(column, table[name]).values[0]

    if banded and not words and len(np.unique(values[np.isfinite(values)])) > _MOST_CODES:
        words, values = _bands(values)
    distinct, members = np.unique(
        np.nan_to_num(values, nan=np.inf, posinf=1e300), return_inverse=True
    )
    pairs = np.unique(groups * len(distinct) + members) % len(distinct)
    common = np.bincount(pairs) >= FEWEST
    if not 0 < common.sum() <= MOST_STRATA or 2 * common[members].sum() < len(members):
        raise InputError(
            f'"{name}" has {len(distinct):,} values, too many to divide the rows by. Use a column '
            f"such as sex, site or year, with at most {MOST_STRATA}."
        )
    names = [_name(value, words, column) for value in distinct[common].tolist()]
    places = np.where(common, common.cumsum() - 1, len(names))
    return Strata(title, (*names, *["(rare values)"] * (not common.all())), places[members])


def _years(table: pl.DataFrame, column: Column, hints: Hints) -> tuple[str, Floats]:
    dates = [s.name for s in table if outline(s, hints, s.name == column.name).kind == "date"]
    columns = {c.name: c for c in infer_columns(table[dates], hints.within(dates))}
    if (known := columns[column.name]).partner:
        return known.quantities[0].name, read_column(known, table, columns).values[0]
    # Whichever comes first, the day or the month, the year is the same.
    either = (read_cells(replace(column, day_first=x), table[column.name]) for x in (True, False))
    return f"year of {column.name}", with_century(np.fmax(*(r.values[0] for r in either))) // 1e4


def _bands(values: Floats) -> tuple[list[str], Floats]:
    known = values[np.isfinite(values)]
    span = float(np.ptp(np.quantile(known, [0.005, 0.995])))
    cuts = sorted({readable(cut, span) for cut in np.quantile(known, [0.25, 0.5, 0.75]).tolist()})
    texts = [spelled(cut) for cut in cuts]
    middle = (f"{low} to under {high}" for low, high in pairwise(texts))
    places = np.where(np.isnan(values), np.nan, np.searchsorted(cuts, values, "right"))
    return [f"under {texts[0]}", *middle, f"{texts[-1]} and over"], places


def _name(value: float, words: list[str], column: Column) -> str:
    if value == np.inf:
        return "(blank)"
    if words:
        return words[int(value)]
    return SCALES[column.scale][value][0] if column.scale else spelled(value)
