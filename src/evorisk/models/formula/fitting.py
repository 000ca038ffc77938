"""From a sample and the user's constraints to the best formula of each size.

A large table is subsampled, and the intercept corrected for that. The best formula that the search
finds is shortened line by line, to give the smaller sizes.
"""

from collections.abc import Collection, Sequence

import numpy as np

from evorisk.glm.loss import LogisticLoss, log_loss
from evorisk.glm.spline_model import Splines
from evorisk.learning.hazards import chances
from evorisk.learning.sample import MOST_ROWS, RawSample, Sample, subsample
from evorisk.models.formula.constraints import Constraints
from evorisk.models.formula.finishing import Finisher
from evorisk.models.formula.formula import Formula, Found, Step, link_for
from evorisk.models.formula.search.penalties import deviance_per_cost
from evorisk.models.formula.search.regression import Regression
from evorisk.models.formula.search.stages import Budget, Search
from evorisk.models.formula.search.stand_ins import stand_ins_within
from evorisk.runtime.run import Run
from evorisk.runtime.waiting import ThreadPool

_ENOUGH_ROWS, _ROWS_PER_RARE = 20_000, 30
_MANY_ROWS = 4_000  # With fewer, threads would only wait for one another.
_HALFWAY = 15  # steps. Their number is not known beforehand, so progress only nears its end.


def fit_formulas(
    sample: Sample | RawSample,
    constraints: Constraints,
    budget: Budget,
    cost_ratio: float,
    run: Run,
    *,
    every_size: bool,
) -> Found:
    """Return the formulas, with the chosen one last, and the course of the search."""
    rows = int(np.clip(_ROWS_PER_RARE * sample.target.rarer_rows, _ENOUGH_ROWS, MOST_ROWS))
    chosen, offset = subsample(
        sample.target, rows if sample.target.is_plain else MOST_ROWS, run.seed
    )
    searched = measured = sample.rows(chosen, run.threads)
    if len(chosen) < len(sample.target):
        measured = sample.rows(np.arange(0, len(sample.target), len(sample.target) // _ENOUGH_ROWS))
    exchange_rate = len(chosen) * _exchange_rate(measured, constraints, cost_ratio)
    course: list[Step] = []

    with ThreadPool(run.threads if len(chosen) >= _MANY_ROWS else 1) as pool:
        search = Search(searched, constraints, exchange_rate, pool)
        with run.interruptible():
            last: Regression | None = None
            for regression in search.run(budget, run.seed):
                course.append(course[-1] if regression is last else _step(regression, searched))
                last = regression
                run.report(1 - 0.5 ** (len(course) / _HALFWAY))

        def finished() -> Found:
            finisher = Finisher(searched, constraints, search.filler, offset, measured)
            stepwise = search.stepwise

            def smaller(shorter: Regression) -> Formula:
                return finisher.formula(shorter, stand_ins_within(stepwise, shorter, search.filler))

            best = pool.submit(finisher.formula, stepwise.regression, search.stand_ins)
            others = pool.each(smaller, stepwise.shortened() if every_size else ())
            formulas = _one_of_each_size([*reversed(others), best.result()])
            return Found(formulas, tuple(course), search.used_teacher)

        return run.finish(finished)


def longer_formulas(
    sample: Sample, constraints: Constraints, counts: Collection[int]
) -> list[Formula]:
    """Add measurements to the given terms, whatever they gain. Keep a formula of each count."""
    with ThreadPool(1) as pool:
        search = Search(sample, constraints, 0.0, pool)
        stepwise = search.stepwise
        finisher = Finisher(sample, constraints, search.filler, 0, sample)
        used = stepwise.regression.columns
        stepwise.candidates = [c for c in stepwise.candidates if c.columns & ~used]
        longer = (r for r in stepwise.additions(-np.inf) if r.columns.bit_count() in counts)
        return [finisher.formula(regression) for regression in longer]


def _step(regression: Regression, sample: Sample) -> Step:
    target, scores = sample.target, regression.fit.weights @ regression.design
    loss = log_loss(target.cases, link_for(target).log_odds(scores), target.judging_weights)
    return Step(round(loss, 5), len(regression.parts))


def _one_of_each_size(formulas: Sequence[Formula]) -> tuple[Formula, ...]:
    """A line that rounds to nothing can leave a formula as short as an earlier one."""
    kept = [formulas[-1]]
    for formula in reversed(formulas):
        if len(formula.terms) < len(kept[-1].terms):
            kept.append(formula)
    return tuple(reversed(kept))


def _exchange_rate(sample: Sample, constraints: Constraints, cost_ratio: float) -> float:
    if not (constraints.has_prices and constraints.inputs):
        return 1.0
    inputs = sample.inputs[constraints.inputs]
    loss = LogisticLoss(chances(sample), sample.target.fitting_weights)
    scores = Splines.of(inputs, sample.target.cases, loss).scores(inputs)
    return deviance_per_cost(scores, loss, cost_ratio)
