"""Everything that is learned from a cohort, which validation and the bootstrap must repeat."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from evorisk.arrays import Floats
from evorisk.cohorts.cohort import Cohort
from evorisk.errors import InputError, Option
from evorisk.glm.odds import prevalence_shift
from evorisk.learning.prices import scaled_prices
from evorisk.metrics.costs import ratio_reaching
from evorisk.models.classifier import RiskClassifier
from evorisk.outcomes import splits
from evorisk.runtime.run import Run
from evorisk.validation.splitting import Fold, in_row_order, over_folds

INNER_FOLDS = 3
_STEP = 1 / (INNER_FOLDS + 1)


@dataclass(frozen=True)
class Procedure:
    """An unfitted estimator, and what is done about it.

    Attributes
    ----------
    cost_ratio : in the population. With `sensitivity`, it is only where the search starts.
    sensitivity : the share of the cases that must be flagged.
    prevalence : the population's share of cases, if it is not the cohort's.
    """

    estimator: RiskClassifier[Any]
    cost_ratio: float
    sensitivity: float | None = None
    prevalence: float | None = None

    def fit(self, cohort: Cohort, run: Run) -> RiskClassifier[Any]:
        """Return a fitted copy. After Ctrl-C it is the best so far, and is marked so."""
        if self.sensitivity is None:
            return self._fit(cohort, self.cost_ratio, run)
        cases = cohort.target.cases
        weights = cohort.target.judging_weights[cases]
        ratio = ratio_reaching(self.sensitivity, self._held_out_risks(cohort, run)[cases], weights)
        model = self._fit(cohort, ratio, run.stage(INNER_FOLDS * _STEP, 1))
        # A refitted scorecard has other steps, so it must also reach the share on its own rows.
        own = ratio_reaching(self.sensitivity, model.risks(cohort.table.filter(cases)), weights)
        return model.with_cost(max(ratio, own))

    def _fit(self, cohort: Cohort, cost_ratio: float, run: Run) -> RiskClassifier[Any]:
        shift = prevalence_shift(cohort.target.prevalence, self.prevalence)
        # In the cohort, this ratio leads to the decisions that `cost_ratio` does in the population.
        model: RiskClassifier[Any] = clone(self.estimator)
        model.set_params(cost_ratio=cost_ratio * float(np.exp(shift)))
        # A false alarm per patient is worth more there, if the cohort has fewer non-cases.
        factor = (1 - cohort.target.prevalence) / (
            1 - (self.prevalence or cohort.target.prevalence)
        )
        if prices := model.get_params(deep=False).get("prices"):
            model.set_params(prices=scaled_prices(prices, float(factor)))
        try:
            cohort.fit(model, run)
        except KeyboardInterrupt:
            if not model.__sklearn_is_fitted__():
                raise
        if self.prevalence is not None:
            model = model.recalibrated(shift).repriced(prices, float(1 / factor))
            model = model.with_provenance(prevalence=self.prevalence)
        return model.with_cost(cost_ratio)

    def _held_out_risks(self, cohort: Cohort, run: Run) -> Floats:
        """Return each row's risk from a model that was fitted without it."""
        if cohort.target.rarer_groups < INNER_FOLDS:
            raise InputError(
                "There are too few cases or non-cases for ",
                Option("sensitivity"),
                ". Use ",
                Option("cost"),
                ".",
            )
        plan = splits.stratified_folds(cohort.target, INNER_FOLDS, run.seed)
        stage = run.stage(0, INNER_FOLDS * _STEP)
        return in_row_order(plan, over_folds(self._test_risks, cohort, plan, stage))

    def _test_risks(self, fold: Fold, run: Run) -> Floats:
        model = finished(self._fit(fold.train, self.cost_ratio, replace(run, scratch=True)))
        return model.risks(fold.test.table)


def finished(model: RiskClassifier[Any]) -> RiskClassifier[Any]:
    """Pass Ctrl-C on, where half a search is of no use."""
    if model.provenance_.interrupted:
        raise KeyboardInterrupt
    return model
