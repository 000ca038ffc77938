from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from evorisk.metrics import measures
from evorisk.metrics.discrimination import auc, average_precision
from evorisk.metrics.held_out import held_out
from evorisk.metrics.intervals import differences, estimates
from evorisk.outcomes.target import Target
from evorisk.validation.statistics import statistics


def cohort(rng, patients, visits=1):
    """A patient's visits share most of their measurements and their luck."""
    ids = np.repeat(np.arange(patients), visits)
    x = rng.normal(size=(3, patients))[:, ids] + rng.normal(0, 0.3, (3, len(ids)))
    cases = rng.random(patients)[ids] < expit(x[0] + x[1] - 1)
    return (
        held_out(Target.of(cases, ids), 3, ids % 4),
        expit(x[0] + x[1] - 1),
        expit(x[0] + x[2] - 1),
    )


def coverage(truth, trials):
    return {
        name: np.mean([trial[name].low < true.value < trial[name].high for trial in trials])
        for name, true in truth.items()
    }


@pytest.mark.parametrize(("patients", "visits"), [(150, 1), (200, 4)])
def test_the_aucs_interval_covers_the_truth_95_times_in_100(patients, visits):
    def found(patients):
        rows, risks, _ = cohort(rng, patients, visits)
        return estimates(rows, {"auc": auc(rows, risks)})

    rng = np.random.default_rng(0)
    covered = coverage(found(300_000), [found(patients) for _ in range(2_000)])
    assert covered["auc"] == pytest.approx(0.95, abs=0.015)


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_every_interval_covers_the_truth_with_repeat_visits(prevalence):
    def found(patients):
        rows, risks, _ = cohort(rng, patients, 2)
        rows = rows.reweighted(prevalence)
        return estimates(rows, statistics(rows, risks))

    rng = np.random.default_rng(0)
    for name, covered in coverage(found(200_000), [found(600) for _ in range(250)]).items():
        assert covered == pytest.approx(0.95, abs=0.045), name


def survey(rng, patients):
    """Sample the rows of low risk less often, and give each the inverse of its chance."""
    rows, risks, _ = cohort(rng, patients, 2)
    chances = np.where(risks > 0.3, 0.8, 0.3) * rng.uniform(0.4, 1, patients)[rows.groups]
    drawn = rng.random(patients)[rows.groups] < chances
    return replace(rows, weights=1 / chances)[drawn], risks[drawn]


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_every_interval_covers_the_populations_figure_under_sampling_weights(prevalence):
    def found(rows, risks):
        rows = rows.reweighted(prevalence)
        return estimates(rows, statistics(rows, risks))

    rng = np.random.default_rng(0)
    truth = found(*cohort(rng, 200_000, 2)[:2])
    trials = [found(*survey(rng, 1_500)) for _ in range(400)]
    for name, covered in coverage(truth, trials).items():
        assert covered == pytest.approx(0.95, abs=0.045), name


@pytest.mark.parametrize(("patients", "prevalence"), [(150, 0.1), (150, 0.02), (1_000, 0.02)])
def test_average_precisions_interval_covers_the_truth_where_non_cases_weigh_much(
    patients, prevalence
):
    def found(patients):
        rows, *both = cohort(rng, patients)
        rows = rows.reweighted(prevalence)
        own, other = ({"average_precision": average_precision(rows, risks)} for risks in both)
        return estimates(rows, own) | {"gap": differences(rows, own, other)["average_precision"]}

    rng = np.random.default_rng(0)
    covered = coverage(found(500_000), [found(patients) for _ in range(1_000)])
    assert covered["average_precision"] == pytest.approx(0.95, abs=0.03)
    assert covered["gap"] == pytest.approx(0.95, abs=0.04)


def gaps(rows, first, second):
    return differences(rows, measures.statistics(rows, first), measures.statistics(rows, second))


def test_intervals_cover_the_true_difference_95_times_in_100():
    rng = np.random.default_rng(0)
    truth, trials = gaps(*cohort(rng, 300_000)), [gaps(*cohort(rng, 500)) for _ in range(300)]
    for name, covered in coverage(truth, trials).items():
        assert covered == pytest.approx(0.95, abs=0.045), name


def test_copies_of_a_patient_do_not_narrow_the_interval():
    rows, *risks = cohort(np.random.default_rng(0), 400)
    cases, folds, groups = (np.tile(a, 3) for a in (rows.cases, rows.folds, rows.groups))
    tripled = gaps(held_out(Target.of(cases, groups), 3, folds), *(np.tile(a, 3) for a in risks))
    for name, estimate in gaps(rows, *risks).items():
        assert (tripled[name].low, tripled[name].high) == pytest.approx(
            (estimate.low, estimate.high)
        )


def test_two_models_with_one_ranking_do_not_differ_in_average_precision():
    rows, risks, _ = cohort(np.random.default_rng(0), 200)
    rows = rows.reweighted(0.02)
    first, second = ({"gap": average_precision(rows, given)} for given in (risks, risks / 2))
    gap = differences(rows, first, second)["gap"]
    assert (gap.low, gap.high) == (0, 0)
