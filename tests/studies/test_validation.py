import numpy as np
import polars as pl
import pytest

import evorisk
from evorisk import FormulaClassifier, GAStackingClassifier, InputError
from evorisk.columns.hints import Hints
from evorisk.studies.cohort import Cohort
from evorisk.studies.validation import plan_folds, validate


@pytest.mark.parametrize(
    "estimator",
    [
        FormulaClassifier(generations=3, random_state=0),
        GAStackingClassifier(selector="paper", cv=2, random_state=0),
    ],
    ids=["formula", "stacking"],
)
def test_a_test_row_cannot_change_the_risks_of_its_own_fold(exams, estimator):
    """So it reaches neither the columns' ranges, the selection, the scaling nor the softmax."""
    table, cases, rows = (
        exams["BMI", "TG", "Sex"][:600],
        exams["Class"][:600].to_numpy() == 1,
        np.arange(600),
    )
    plan = plan_folds(cases, rows, 3, None, seed=0)
    spoilt = (plan == 0) & (rows % 2 == 0)
    other = table.with_columns(BMI=pl.when(spoilt).then(400.0).otherwise("BMI"))
    before = validate(estimator, Cohort(table, cases, rows, Hints()), plan)
    after = validate(estimator, Cohort(other, cases ^ spoilt, rows, Hints()), plan)
    untouched = (plan == 0) & ~spoilt
    for old, new in ((before.risks, after.risks), (before.logistic, after.logistic)):
        np.testing.assert_array_equal(old[untouched], new[untouched])
        assert (old[plan == 1] != new[plan == 1]).all()


@pytest.mark.parametrize("options", [{"id": "Patient No"}, {}], ids=["named", "found"])
def test_repeat_visits_cannot_pass_for_skill(options):
    rng = np.random.default_rng(0)
    visits = np.repeat(np.arange(100), 6)
    tests = rng.normal(size=(100, 8))[visits] + rng.normal(0, 0.01, (600, 8))
    table = pl.DataFrame(tests).with_columns(pl.Series("Patient No", visits), ill=visits % 2)
    results = evorisk.fit(table, target="ill", **options)
    assert results.validation.model.metrics.auc < 0.65
    assert '(by "Patient No") stay in one fold' in results.scheme


def test_a_holdout_scores_only_its_share(exams):
    results = evorisk.fit(exams, target="Class", use=["BMI", "TG"], holdout=0.25)
    assert (results.validation.folds, results.validation.rows) == (1, pytest.approx(750, abs=1))
    assert results.model.provenance_.rows == 3_000


def test_cases_that_share_a_patient_count_once_toward_the_folds():
    cases = np.arange(100) < 9
    with pytest.raises(InputError, match=r"too few cases .* 5 folds: 3.*--folds 3"):
        plan_folds(cases, np.arange(100) // 3, 5, None, seed=0)
