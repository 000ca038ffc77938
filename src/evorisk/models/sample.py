"""Encoded rows, and the bare models that are learned from them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.column import Column, all_inputs, needed_with
from evorisk.evolution.run import Run
from evorisk.scoring.splits import rarer_groups, stratified_folds


@dataclass(frozen=True)
class Sample:
    """The rows to learn from.

    Attributes
    ----------
    inputs : of shape (inputs, rows): those of `columns`, and then any that are derived from them.
    groups : rows with one number stay together in every split.
    """

    columns: tuple[Column, ...]
    inputs: Floats
    cases: Flags
    groups: Integers

    @property
    def log_odds(self) -> float:
        return float(np.log(self.cases.sum() / (~self.cases).sum()))

    def rows(self, chosen: Flags | Integers) -> "Sample":
        inputs = np.ascontiguousarray(self.inputs[:, chosen])
        return Sample(self.columns, inputs, self.cases[chosen], self.groups[chosen])

    def narrowed(self, names: Collection[str]) -> "Sample":
        """Keep only the named columns, and forget all that was learned of the others."""
        needed = needed_with(self.columns, names)
        columns = tuple(
            column
            if column.name in needed or column.kind == "ignored"
            else Column(column.name, "ignored")
            for column in self.columns
        )
        kept = [entry.column in needed for entry in all_inputs(self.columns)]
        return replace(self, columns=columns, inputs=self.inputs[np.array(kept, bool)])

    def held_out(self, folds: int, seed: int) -> list[Flags]:
        """Return each inner fold's rows, in as many of `folds` as the rarer class allows.

        There are none if no fold can be held out with both classes left to learn from.
        """
        folds = min(folds, rarer_groups(self.cases, self.groups))
        plan = stratified_folds(self.cases, self.groups, folds, seed)
        members = (plan == fold for fold in range(folds))
        return [held for held in members if held.any() and len(np.unique(self.cases[~held])) == 2]


class Scorer(Protocol):
    """A fitted model without its columns."""

    def scores(self, inputs: Floats) -> Floats:
        """Return each row's log odds, for `inputs` of shape (inputs, rows)."""


Learner = Callable[[Sample, Run], Scorer]
