"""One step from a table's own columns to one of a model's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from evorisk.columns.column import Column
from evorisk.columns.reading import Reading
from evorisk.errors import listed
from evorisk.matching.source import Source


@dataclass(frozen=True)
class Step:
    """`make` takes the table or a piece of it, and gives the cells that the model is to read.

    A step that `converts` shows that the table is in another system of units than the model.
    `typed_in` names the table's column, where the model's numbers are those of just one.
    """

    words: str
    columns: tuple[Column, ...]
    make: Callable[[Any], Sequence[pl.Series]]
    converts: bool = False
    typed_in: str | None = None


def step_words(column: Column, heading: str, source: Source, changes: Sequence[str] = ()) -> str:
    names = [own.name for own in source.columns]
    if source.is_worked_out:
        changes = [f"worked out from {listed(names)}", *changes]
    elif names != [heading]:
        changes = [f"taken from {listed(names)}", *changes]
    return f'"{column.name}" is {", and ".join(changes)}.'


def with_words(texts: pl.Series, reading: Reading) -> pl.Series:
    """Put back the cells that were no numbers, so that the model finds them unreadable too."""
    words = pl.Series([*reading.words, None], dtype=pl.String).gather(reading.codes)
    return words.fill_null(texts.cast(pl.String)).alias(texts.name)
