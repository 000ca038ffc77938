"""Reading and typing a large CSV file, as a ratio to a bare `polars.read_csv`."""

import argparse
import statistics
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import THREADS, timed

import evorisk
from evorisk.columns.inference import infer_columns


def examinations(rows):
    """Sixty columns: an ID, two dates, a category, eight grades, and numbers with blanks."""
    first, second = (evorisk.simulate(rows, seed=seed) for seed in (0, 1))
    more = second[:, 3:29].select(pl.all().name.suffix(" again"))
    return first.hstack(more).insert_column(0, pl.Series("ID", np.arange(rows)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    table = examinations(parser.parse_args().rows)
    forms = {
        "commas": ({}, {}),
        "NA for blanks": ({"null_value": "NA"}, {"null_values": "NA"}),
        "semicolons, decimal commas": ({"separator": ";", "decimal_comma": True},) * 2,
    }
    print(f"{table.height:,} rows by {table.width} columns; median seconds of 5 turns each")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "examinations.csv")
        for form, (writing, reading) in forms.items():
            table.write_csv(path, **writing)
            jobs = (
                lambda reading=reading: pl.read_csv(path, **reading),
                lambda: evorisk.read_table(path),
                lambda: infer_columns(evorisk.read_table(path), threads=THREADS),
            )
            turns = [[timed(job)[1] for job in jobs] for _ in range(5)]
            bare, read, typed = map(statistics.median, zip(*turns, strict=True))
            print(
                f"{form}: polars {bare:.2f}; read_table {read:.2f} ({read / bare:.1f} times); "
                f"with every column inferred {typed:.2f} ({typed / bare:.1f} times)"
            )


if __name__ == "__main__":
    main()
