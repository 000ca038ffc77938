"""Says what was done to each row's cells."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from evorisk.arrays import Flags
from evorisk.columns.column import Column
from evorisk.columns.encoding import UNKNOWN, level_codes, measured
from evorisk.columns.reading import Reading
from evorisk.models.screening import is_outside
from evorisk.tables.spelling import spelled


def notes(readings: Mapping[Column, Reading], rows: int) -> pl.Series:
    """Name each blank that was filled, value that was clamped and word that is unknown."""
    found = [pl.DataFrame(schema={"row": pl.Int64, "note": pl.String})]

    def note(where: Flags, text: str, details: pl.Series | None = None, rest: str = "") -> None:
        if len(places := np.flatnonzero(where)):
            middle = "" if details is None else details.gather(places).cast(pl.String)
            cells = pl.DataFrame({"row": places, "middle": middle})
            detail = pl.col("middle").str.strip_suffix(".0")
            found.append(cells.select("row", note=pl.lit(text) + detail + pl.lit(rest)))

    for column, reading in readings.items():
        if reading.words:
            words = pl.Series([word[:40] for word in reading.words]).gather(reading.codes)
            fault = "is not a known level" if column.kind == "category" else "cannot be read"
            note(level_codes(column, reading) == UNKNOWN, f'{column.name} "', words, f'" {fault}')
        if column.kind == "category":
            note(reading.blank, f"{column.name} is blank, taken as {column.fill_level}")
        for quantity, raw in zip(column.quantities, reading.values, strict=False):
            name, values = quantity.name, measured(quantity, raw)
            shown, outside = pl.Series(values).round_sig_figs(10), is_outside(quantity, values)
            (low, high), (least, most) = quantity.clamp, quantity.accepted
            note(reading.blank, f"{name} is blank, taken as {spelled(quantity.fill)}")
            note(outside, f"{name} ", shown, f" is outside {spelled(least)} to {spelled(most)}")
            if low < high:
                note((values < low) & ~outside, f"{name} ", shown, f" is taken as {spelled(low)}")
                note((values > high) & ~outside, f"{name} ", shown, f" is taken as {spelled(high)}")
    joined = pl.concat(found).group_by("row").agg(pl.col("note").str.join("; "))
    empty = pl.repeat(None, rows, dtype=pl.String, eager=True).alias("notes")
    return empty.scatter(joined["row"], joined["note"]) if joined.height else empty
