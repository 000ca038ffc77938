import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import evorisk
from evorisk import FormulaClassifier, InputError
from evorisk.columns.encoding import encode_table
from evorisk.expressions.programs import evaluate
from evorisk.learning.fills import filled
from evorisk.learning.sample import Sample
from evorisk.outcomes.target import Target

pytestmark = pytest.mark.filterwarnings("ignore::evorisk.UnreliableRiskWarning")


def quick(**settings):
    return FormulaClassifier(
        **{"generations": 5, "population_size": 64, "random_state": 0} | settings
    )


@pytest.fixture(scope="module")
def small(exams):
    return exams["Sex", "BMI", "Waistline", "TG", "GLU"], exams["Class"].to_numpy()


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        lambda table: pd.DataFrame(table.to_dict(as_series=False)),
        lambda table: (
            pd.DataFrame(table.to_dict(as_series=False))
            .convert_dtypes()
            .astype({"Sex": "category"})
        ),
        lambda table: np.array(table.rows(), object),
    ],
    ids=["polars", "pandas", "pandas with nullable types", "numpy"],
)
def test_each_container_gives_the_same_search_in_a_pipeline(small, convert):
    table, cases = small
    pipeline = make_pipeline(FunctionTransformer(), quick())
    grid = {"formulaclassifier__max_terms": [1, 4]}
    search = GridSearchCV(pipeline, grid, scoring="roc_auc", cv=2, error_score="raise")
    risks = search.fit(convert(table), cases).predict_proba(convert(table))
    assert search.best_params_ == {"formulaclassifier__max_terms": 4}
    np.testing.assert_array_equal(risks, quick(max_terms=4).fit(table, cases).predict_proba(table))


def test_one_seed_gives_one_formula_on_any_number_of_threads(exams):
    def formula(seed, threads):
        estimator = FormulaClassifier(random_state=seed, n_jobs=threads)
        return estimator.fit(exams.drop("Class"), exams["Class"]).formula_

    assert formula(3, 1) == formula(3, 2) == formula(3, 5) != formula(4, 2)


def test_risks_are_calibrated_and_near_the_truth_on_new_rows(model, exams):
    new = evorisk.simulate(30_000, seed=2, with_risk=True)
    risks, cases = model.predict_proba(new)[:, 1], new["Class"].to_numpy()
    assert roc_auc_score(cases, risks) > roc_auc_score(cases, new["True risk"]) - 0.03
    slope = LogisticRegression(C=1e6).fit(logit(risks)[:, np.newaxis], cases).coef_.item()
    assert (slope, risks.mean()) == pytest.approx((1, exams["Class"].mean()), rel=0.15)


def test_the_order_of_the_columns_changes_nothing(exams):
    def brief(names):
        return quick().fit(exams[names], exams["Class"]).brief_

    names = exams.drop("Class").columns
    assert brief(names) == brief(names[::-1])


def test_pieces_and_points_are_each_term_again(model, exams):
    inputs = filled(model.fills_, encode_table(model.columns_, exams))
    assert any(term.points for term in model.additive_.terms)
    for term in model.additive_.terms:
        values = term.weight * evaluate(term.program, inputs)
        pieces = sum(piece.weight * evaluate(piece.program, inputs) for piece in term.pieces)
        assert np.ptp(values - pieces) < 1e-9
        if term.along:
            np.testing.assert_allclose(term.at(evaluate(term.along, inputs)), values, atol=1e-9)


def test_accuracy_is_measured_by_measurements_beyond_the_cap_too(exams):
    model = quick(max_columns=3).fit(exams.drop("Class"), exams["Class"])
    train, test = (
        Sample(
            model.columns_, encode_table(model.columns_, t), Target.of(t["Class"].to_numpy() > 0)
        )
        for t in (exams, evorisk.simulate(10_000, seed=3))
    )
    counts = model.columns_to_validate()
    scores = model.scores_by_columns(counts, train, test)
    assert counts == [0, 1, 2, 3, 4, 6]
    np.testing.assert_array_equal(scores[3], model.model_.scores(test.inputs))
    aucs = [roc_auc_score(test.target.cases, each) for each in scores]
    assert aucs[0] == 0.5 < aucs[1] < aucs[3] < aucs[-1]


def test_a_thinned_table_keeps_its_share_of_cases():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(120_000, 2))
    truth = expit(x[:, 0] - 6)
    model = quick().fit(x, cases := rng.random(120_000) < truth)
    assert model.risks(x).sum() == pytest.approx(cases.sum(), rel=0.05)
    assert model.provenance_.rows == 120_000


