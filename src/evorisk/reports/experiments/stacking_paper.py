"""The GA-stacking study beside the figures that Tan and others (2022) published."""

from dataclasses import asdict

import polars as pl

from evorisk.experiments.stacking_paper import DEFAULT, Row, StackingStudy
from evorisk.learning.sample import MOST_ROWS
from evorisk.reports.cells import Cell, number
from evorisk.reports.document import Document, Grid, GridRow
from evorisk.reports.summary import PAPER_METRICS, RATES, rates, spreads
from evorisk.tables.writing import to_csv

# The paper's figures, in percent: accuracy from Table 1, and all five metrics from Table 2.
_TABLE_1 = (79.15, 81.07, 84.36, 84.48, 84.07, 84.10, 84.25, 84.45, 84.97, 85.08, 85.14, 85.88)
_TABLE_2 = {
    "KNN": (96.79, 93.84, 98.38, 95.74, 96.06),
    "SVM": (96.79, 96.72, 95.16, 97.87, 95.93),
    "LR": (93.54, 93.33, 90.32, 95.74, 91.80),
    "NB": (89.10, 90.90, 80.64, 94.68, 85.47),
    "CNN": (96.79, 98.86, 93.30, 98.93, 95.86),
    "GA-stacking": (98.71, 100, 96.77, 100, 98.36),
}
_STUDIES = ("Islam", "Alpan", "Chaves", "Sarkar", "Tan", "Here")
_TABLE_3 = {
    "NB": (87.4, 87.11, 86.92, None, 89.10),
    "Bayesian network": (None, 86.92, 98.08, None, None),
    "J48": (95.6, 95.96, 97.31, None, None),
    "Random forest": (97.4, 97.50, 96.92, None, None),
    "Random tree": (None, 96.15, None, None, 96.79),
    "KNN": (None, 98.07, 97.31, None, None),
    "SVM": (None, 92.11, 97.1, None, 96.79),
    "LR": (92.4, None, None, None, 93.54),
    "XBNet": (None, None, None, 80.00, None),
    "GA-stacking": (None, None, None, None, 98.71),
}
_HEADINGS = tuple(PAPER_METRICS.values())


def stacking_document(found: StackingStudy) -> Document:
    blocks: list[str | Grid] = [
        "Unlike evorisk's other commands, the paper's split does not keep duplicates together.",
        _table_1(found.table_1),
        f"{RATES} Seconds cover fitting and prediction, and not the paper's GA. The last column is "
        "the paper's accuracy on its private Qingdao table, and so is not comparable. The row "
        f'"{DEFAULT}" is GAStackingClassifier() on the raw columns.',
    ]
    if found.study.rows > MOST_ROWS:
        blocks.append(
            f"The study used a random draw of {MOST_ROWS:,} rows, since the time of the paper's "
            "SVM grows with the square of the rows."
        )
    if found.is_uci:
        by_name = {row.name: row for row in found.table_1}
        seed_note = " Only seed 0 gives the paper's split." if found.seed else ""
        blocks += [
            _table_2(by_name),
            "The paper's figures count the people without diabetes as positive, so this table "
            f"does too.{seed_note}",
            _table_3(by_name),
            "Studies go by their first authors, and each has its own protocol. The paper prints "
            "its own 96.79 under random tree, though its Table 2 gives that figure for KNN.",
        ]
    if found.repeats:
        blocks.append(_spread(f"Over {len(found.repeats)} splits", found.repeats))
    if found.grouped:
        blocks += [
            _spread("The same, with duplicates kept together", found.grouped),
            "A random split puts copies of one row on both sides, so a model can score by "
            "remembering them. With copies kept together it must predict rows that it has never "
            "seen, as it would for a new patient, and so these figures tend to be lower.",
        ]
    return Document("The GA-stacking study", found.study, found.seed, blocks)


def stacking_csv(found: StackingStudy) -> bytes:
    parts = {"table 1": [found.table_1], "repeats": found.repeats, "grouped": found.grouped}
    rows = [
        {"part": part, "seed": found.seed + index, "model": row.name, "seconds": row.seconds}
        | asdict(row.metrics)
        for part, splits in parts.items()
        for index, split in enumerate(splits)
        for row in split
    ]
    return to_csv(pl.DataFrame(rows, infer_schema_length=None))


def _figure(value: float | None) -> Cell:
    return number(value, ".2f")


def _table_1(rows: list[Row]) -> Grid:
    cells: list[GridRow] = [
        (row.name, _figure(row.seconds), *rates(row.metrics, 2), _figure(published))
        for row, published in zip(rows, (*_TABLE_1, None), strict=True)
    ]
    return Grid("Table 1, on one 70/30 split", ("Model", "Seconds", *_HEADINGS, "Qingdao"), cells)


def _table_2(ours: dict[str, Row]) -> Grid:
    cells: list[GridRow] = []
    for name, published in _TABLE_2.items():
        cells.append((f"{name}, published", *map(_figure, published)))
        cells.append((f"{name}, here", *rates(ours[name].healthy, 2)))
    return Grid("Table 2, published and here", ("Model", *_HEADINGS), cells)


def _table_3(ours: dict[str, Row]) -> Grid:
    cells: list[GridRow] = [
        (name, *map(_figure, published), rates(ours[name].metrics, 2)[0] if name in ours else "")
        for name, published in _TABLE_3.items()
    ]
    return Grid("Table 3, accuracy in other studies", ("Model", *_STUDIES), cells)


def _spread(title: str, splits: list[list[Row]]) -> Grid:
    cells: list[GridRow] = [
        (rows[0].name, *spreads([row.metrics for row in rows], PAPER_METRICS, percent=True))
        for rows in zip(*splits, strict=True)
    ]
    return Grid(f"{title}: mean ± standard deviation", ("Model", *_HEADINGS), cells)
