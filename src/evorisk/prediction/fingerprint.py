"""Knows a model's own rows again, from a few counts that hold none of them.

Each row's main inputs are hashed into one of a few bins, with about five rows or more in each.
Two samples of one population then differ as a chi-squared test of homogeneity expects, and samples
of two populations differ by more. Only tables that share rows agree better than that.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from evorisk.arrays import Integers
from evorisk.columns.column import FEWEST, Column, needed_with
from evorisk.columns.encoding import encode
from evorisk.columns.reading import read_column
from evorisk.tables.spelling import find_column

_MOST_COLUMNS, _MOST_BINS = 8, 256
_CHANCE = 0.001
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Fingerprint:
    """The rows in each bin. The outcome has no part in it."""

    columns: tuple[str, ...]
    counts: tuple[int, ...]

    @classmethod
    def of(
        cls, columns: Sequence[Column], ranked: Iterable[str], table: pl.DataFrame
    ) -> "Fingerprint":
        """Hash the first few of the `ranked` columns, as `columns` says to read them."""
        names = tuple(ranked)[:_MOST_COLUMNS]
        bins = min(max(table.height // FEWEST, 1), _MOST_BINS)
        return cls(names, tuple(_counts(columns, names, table, bins).tolist()))

    def matches(self, columns: Sequence[Column], table: pl.DataFrame) -> bool:
        """Say whether these rows fill the bins too much as the fitted ones did to be others."""
        from scipy.special import chdtr  # Every model holds a fingerprint, and few are compared.

        both = np.array([self.counts, _counts(columns, self.columns, table, len(self.counts))])
        both = both[:, both.any(axis=0)]
        expected = np.outer(both.sum(axis=1), both.sum(axis=0)) / both.sum()
        statistic, freedom = ((both - expected) ** 2 / expected).sum(), both.shape[1] - 1
        return bool(freedom and chdtr(freedom, statistic) < _CHANCE)


def _counts(
    columns: Sequence[Column], names: Sequence[str], table: pl.DataFrame, bins: int
) -> Integers:
    """The hash is part of the model file's format. polars' own may change with its version."""
    by_name, hashes = {column.name: column for column in columns}, np.zeros(table.height, np.uint64)
    needed = needed_with(columns, names)  # Another table may spell a header in another way.
    table = pl.DataFrame([table[find_column(n, table.columns) or n].alias(n) for n in needed])
    for name in names:
        for values in encode(by_name[name], read_column(by_name[name], table, by_name)):
            with np.errstate(over="ignore"):
                bits = (values + 0.0).astype(np.float32).view(np.uint32)
            hashes = (hashes + bits) * _MIXER
            hashes ^= hashes >> np.uint64(29)
    return np.bincount((hashes % np.uint64(bins)).astype(np.int64), minlength=bins)