def test_a_table_with_more_columns_than_cases_is_not_overfitted():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2_400, 500))
    truth = expit(2 * x[:, 0])
    model = FormulaClassifier(random_state=0).fit(x[:400], rng.random(400) < truth[:400])
    assert model.n_terms_ <= 3
    assert np.abs(model.predict_proba(x[400:])[:, 1] - truth[400:]).mean() < 0.08


def test_caps_are_hard_and_each_size_is_kept(exams):
    model = quick(max_terms=5, generations=30).fit(exams.drop("Class"), exams["Class"])
    assert [len(formula.terms) for formula in model.formulas_] == [0, 1, 2, 3, 4, 5]
    losses = [formula.log_loss for formula in model.formulas_]
    assert losses == sorted(losses, reverse=True)
    assert (model.with_size(2).n_terms_, model.n_terms_) == (2, 5)


def test_the_cost_moves_the_threshold_and_not_the_risks(small):
    table, cases = small
    equal, dear = (quick(cost_ratio=ratio).fit(table, cases) for ratio in (1, 9))
    risks = equal.predict_proba(table)[:, 1]
    np.testing.assert_array_equal(dear.predict_proba(table)[:, 1], risks)
    np.testing.assert_array_equal(dear.predict(table), risks > 0.1)
    assert quick(cost_ratio="balanced").fit(table, cases).threshold_ == pytest.approx(cases.mean())


def test_the_cost_protects_the_disease_even_if_it_sorts_first(small):
    table, cases = small
    labels = np.where(cases, "diabetes", "healthy")
    with pytest.raises(InputError, match="pos_label"):
        quick(cost_ratio=9).fit(table, labels)
    assert quick().fit(table, labels).provenance_.outcome.positive == ("diabetes",)
    named = quick(cost_ratio=9, pos_label="diabetes").fit(table, labels)
    coded = quick(cost_ratio=9).fit(table, cases)
    np.testing.assert_array_equal(named.predict(table) == "diabetes", coded.predict(table))
    np.testing.assert_array_equal(
        named.predict_proba(table)[:, 0], coded.predict_proba(table)[:, 1]
    )


@pytest.mark.parametrize("cost", [0, -1, float("nan"), float("inf"), "dear"])
def test_a_cost_that_is_no_positive_number_is_refused(small, cost):
    with pytest.raises(InputError, match="above 0"):
        quick(cost_ratio=cost).fit(*small)


@pytest.mark.parametrize(
    "y", [pd.array(["a", "b", None] * 4, "string"), pl.Series(["a", "b", None] * 4)]
)
def test_blank_labels_are_refused(y):
    with pytest.raises(InputError, match="y has blanks"):
        quick().fit(np.eye(12), y)


def test_columns_are_taken_by_name(model, exams):
    needed = exams[model.required_columns_[::-1]].with_columns(extra=pl.lit("1,234"))
    shouted = needed.rename(str.upper)
    np.testing.assert_array_equal(model.predict_proba(shouted), model.predict_proba(exams))
    with pytest.raises(InputError, match=r'lacks "GLU".*Did you mean "GLU2"'):
        model.predict(exams.rename({"GLU": "GLU2"}))


def test_a_notebook_and_a_pickle_show_the_exact_text(model):
    assert pickle.loads(pickle.dumps(model))._repr_mimebundle_() == {"text/plain": model.formula_}


def test_a_strong_interaction_is_one_line():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3_000, 2)).round(2)
    cases = rng.random(3_000) < expit(0.4 * X.sum(axis=1) + 2 * X[:, 0] * X[:, 1])
    terms = FormulaClassifier(random_state=0).fit(X, cases).additive_.terms
    assert [t.weight for t in terms if t.kind == "interaction"] == [pytest.approx(2, rel=0.2)]


def test_a_column_for_one_ethnic_group_is_in_no_rule():
    rng = np.random.default_rng(0)
    x, group = rng.normal(size=3_000).round(2), rng.integers(2, size=3_000)
    cases = rng.random(3_000) < expit(3 * ((x > 0) & (group == 1)) - 2)
    kinds = {
        name: {
            t.kind for t in quick().fit(pl.DataFrame({"x": x, name: group}), cases).additive_.terms
        }
        for name in ("race_Asian", "ward")
    }
    assert "rule" in kinds["ward"]
    assert not kinds["race_Asian"] & {"rule", "interaction"}


def test_a_table_that_is_large_enough_for_threads_gives_one_formula_on_any_number():
    table = evorisk.simulate(5_000, seed=100)
    X, y = table.drop("Class"), table["Class"]
    one, three = (FormulaClassifier(random_state=0, n_jobs=n).fit(X, y) for n in (1, 3))
    assert one.formulas_ == three.formulas_
