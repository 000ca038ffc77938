"""`evorisk simulate`."""

from pathlib import Path

import polars as pl

from evorisk.cohorts.simulated_visits import PEOPLE, simulate_visits
from evorisk.cohorts.simulator import ROWS, simulate
from evorisk.errors import Option
from evorisk.outputs import output_file
from evorisk.tables.writing import require_table_suffix, table_bytes


def numbered_exams(rows: int = ROWS, seed: int = 0) -> pl.DataFrame:
    return simulate(rows, seed=abs(seed)).with_row_index("ID", offset=1)


def write_simulated(out: Path, rows: int | None, seed: int, *, visits: bool, force: bool) -> int:
    """Write a table to learn on, and return its number of rows."""
    suffix = require_table_suffix(out, Option("out"))
    output = output_file(out, force, inputs={})
    if visits:
        table = simulate_visits(rows or PEOPLE, seed=abs(seed))
    else:
        table = numbered_exams(rows or ROWS, seed)
    output.write(table_bytes(table, suffix))
    return table.height
