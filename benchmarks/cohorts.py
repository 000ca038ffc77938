"""The standard cohorts, whose files are not part of the project, and a simulated one."""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.model_selection import train_test_split

import evorisk
from evorisk.columns.encoding import encode_table
from evorisk.columns.inference import infer_columns

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
_NAGALA = ("Patient Number", "Obesity phenotype 1-8", "Follow up duration, days")
_DIABETES = "Incident DM 0/1"


@dataclass(frozen=True)
class Cohort:
    file: str
    outcome: str
    cost_ratio: float
    seeds: int
    left_out: tuple[str, ...] = ()
    positive: int | str = 1
    distinct: bool = False

    def splits(
        self, data: Path, first_seed: int = 0, count: int | None = None
    ) -> Iterator[tuple[pl.DataFrame, pl.DataFrame, np.ndarray, np.ndarray]]:
        table = evorisk.read_table(data / self.file)
        if self.distinct:
            table = table.unique(maintain_order=True)
        cases = (table[self.outcome] == self.positive).to_numpy().astype(int)
        inputs = table.drop(self.outcome, *self.left_out)
        for seed in range(first_seed, first_seed + (count or self.seeds)):
            yield train_test_split(inputs, cases, test_size=0.25, stratify=cases, random_state=seed)


COHORTS = {
    "nhanes_diabetes": Cohort("nhanes_diabetes.csv", "diabetes", 9, 1, ("SEQN",)),
    "nhanes_hypertension": Cohort("nhanes_hypertension.csv", "hypertension", 5, 1, ("SEQN",)),
    "nhanes_fatty_liver": Cohort("nhanes_fatty_liver.csv", "fatty_liver", 11, 3, ("SEQN",)),
    "nagala_diabetes": Cohort("nagala.csv", _DIABETES, 19, 3, _NAGALA),
    "nagala_fatty_liver": Cohort(
        "nagala.csv", "Baseline Fatty liver 0/1", 5, 1, (*_NAGALA, _DIABETES)
    ),
    "thyroid": Cohort("sick.arff", "Class", 9, 3, ("TBG", "TBG measured"), "sick"),
    "pima": Cohort("pima.csv", "Outcome", 3, 5),
    "uci_distinct": Cohort("uci_early_diabetes.csv", "class", 1, 5, (), "Positive", distinct=True),
}


def arguments_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("cohorts", nargs="*", default=list(COHORTS), help=", ".join(COHORTS))
    parser.add_argument("--data", type=Path, default=DATA, help="the folder of the cohorts' files")
    parser.add_argument("--first-seed", type=int, default=0, help="100 or more for development")
    return parser


def tabulate(measure, arguments):
    """Return each cohort's mean over its splits of what `measure` gives, and the mean of those."""
    table = pl.concat(
        pl.DataFrame(
            measure(COHORTS[name], *split)
            for split in COHORTS[name].splits(arguments.data, arguments.first_seed)
        )
        .mean()
        .select(pl.lit(name).alias("cohort"), pl.all())
        for name in arguments.cohorts
    )
    return pl.concat([table, table.mean().with_columns(cohort=pl.lit("mean"))])


def numeric_split(rows, columns, test_size=0.3):
    """Simulated check-ups as filled numbers. Further columns come from unrelated people."""
    tables = [evorisk.simulate(rows, seed=seed) for seed in range(3)]
    series = [
        encode_table([column, *(c for c in known if c.name == column.partner)], table)[0]
        for table in tables
        for known in [infer_columns(table.drop("Class"))]
        for column in known
        if column.inputs
    ]
    cases = tables[0]["Class"].to_numpy()
    return train_test_split(
        np.array(series[:columns]).T, cases, test_size=test_size, random_state=0
    )
