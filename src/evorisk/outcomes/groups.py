"""Which rows must stay together in every split."""

from collections.abc import Callable, Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from evorisk.arrays import Floats, Integers
from evorisk.columns.column import FEWEST
from evorisk.tables.spelling import BLANKS

_BEYOND_CHANCE = 3


def patient_numbers(ids: pl.Series) -> Integers:
    """Number each row's patient, ignoring case and stray spaces. A blank ID is no one else's."""
    if ids.dtype.is_numeric():
        keys = ids.fill_nan(None) if ids.dtype.is_float() else ids
    else:
        keys = ids.cast(pl.String).str.strip_chars().str.to_lowercase()
        keys = keys.replace([*BLANKS, "-"], None)
    return _first_rows(keys)


def duplicate_numbers(columns: Iterable[Floats], rows: int) -> Integers:
    """Give rows with identical cells one number. Only a 64-bit hash of each row is held."""
    hashes = np.zeros(rows, np.uint64)
    for count, values in enumerate(columns, 1):
        cells = pl.Series(values, nan_to_null=True)
        hashes = hashes * np.uint64(0x9E3779B97F4A7C15) + cells.hash().to_numpy()
        if count >= 8 and count.bit_count() == 1 and not count_repeats(hashes):
            return np.arange(rows)  # No further column can make two rows alike.
    return _first_rows(pl.Series(hashes))


def count_repeats(groups: NDArray[np.integer]) -> int:
    return len(groups) - pl.Series(groups).n_unique()


def duplicates_exceed_chance(
    columns: Callable[[], Iterable[Floats]], rows: int, repeats: int
) -> bool:
    """Say whether `repeats` is far more than there would be if the columns were unrelated.

    A few yes/no columns repeat because they must. Each column is shuffled among rows with the
    same blanks, since a panel that was not ordered leaves many rows alike too.
    """
    if repeats < FEWEST:
        return False
    pattern = duplicate_numbers((np.isnan(values).astype(float) for values in columns()), rows)
    rng = np.random.default_rng(0)
    shuffled = (values[np.argsort(pattern + rng.random(rows))] for values in columns())
    return repeats > _BEYOND_CHANCE * count_repeats(duplicate_numbers(shuffled, rows))


def merged(first: Integers, second: Integers) -> Integers:
    """Number the groups that arise when rows are joined by either grouping."""
    from scipy import sparse  # It is slow to load, and few tables have such duplicates.

    rows = np.arange(len(first))
    links = sparse.coo_array(
        (np.ones(2 * len(rows)), (np.tile(rows, 2), np.concatenate([first, second]))),
        shape=(len(rows), len(rows)),
    )
    return np.asarray(sparse.csgraph.connected_components(links, directed=False)[1], np.int64)


def _first_rows(keys: pl.Series) -> Integers:
    """Return, for each row, the position of the first with its key. A null is no one else's."""
    row = pl.col("index").cast(pl.Int64)
    first = pl.when(pl.col("key").is_null()).then(row).otherwise(row.min().over("key"))
    return keys.to_frame("key").with_row_index().select(first).to_series().to_numpy()
