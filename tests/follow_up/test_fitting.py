import numpy as np
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.metrics import roc_auc_score

import evorisk
from evorisk import FormulaClassifier, InputError
from evorisk.metrics.discrimination import auc
from evorisk.metrics.held_out import held_out
from evorisk.metrics.intervals import estimate
from evorisk.outcomes.follow_up import EVENT, FollowUp
from evorisk.outcomes.target import Target

FORMULA = FormulaClassifier(generations=4)
METHODS = {
    "formula": FORMULA,
    "tree": evorisk.CSGPClassifier(cost_ratio=4, generations=10, population_size=200),
    "card": evorisk.CSGAClassifier(cost_ratio=4, generations=10, population_size=200),
    "stack": evorisk.GAStackingClassifier(learners=(FORMULA, "trees", "mlp"), cv=2),
}


@pytest.mark.parametrize(("method", "deaths"), [*((m, 0.02) for m in METHODS), ("formula", 0)])
def test_early_and_late_entrants_get_right_risks_although_an_assay_drifts(centre, method, deaths):
    ratios = []
    for seed in range(4):
        people = centre(8_000, seed, deaths=deaths)
        risks = people.fit(clone(METHODS[method])).risks(people.inputs)
        halves = people.is_late, ~people.is_late
        ratios.append([risks[half].mean() / people.risks[half].mean() for half in halves])
    assert np.mean(ratios, axis=0) == pytest.approx([1, 1], abs=0.05)


def test_the_aucs_interval_covers_the_truth_under_censoring(centre):
    risks = centre(400_000, 0).risks
    truth = roc_auc_score(
        np.repeat([1, 0], len(risks)), np.tile(risks, 2), sample_weight=np.r_[risks, 1 - risks]
    )
    covered = []
    for seed in range(1, 1_001):
        table, risks, _ = centre(800, seed)
        ill, died = (table[name].to_numpy() == 1 for name in ("ill", "died"))
        follow_up = FollowUp.of(table["years"].to_numpy(), ill, died, 5)
        rows = held_out(Target.of(follow_up.ended_by(EVENT), follow_up=follow_up))
        found = estimate(rows, auc(rows, risks))
        covered.append(found.low < truth < found.high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.02)


def test_without_competing_events_the_formula_has_coxs_weights(centre, tmp_path):
    people = centre(20_000, 0, deaths=0)
    model = people.fit(FormulaClassifier(operators=[], generations=0))
    assert model.text_.startswith("risk = 1 - exp(-exp(score))")
    assert "this is the risk within a time of 5" in model.text_
    weights = {label: term.weight for label, term in model.additive_.labelled}
    assert weights == pytest.approx({"marker": 0.7, "age": 0.04}, rel=0.1)
    evorisk.save(model, tmp_path / "model.evorisk")
    again = evorisk.load(tmp_path / "model.evorisk")
    assert again.text_ == model.text_
    np.testing.assert_array_equal(again.risks(people.inputs), model.risks(people.inputs))


@pytest.mark.parametrize("method", METHODS)
def test_weights_undo_a_sampling_of_cases_at_any_scale(centre, method):
    table = centre(16_000, 0).table
    kept = table.filter((pl.col("ill") == 1) | (pl.int_range(pl.len()) % 4 == 0))
    weights = 4 - 3 * kept["ill"].to_numpy()
    first, second = (
        clone(METHODS[method])
        .set_params(random_state=0)
        .fit(kept["age", "marker"], kept["ill"], sample_weight=scale * weights)
        .risks(table)
        for scale in (1, 1234.5)
    )
    np.testing.assert_array_equal(first, second)
    assert first.mean() == pytest.approx(table["ill"].mean(), rel=0.05)


@pytest.mark.parametrize(
    ("horizon", "change", "message"),
    [
        (None, lambda times: times, "needs both"),
        (5, lambda times: None, "needs both"),
        (5, lambda times: times - 1, "negative"),
        (5, lambda times: times[1:], "one value for each"),
        (5, lambda times: np.r_[np.nan, times[1:]], "blanks"),
        (5, lambda times: times.astype("timedelta64[D]"), "plain numbers"),
        (20, lambda times: times, r"longest that would do is (9|10)\."),
    ],
)
def test_follow_up_that_cannot_be_used_is_refused(centre, horizon, change, message):
    people = centre(400, 0)
    with pytest.raises(InputError, match=message):
        FormulaClassifier(horizon=horizon).fit(
            people.inputs, people.table["ill"], time=change(people.table["years"].to_numpy())
        )
