"""The rows that a study may use, still raw, so that each split learns its own columns."""

from dataclasses import dataclass

import polars as pl

from evorisk.arrays import Flags, Integers
from evorisk.columns.encoding import encode_table
from evorisk.columns.hints import Hints
from evorisk.models.sample import Sample


@dataclass(frozen=True)
class Cohort:
    table: pl.DataFrame
    cases: Flags
    groups: Integers
    hints: Hints

    def split(self, held: Flags) -> tuple[Sample, Sample]:
        """Return the training rows, and the `held` rows as the training rows say to read them."""
        train = Sample.of(
            self.table.filter(~held), self.cases[~held], self.groups[~held], self.hints
        )
        inputs = encode_table(train.columns, self.table.filter(held))
        return train, Sample(train.columns, inputs, self.cases[held], self.groups[held])
