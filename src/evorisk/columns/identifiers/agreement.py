"""Measures whether rows that share a value of one column are one person's.

Two visits of a patient agree on sex, age and much else, while the patient with the next record
number is a stranger. A measurement is not like that: people who share a height are as unlike as
people a centimetre apart. So pairs of rows with one value are compared with pairs whose values are
neighbours, on each of the other columns. Duplicate rows are counted once.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats, Integers

ONE_PERSON = 0.3  # the ratio of distances below which rows look like one person's
_MOST_VALUES, _MOST_ROWS_EACH, _MOST_COLUMNS = 1_000, 10, 60
_NEIGHBOURS = 3  # values
_FEWEST_VALUES = 6
_DEVIATIONS = 4.5
_MIXERS = np.random.default_rng(0).integers(2**63, size=_MOST_COLUMNS + 1)  # for hashing rows


@dataclass(frozen=True)
class Agreement:
    """How alike the rows that share a value are.

    Attributes
    ----------
    ratios : how far such rows differ, over how far neighbours do, for each column on which they
        agree as one person's do, beyond doubt. The least comes first.
    compared : the number of other columns that could tell.
    rows_per_value : without the duplicates.
    """

    ratios: list[float]
    compared: int
    rows_per_value: float

    def columns_below(self, ratio: float) -> int:
        return sum(found < ratio for found in self.ratios)


class Comparison:
    """A table's columns, on which rows are compared. Those of a short table are ranked once."""

    def __init__(self, columns: list[pl.Series]) -> None:
        self._columns = columns
        self._orders: dict[int, Integers] = {}
        types = [column.dtype for column in columns]
        self._is_flat = np.array([not kind.is_nested() for kind in types])
        self._has_order = np.array([kind.is_numeric() or kind.is_temporal() for kind in types])

    def agreement(self, values: pl.Series, own: int) -> Agreement:
        """Compare a run of the `values` of the column at `own`, with a few rows of each."""
        rows, groups = _rows_by_value(values)
        others = np.delete(np.arange(len(self._columns)), own)
        others = others[:: -(len(others) // _MOST_COLUMNS + 1)]
        others = others[self._is_flat[others]]
        orders = np.array([self._order(other, rows) for other in others.tolist()], np.int64)
        orders = orders.reshape(-1, len(rows))
        kept = _without_duplicates(groups, orders)
        groups, ranks = groups[kept], _ranks(orders).T[kept]
        ratios, compared = _ratios(groups, ranks, self._has_order[others])
        return Agreement(ratios, compared, len(groups) / (int(groups[-1]) + 1))

    def _order(self, place: int, rows: Integers) -> Integers:
        column = self._columns[place]
        if place not in self._orders:
            if len(column) > _MOST_VALUES * _MOST_ROWS_EACH:
                return _order(column.gather(rows))
            self._orders[place] = _order(column)
        return self._orders[place][rows]


def _ratios(groups: Integers, ranks: Floats, has_order: Flags) -> tuple[list[float], int]:
    """Return `Agreement.ratios` and `compared`, given each row's value and its other ranks."""
    first, sizes = np.flatnonzero(groups[:-1] == groups[1:]), np.bincount(groups)
    if np.count_nonzero(sizes > 1) < _FEWEST_VALUES:
        return [], 0
    rng = np.random.default_rng(0)
    following = (groups[first] + rng.integers(1, _NEIGHBOURS + 1, len(first))) % len(sizes)
    neighbours = (sizes.cumsum() - sizes)[following] + rng.integers(sizes[following])
    strangers = rng.integers(len(groups), size=len(first))
    gaps = np.abs(ranks[np.array([first + 1, neighbours, strangers])] - ranks[first])
    gaps[:, :, ~has_order] = np.sign(gaps[:, :, ~has_order])

    # Average the pairs of each value, since they are not independent. Blanks are passed over.
    known = ~np.isnan(gaps[0] + gaps[1] + gaps[2])
    lengths = sizes[sizes > 1] - 1
    pairs = _sums_by_value(known, lengths)
    weights = known / np.maximum(pairs, 1).repeat(lengths, axis=0)
    np.fmax(gaps, 0, out=gaps)
    same, near, far = np.einsum("gpc,pc->gc", gaps, weights)
    # A column that follows from this one, such as its band, has neighbours agree too.
    compared = (np.count_nonzero(pairs, axis=0) >= _FEWEST_VALUES) & (near > far / 2)
    ratios = []
    for other in np.flatnonzero(compared & (same < ONE_PERSON * near)):
        leads = (gaps[1, :, other] - gaps[0, :, other]) * weights[:, other]
        leads = _sums_by_value(leads, lengths)[pairs[:, other] > 0]
        if leads.mean() > _DEVIATIONS * leads.std() / np.sqrt(len(leads) - 1):
            ratios.append(float(same[other] / near[other]))
    return sorted(ratios), int(compared.sum())


def _sums_by_value(pairs: Flags | Floats, lengths: Integers) -> Floats:
    return np.add.reduceat(pairs, lengths.cumsum() - lengths, dtype=np.float32)


def _rows_by_value(values: pl.Series) -> tuple[Integers, Integers]:
    """Return the rows to compare, in the order of their values, and each one's value from 0 up."""
    order = _order(values)
    groups = order - 1 - max(0, order.max() - _MOST_VALUES) // 2
    rows = np.flatnonzero((groups >= 0) & (groups < _MOST_VALUES))
    # Rows that are near in a file are often alike.
    rows = pl.Series(rows).sample(fraction=1, shuffle=True, seed=0).to_numpy()
    rows = rows[np.argsort(groups[rows].astype(np.int16), kind="stable")]
    groups = groups[rows]
    kept = np.arange(len(rows)) - np.searchsorted(groups, groups) < _MOST_ROWS_EACH
    return rows[kept], groups[kept]


def _order(series: pl.Series) -> Integers:
    """Number the distinct cells from 1 up, in their order. A blank is 0."""
    if series.dtype in (pl.Null, pl.Object):
        return np.zeros(len(series), np.int64)
    cells = series.fill_nan(None) if series.dtype.is_float() else series
    return np.asarray(np.fmax(cells.rank("dense").to_numpy(), 0), np.int64)


def _ranks(orders: Integers) -> Floats:
    """Rank the cells of each column, with the mean rank for a tie and NaN for a blank."""
    sizes = orders.max(axis=1) + 1
    blanks = sizes.cumsum() - sizes
    places = orders + blanks[:, np.newaxis]  # so that all columns are counted at once
    counts = np.bincount(places.ravel(), minlength=sizes.sum())
    ranks = (counts.cumsum() - counts / 2).astype(np.float32)  # Only their differences matter.
    ranks[blanks] = np.nan
    return np.asarray(ranks[places])


def _without_duplicates(groups: Integers, orders: Integers) -> Integers:
    """Rows of a few coarse columns repeat because they must, so those are all kept."""
    hashes = _MIXERS[1 : len(orders) + 1] @ orders
    _, kept = np.unique(hashes + _MIXERS[0] * groups, return_index=True)
    is_fine = len(orders) > 1 and len(set(hashes.tolist())) > 0.9 * len(kept)
    return np.sort(kept) if is_fine else np.arange(len(groups))
