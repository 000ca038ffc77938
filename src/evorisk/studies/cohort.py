"""The rows that a study may use, still raw, so that each split learns its own columns."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Integers
from evorisk.columns.encoding import encode_table
from evorisk.columns.hints import Hints
from evorisk.models.estimator import TableEstimator
from evorisk.models.sample import Sample


@dataclass(frozen=True)
class Cohort:
    table: pl.DataFrame
    cases: Flags
    groups: Integers
    hints: Hints

    @property
    def checksum(self) -> str:
        """Changes with any cell, name, outcome or group, and perhaps with the version of polars."""
        digest = hashlib.sha256(repr(self.table.schema).encode())
        for values in (self.table.hash_rows().to_numpy(), self.cases, self.groups):
            digest.update(values.tobytes())
        return digest.hexdigest()

    def rows(self, chosen: Flags | Integers) -> "Cohort":
        """Return the rows that are marked, or those at some positions, which may repeat."""
        places = np.arange(len(self.cases))[chosen]
        return Cohort(self.table[places], self.cases[places], self.groups[places], self.hints)

    def apart_from(self, held: Flags) -> "Cohort":
        """Return the rows of the groups that have no `held` row."""
        return self.rows(~np.isin(self.groups, self.groups[held]))

    def fit(self, model: TableEstimator, **options: Any) -> None:
        model.fit(self.table, self.cases * 1, self.groups, **options)

    def sample(self) -> Sample:
        return Sample.of(self.table, self.cases, self.groups, self.hints)

    def split(self, held: Flags) -> tuple[Sample, Sample]:
        """Return the training rows, and the `held` rows as the training rows say to read them."""
        train = self.apart_from(held).sample()
        inputs = encode_table(train.columns, self.table.filter(held))
        return train, Sample(train.columns, inputs, self.cases[held], self.groups[held])
