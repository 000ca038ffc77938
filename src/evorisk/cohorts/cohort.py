"""The rows that a study may use, still raw, so that each split learns its own columns."""

import hashlib
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Integers
from evorisk.columns.column import Column
from evorisk.columns.hints import Hints
from evorisk.columns.inference import infer_columns
from evorisk.learning.sample import RawSample, Sample
from evorisk.models.estimator import TableEstimator
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run

_MOST_CELLS = 80_000_000


@dataclass(frozen=True)
class Cohort:
    """`columns` says how these very rows are read, once that has been inferred.

    Identifiers are known from the whole table, and `hints` has them ignored.
    """

    table: pl.DataFrame
    target: Target
    hints: Hints
    columns: tuple[Column, ...] = ()

    @property
    def checksum(self) -> str:
        """Changes with any cell, name, outcome or group, and perhaps with the version of polars."""
        digest = hashlib.sha256(repr(self.table.schema).encode())
        target, rows = self.target, self.table.hash_rows().to_numpy()
        further = [] if target.is_plain else [target.judging_weights]
        further += [target.follow_up.times] if target.follow_up else []
        for values in (rows, target.cases, target.groups, *further):
            digest.update(values.tobytes())
        return digest.hexdigest()

    @property
    def jobs_at_once(self) -> int:
        """Each fold or run holds a copy of the rows, so on a huge table they take turns."""
        return max(_MOST_CELLS // max(self.table.height * self.table.width, 1), 1)

    def rows(self, chosen: Flags | Integers) -> "Cohort":
        """Return the rows that are marked, or those at some positions, which may repeat."""
        places = np.arange(len(self.target))[chosen]
        return Cohort(self.table[places], self.target[places], self.hints)

    def apart_from(self, held: Flags) -> "Cohort":
        """Return the rows of the groups that have no `held` row."""
        return self.rows(self.target.apart_from(held))

    def inferred(self, threads: int) -> "Cohort":
        if self.columns:
            return self
        columns = infer_columns(self.table, self.hints, self.target.groups, threads, identifiers=())
        return replace(self, columns=columns)

    def sample(self, threads: int) -> RawSample:
        return RawSample(self.inferred(threads).columns, self.table, self.target)

    def fit(self, model: TableEstimator, run: Run) -> None:
        model.fit_within(self.sample(run.threads), run)

    def encoded_as(self, columns: tuple[Column, ...], threads: int) -> Sample:
        return RawSample(columns, self.table, self.target).encoded(threads)
