"""Reads a small table that a user fills in by hand, under fixed headings."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from evorisk.errors import InputError, Option, listed
from evorisk.tables.reading import read_table
from evorisk.tables.spelling import find_column, is_misspelt, spelled, tidy
from evorisk.tables.writing import unguarded


def read_records(path: Path, headings: Sequence[str], option: Option) -> list[dict[str, str]]:
    """Return each row's texts. Only the first heading is needed, and a user's own are ignored."""
    table = read_table(path, header=True, text=headings)
    found = {name: find_column(name, headings) for name in table.columns}
    others = [name for name, heading in found.items() if heading is None]
    misspelt = [name for name in others if any(is_misspelt(name, h) for h in headings)]
    if misspelt or headings[0] not in found.values() or len(found) - len(others) < 2:
        rest = f", but not {listed(misspelt or others)}" if others else ""
        raise InputError(
            option,
            f': {path} must have the heading "{headings[0]}", and any of '
            f"{listed(headings[1:], 20)}{rest}.",
        )
    return pl.DataFrame({h: _texts(table[name]) for name, h in found.items() if h}).to_dicts()


def _texts(cells: pl.Series) -> pl.Series:
    return unguarded(pl.Series([tidy(spelled(cell)) for cell in cells]))
