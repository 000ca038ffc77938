"""Which rows must stay together in every split."""

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from evorisk.arrays import Integers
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
    return _first_rows(pl.DataFrame({"id": keys}), alone=pl.col("id").is_null())


def twin_numbers(cells: pl.DataFrame) -> Integers:
    """Give rows with identical cells one number."""
    return _first_rows(cells, alone=pl.lit(False))


def count_repeats(groups: Integers) -> int:
    return len(groups) - len(np.unique(groups))


def twins_exceed_chance(cells: pl.DataFrame, repeats: int) -> bool:
    """Say whether `repeats` is far more than there would be if the columns were unrelated.

    A few yes/no columns repeat because they must. Each column is shuffled among rows with the
    same blanks, since a panel that was not ordered leaves many rows alike too.
    """
    if repeats < FEWEST:
        return False
    pattern = twin_numbers(cells.select(pl.all().is_null()))
    rng = np.random.default_rng(0)
    shuffled = pl.DataFrame(s.gather(np.argsort(pattern + rng.random(len(s)))) for s in cells)
    return repeats > _BEYOND_CHANCE * count_repeats(twin_numbers(shuffled))


def merged(first: Integers, second: Integers) -> Integers:
    """Number the groups that arise when rows are joined by either grouping."""
    rows = np.arange(len(first))
    links = coo_array(
        (np.ones(2 * len(rows)), (np.tile(rows, 2), np.concatenate([first, second]))),
        shape=(len(rows), len(rows)),
    )
    return np.asarray(connected_components(links, directed=False)[1], np.int64)


def _first_rows(cells: pl.DataFrame, alone: pl.Expr) -> Integers:
    """Return, for each row, the position of the first row that equals it."""
    keys = [f"key{i}" for i in range(cells.width)]
    indexed = cells.select(*(pl.nth(i).alias(key) for i, key in enumerate(keys)), alone=alone)
    row = pl.col("index").cast(pl.Int64)
    first = pl.when("alone").then(row).otherwise(row.min().over(keys))
    return indexed.with_row_index().select(first).to_series().to_numpy()
