"""The baselines: penalised logistic or Cox regression, straight and with splines."""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegressionCV

from evorisk.arrays import Floats
from evorisk.glm.loss import LogisticLoss
from evorisk.glm.ridge_path import best_ridge_model
from evorisk.glm.spline_model import MOST_INPUTS, Splines
from evorisk.learning.hazards import Incidence
from evorisk.learning.sample import Learner, Sample, Scorer, subsample
from evorisk.learning.sklearn_models import fit_sklearn
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run

_MOST_ROWS = 200_000
_RIDGES = np.logspace(4, -2, 8)
_ENOUGH_RARE = 1_000  # held-out rows of the rarer class, which settle one penalty of eight


@dataclass(frozen=True)
class _Shifted:
    """A model of drawn rows, with what their log odds lack."""

    model: Scorer
    offset: float

    def scores(self, inputs: Floats) -> Floats:
        return self.model.scores(inputs) + self.offset


def learn_logistic(sample: Sample, run: Run) -> Scorer:
    """Fit a ridge model on every input, with its penalty chosen on inner folds.

    With weights it is chosen by the marginal likelihood, and with follow-up the model is Cox's.
    """
    if not sample.target.is_plain:
        return _ridge(sample, curved=False)
    if len(sample.target) > _MOST_ROWS:
        drawn, offset = subsample(sample.target, _MOST_ROWS, run.seed)
        return _Shifted(learn_logistic(sample.rows(drawn), run), offset)
    rarer = min(sample.target.prevalence, 1 - sample.target.prevalence)
    splits = sample.splits(5, run.seed, round(_ENOUGH_RARE / rarer))
    if len(sample.inputs) < MOST_INPUTS:  # Beyond that, Newton's method costs too much.
        return best_ridge_model(sample.inputs, sample.target.cases, _RIDGES, splits)
    regression = LogisticRegressionCV(
        Cs=1 / _RIDGES,
        l1_ratios=(0,),
        cv=splits,
        scoring="neg_log_loss",
        use_legacy_attributes=False,
        max_iter=1000,
    )
    return fit_sklearn(regression, sample, run)


def learn_splines(sample: Sample, run: Run) -> Scorer:
    return _ridge(sample, curved=True)


def baselines_of(target: Target) -> dict[str, Learner]:
    kind = "cox" if target.follow_up else "logistic"
    return {kind: learn_logistic, f"spline_{kind}": learn_splines}


def _ridge(sample: Sample, *, curved: bool) -> Scorer:
    target = sample.target
    if target.follow_up:
        return Incidence.of(sample, curved=curved)
    loss = LogisticLoss(target.cases, target.fitting_weights)
    return Splines.of(sample.inputs, target.cases, loss, curved=curved)
