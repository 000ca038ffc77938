"""Finds columns that give the outcome away."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from evorisk.arrays import Floats
from evorisk.auditing.findings import Finding
from evorisk.columns.ordering import distinct_values
from evorisk.columns.reading import Reading
from evorisk.metrics.held_out import held_out
from evorisk.outcomes.splits import stratified_folds
from evorisk.outcomes.target import Target

_ALMOST_ALL = 0.98
_HIGH_AUC = 0.9
_FEW_VALUES = 32
_FEWEST_OF_A_CLASS = 10
_MOST_OF_A_CLASS = 10_000
_ONE_SIDED_ROWS = 30
_SHARES = np.linspace(0, 1, 9)


class LeakTest:
    """Predicts each half of a sample from the other half, by one column at a time.

    The sample has four parts: the non-cases and the cases of one half, and those of the other.
    """

    def __init__(self, target: Target) -> None:
        by_class = (np.flatnonzero(target.cases == label) for label in (False, True))
        rows = np.concatenate([r[:: len(r) // _MOST_OF_A_CLASS + 1] for r in by_class])
        sample = held_out(target[rows])
        parts = 2 * stratified_folds(sample, 2, seed=0) + sample.cases
        self._parts = [rows[parts == part] for part in range(4)]
        self._sizes = np.bincount(parts, minlength=4)

    def findings(self, name: str, reading: Reading) -> Iterator[Finding]:
        if self._sizes.min() < _FEWEST_OF_A_CLASS / 2:
            return
        non_cases, cases = (self._sizes[:2] + self._sizes[2:]).tolist()
        blanks = [np.count_nonzero(reading.blank[rows]) for rows in self._parts]
        blank_well, blank_ill = sum(blanks[::2]), sum(blanks[1::2])
        by_values = [self._held_out(values, reading) for values in [*reading.values] or [None]]
        told: list[tuple[str, Any, Any]]  # what tells, with the cases found and non-cases cleared
        if blank_ill > cases / 2:  # It cannot overfit.
            told = [("blanks", blank_ill, non_cases - blank_well)]
        else:
            told = [("blanks", cases - blank_ill, blank_well)]
        told += [("values", ill @ (odds > 1), well @ (odds <= 1)) for odds, well, ill in by_values]
        for what, found, cleared in told:
            if min(found / cases, cleared / non_cases) >= _ALMOST_ALL:
                message = (
                    f'"{name}" is a leak: its {what} alone tell {found / cases:.0%} of cases and '
                    f"{cleared / non_cases:.0%} of non-cases."
                )
                yield Finding("stop", "leak", (name,), message)
                return
        if (auc := max(_auc(*levels) for levels in by_values)) > _HIGH_AUC:
            message = (
                f'"{name}" alone has an AUC of {auc:.2f}. Check that it is a strong test, and not '
                "part of how the outcome was defined."
            )
            yield Finding("warning", "strong column", (name,), message)
        elif cases - blank_ill >= _ONE_SIDED_ROWS and blank_well == non_cases:
            message = f'"{name}" is filled in only for cases. Drop it if it follows the diagnosis.'
            yield Finding("warning", "cases only", (name,), message)

    def _held_out(self, values: Floats | None, reading: Reading) -> tuple[Floats, Floats, Floats]:
        """Say how much likelier each level of each half is among the other half's cases.

        Also return that level's non-cases and cases. A word or a blank is a level of its own.
        """
        numbers = [np.empty(0) if values is None else np.sort(values[r]) for r in self._parts]
        others = np.zeros((4, len(reading.words) + 1))
        if reading.words:
            for part, rows in enumerate(self._parts):
                others[part] = np.bincount(reading.codes[rows] + 1, minlength=others.shape[1])
        levels = []
        for train, test in ((slice(0, 2), slice(2, 4)), (slice(2, 4), slice(0, 2))):
            edges = _edges(numbers[train])
            below = np.array([ordered.searchsorted(edges, "right") for ordered in numbers])
            others[:, 0] = self._sizes - below[:, -1] - others[:, 1:].sum(axis=1)
            counts = np.concatenate([below[:, :1], below[:, 1:] - below[:, :-1], others], axis=1)
            well, ill = counts[train] / self._sizes[train, np.newaxis] + 1e-9
            levels.append([ill / well, *counts[test]])
        odds, well, ill = np.concatenate(levels, axis=1)
        return odds, well, ill


def _edges(classes: list[Floats]) -> Floats:
    """Cut between values where they are few, and else between each class's quantiles."""
    classes = [known for ordered in classes if len(known := ordered[np.isfinite(ordered)])]
    marks = distinct_values(np.sort(np.concatenate([[], *classes])))
    if len(marks) > _FEW_VALUES:
        ends = [known[(_SHARES * (len(known) - 1)).round().astype(int)] for known in classes]
        marks = distinct_values(np.sort(np.concatenate(ends)))
    return np.concatenate([(marks[1:] + marks[:-1]) / 2, [np.inf]])


def _auc(odds: Floats, well: Floats, ill: Floats) -> float:
    """Return the AUC of levels that have these odds, and these numbers of each class."""
    order = odds.argsort()
    below = np.concatenate([[0], well[order].cumsum()])
    under, through = (below[odds[order].searchsorted(odds, side)] for side in ("left", "right"))
    return float(ill @ (under + through) / (2 * ill.sum() * below[-1]))
