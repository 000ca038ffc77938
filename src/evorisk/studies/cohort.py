"""The rows that a study may use, still raw, so that each split learns its own columns."""

import hashlib
from dataclasses import dataclass
from typing import Any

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

    def fit(self, model: TableEstimator, held: Flags, **options: Any) -> None:
        """Fit `model` on the raw rows that are not `held`."""
        model.fit(self.table.filter(~held), self.cases[~held], self.groups[~held], **options)

    def split(self, held: Flags) -> tuple[Sample, Sample]:
        """Return the training rows, and the `held` rows as the training rows say to read them."""
        train = Sample.of(
            self.table.filter(~held), self.cases[~held], self.groups[~held], self.hints
        )
        inputs = encode_table(train.columns, self.table.filter(held))
        return train, Sample(train.columns, inputs, self.cases[held], self.groups[held])
