"""A pandas frame, a polars frame or a NumPy array becomes a polars frame."""

from collections.abc import Collection, Container, Mapping
from typing import Any

import numpy as np
import polars as pl

from evorisk.tables.layout import distinct_names
from evorisk.tables.numbers import decode_numbers
from evorisk.tables.spelling import spelled


def column_names(table: Any) -> list[str] | None:
    """Return a frame's names, made distinct, or None where columns have only positions."""
    if not any(isinstance(name, str) for name in getattr(table, "columns", ())):
        return None
    return distinct_names([str(name) for name in table.columns], table.shape[1])


def as_frame(
    table: Any, positions: Mapping[str, int] | None = None, text: Collection[str] = ()
) -> pl.DataFrame:
    """Convert a frame or a 2-D array, or only the columns at `positions`, under those names.

    Columns without names are called x0, x1 and so on. Those in `text` stay as they are.
    """
    if positions is None:
        names = column_names(table) or [f"x{i}" for i in range(table.shape[1])]
        positions = {name: position for position, name in enumerate(names)}
    series = [as_series(name, table, position) for name, position in positions.items()]
    return decode_numbers(pl.DataFrame(series), text=text)


def without(table: pl.DataFrame, names: Container[str | None]) -> pl.DataFrame:
    """Leave out columns. polars' own `drop` would take a name such as `*` for a pattern."""
    return table[:, [name not in names for name in table.columns]]


def as_series(name: str, table: Any, position: int) -> pl.Series:
    """Convert one column, with no need for pyarrow."""
    if isinstance(table, pl.DataFrame):
        return table.to_series(position).alias(name)
    cells = getattr(table, "iloc", table)[:, position]
    if isinstance(cells.dtype, np.dtype) and cells.dtype.kind in "biuf":
        values = np.asarray(cells)
        return pl.Series(name, values.astype(float) if values.dtype.kind == "f" else values)
    if not isinstance(cells, np.ndarray):
        cells = cells.astype(object).where(cells.notna(), None)
    elif cells.dtype.kind in "MS":
        cells = cells.astype(str)
    return pl.Series(name, [spelled(cell) or None for cell in cells.tolist()], pl.String)
