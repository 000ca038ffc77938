"""What the search fits: the outcomes, or on a small table a flexible model's risks in their place.

A search among many measurements and bends finds much of the outcomes' noise. A teacher model that
averages over many columns and trees has little of it, so a short formula that imitates it predicts
better than one that is fitted to the outcomes. With thousands of cases the reverse is true.
This is distillation, as in Bucila, Caruana and Niculescu-Mizil (2006).
"""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from evorisk.arrays import Flags, Floats
from evorisk.glm.loss import Loss
from evorisk.glm.spline_model import MOST_INPUTS, Splines
from evorisk.learning.binning import bin_edges, binned
from evorisk.learning.sample import Sample, Split
from evorisk.models.formula.search.boosting import BINS, boosted_scores

_FEW, _MANY = 1_000, 4_000  # rows of the rarer class, between which the outcomes take over
_NOISE = 0.14
_FOLDS, _TREES, _DEPTH = 4, 600, 4
_SHARE, _MOST_DRAWN = 0.2, 100  # of the inputs, for each level of a tree
_SLOPES = 0.15  # their standard deviation about 1, before the rows are seen
_EXTREME_PENALTY = 2.0  # in deviance, against giving all weight to one of the two models


@dataclass(frozen=True)
class Teacher:
    """What a search may fit in place of the outcomes.

    Attributes
    ----------
    targets : each row's blend of the teacher model's risk and its own outcome.
    unit : the deviance in the targets that is worth 1 in outcomes.
    deviance : the teacher model's, on rows that it had not seen.
    """

    targets: Floats
    unit: float
    deviance: float


def teacher_of(
    sample: Sample, seen: list[int], loss: Loss, seed: int, pool: Executor
) -> Teacher | None:
    """Learn from the inputs that are `seen`.

    Return None where there are too many cases to need a teacher, or too few to hold any out.
    With follow-up there is none either: it doubles the time, and predicts no better.
    """
    if sample.target.follow_up is not None:
        return None
    teacher_share = float(
        np.interp(np.log(sample.target.rarer_rows), np.log([_FEW, _MANY]), [1, 0])
    )
    if not (teacher_share and seen) or sample.target.rarer_groups < _FOLDS:
        return None
    scores, deviance = _blend(replace(sample, inputs=sample.inputs[seen]), loss, seed, pool)
    fitted, usual = loss.fitted(scores), loss.fitted(np.full(len(loss), loss.null_score()))
    # Where the outcome is all but certain, little deviance is left for further terms to earn.
    uncertainty = np.sqrt(loss.curvatures(fitted).sum() / loss.curvatures(usual).sum())
    unit = 1 - teacher_share + teacher_share * _NOISE * uncertainty
    return Teacher(teacher_share * fitted + (1 - teacher_share) * loss.outcomes, unit, deviance)


def _blend(sample: Sample, loss: Loss, seed: int, pool: Executor) -> tuple[Floats, float]:
    """Weigh boosted trees and a spline model by how each does on rows that it has not seen."""
    inputs, splits = sample.inputs, sample.splits(_FOLDS, seed)
    rows, job = len(loss), pool.submit(_smooth, inputs, sample.target.cases, loss)
    bins = np.array([binned(values, bin_edges(values, BINS)) for values in inputs])
    drawn = int(np.clip(np.ceil(_SHARE * len(bins)), 2, _MOST_DRAWN))

    def boosted(place: int, split: Split) -> Floats:
        order, scores = np.concatenate(split), np.empty(rows)
        draws = np.random.default_rng([seed, place]).integers(
            len(bins), size=(_TREES, _DEPTH, drawn)
        )
        trained, own = len(split[0]), loss[split[0]]
        start = own.with_outcomes((trained * own.outcomes + 0.5) / (trained + 1)).null_score()
        scores[order] = boosted_scores(bins.take(order, 1), loss[order], trained, start, draws)
        return scores

    trees, trees_held = list(pool.map(boosted, range(len(splits)), splits)), np.zeros(rows)
    for scores, (_, held) in zip(trees, splits, strict=True):
        trees_held[held] = scores[held]
    smooth, smooth_held = job.result()

    def penalised_deviance(share: float) -> float:
        deviance = loss.evaluate(share * trees_held + (1 - share) * smooth_held)[1]
        return deviance + _EXTREME_PENALTY * (2 * share - 1) ** 2

    # Inputs that were chosen on all the rows would flatter the spline model on each of them.
    share = (
        min(np.linspace(0, 1, 11).tolist(), key=penalised_deviance)
        if len(inputs) <= MOST_INPUTS
        else 1
    )
    blend = share * trees_held + (1 - share) * smooth_held

    def slope_deviance(slope: float) -> float:
        deviance = loss.evaluate(_steepened(blend, loss, slope))[1]
        return deviance + ((slope - 1) / _SLOPES) ** 2

    # Both models are shrunk, and a blend of them is often shrunk too far.
    slope = min(np.linspace(0.8, 1.3, 21).tolist(), key=slope_deviance)
    fitted = share * np.mean(trees, axis=0) + (1 - share) * smooth
    return _steepened(fitted, loss, slope), penalised_deviance(share)


def _steepened(scores: Floats, loss: Loss, slope: float) -> Floats:
    """Turn the scores about the point that leaves the mean risk almost as it is."""
    pivot = np.average(scores, weights=loss.curvatures(loss.fitted(scores)))
    return np.asarray(pivot + slope * (scores - pivot))


def _smooth(inputs: Floats, cases: Flags, loss: Loss) -> tuple[Floats, Floats]:
    """Return a spline model's scores, and about what each would be if its row were left out."""
    model = Splines.of(inputs, cases, loss)
    scores = model.weights @ (design := model.design(inputs))
    variances, fitted = (model.covariance @ design * design).sum(axis=0), loss.fitted(scores)
    unleveraged = (1 - loss.curvatures(fitted, variances)).clip(0.01)
    return scores, scores - variances * loss.residuals(fitted) / unleveraged
