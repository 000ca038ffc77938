"""Simulated tables of each shape that a user may bring."""

import numpy as np
import polars as pl

import evorisk


def widened(rows, columns, seed=0):
    """Check-ups with their dates, grades and blanks. Further columns come from unrelated people."""
    table = evorisk.simulate(rows, seed=seed)
    for copy in range(1, 2 + (columns - 33) // 29):
        other = evorisk.simulate(rows, seed=seed + copy)[:, 3:-1]
        table = table.hstack(other.rename(lambda name, copy=copy: f"{name} {copy}"))
    return table[:, : columns + 1]


def wordy(rows):
    """Twenty categories of up to 40 levels, three columns of remarks, and numbers as text."""
    rng, table = np.random.default_rng(0), evorisk.simulate(rows)
    levels = np.array([f"Level {letter}{i}" for i, letter in enumerate("aé内b" * 10)])
    words = {f"answer {i}": levels[rng.zipf(1.6, rows) % (2 * i + 2)] for i in range(20)}
    remarks = {
        f"remark {i}": [f"seen again, ref {n}" for n in rng.permutation(rows)] for i in range(3)
    }
    limited = (
        pl.when(pl.col("ALT") < 10).then(pl.lit("<10")).otherwise(pl.col("ALT").cast(pl.String))
    )
    return table.with_columns(ALT=limited).hstack(pl.DataFrame(words | remarks))


SHAPES = {
    "small": lambda: widened(500, 32),
    "usual": lambda: widened(57_967, 63),
    "wide": lambda: widened(2_000, 2_000),
    "text": lambda: wordy(20_000),
    "tenth": lambda: widened(100_000, 63),
    "large": lambda: widened(1_000_000, 63),
}
