"""The rows on which risks are judged."""

from dataclasses import dataclass, replace

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.scoring.costs import threshold


@dataclass(frozen=True)
class Unseen:
    """Rows that the model which scored them had not seen.

    Attributes
    ----------
    folds : each has a model of its own.
    groups : rows with one number are not independent.
    thresholds : the risk above which each row is flagged.
    weights : the people that each row stands for.
    by_design : whether the weights fix the share of cases, so that chance cannot move it.
    """

    cases: Flags
    folds: Integers
    groups: Integers
    cost_ratio: float
    thresholds: Floats
    weights: Floats
    by_design: bool = False

    @classmethod
    def of(
        cls,
        cases: Flags,
        cost_ratio: float,
        folds: Integers | None = None,
        groups: Integers | None = None,
    ) -> "Unseen":
        rows = len(cases)
        return cls(
            cases=cases,
            folds=np.zeros(rows, np.int64) if folds is None else folds,
            groups=np.arange(rows) if groups is None else np.unique(groups, return_inverse=True)[1],
            cost_ratio=cost_ratio,
            thresholds=np.full(rows, threshold(cost_ratio)),
            weights=np.ones(rows),
        )

    @property
    def prevalence(self) -> float:
        return float(np.average(self.cases, weights=self.weights))

    def reweighted(self, prevalence: float | None) -> "Unseen":
        if prevalence is None:
            return self
        share = self.cases.mean()
        weights = np.where(self.cases, prevalence / share, (1 - prevalence) / (1 - share))
        return replace(self, weights=weights, by_design=True)

    def rows(self, chosen: Flags) -> "Unseen":
        part = Unseen.of(
            self.cases[chosen], self.cost_ratio, self.folds[chosen], self.groups[chosen]
        )
        return replace(part, thresholds=self.thresholds[chosen], weights=self.weights[chosen])

    def scorable(self) -> list[tuple[Flags, float]]:
        """Return the rows of each fold that has both classes, and its share in a mean over folds.

        Shares follow cases * non-cases / rows, which is about the inverse of an AUC's variance.
        """
        rows, cases = np.bincount(self.folds), np.bincount(self.folds, self.cases)
        sizes = cases * (rows - cases) / np.maximum(rows, 1)
        return [(self.folds == f, sizes[f] / sizes.sum()) for f in np.flatnonzero(sizes)]
