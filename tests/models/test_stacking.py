import io
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.special import expit, logit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

import evorisk
from evorisk import GAStackingClassifier, GeneticSelector, InputError
from evorisk.columns.encoding import encode_table
from evorisk.glm.softmax import Softmax
from evorisk.models.stacking.stack import with_terms


def simple(*learners, **settings):
    defaults = {"selector": None, "evolved_terms": False, "random_state": 0}
    return GAStackingClassifier(learners=learners, **defaults | settings)


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (3_000, 4)).round(2)
    return x, rng.random(3_000) < expit(2 * x[:, 0] - 2 * x[:, 1])


def test_the_default_is_near_the_truth_on_new_rows(stack):
    new = evorisk.simulate(20_000, seed=2, with_risk=True)
    best = roc_auc_score(new["Class"], new["True risk"])
    assert roc_auc_score(new["Class"], stack.risks(new)) > best - 0.02
    assert (stack.model_.names, len(stack.model_.folds)) == (("Formula", "Trees", "MLP"), 5)
    assert "GLU" in list(stack.importance_)[:3]


def test_the_draw_from_a_large_table_leaves_the_risks_right(monkeypatch):
    monkeypatch.setattr("evorisk.models.stacking.classifier.MOST_ROWS", 6_000)
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 3, (40_000, 2)).round(2)
    truth = expit(2 * x[:, 0] - 2 * x[:, 1] - 2.5)
    model = GAStackingClassifier(cv=2, random_state=0).fit(x, rng.random(40_000) < truth)
    assert np.abs(model.risks(x) - truth).mean() < 0.015


def test_the_default_is_fitted_without_jax():
    script = (
        "import evorisk, sys; table = evorisk.simulate(300);"
        "evorisk.GAStackingClassifier(cv=2).fit(table['BMI', 'GLU'], table['Class']);"
        "print('jax' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


def test_the_softmax_layer_is_a_logistic_regression_with_no_negative_weight():
    rng = np.random.default_rng(0)
    scores = rng.normal(1, 2, (3, 20_000))
    cases = rng.random(20_000) < expit(0.5 * scores[0] + scores[1] - 0.3 * scores[2])
    layer, theirs = Softmax.of(scores, cases), LogisticRegression().fit(scores[:2].T, cases)
    expected = [*theirs.intercept_, *theirs.coef_[0], 0]
    np.testing.assert_allclose([layer.intercept, *layer.weights], expected, atol=0.01)


def test_a_prediction_averages_the_fold_models(rows):
    x, cases = rows
    model = simple(LogisticRegression(), LinearSVC()).fit(x, cases)
    new, stack = x[np.abs(x - 2).max(axis=1) < 0.9], model.model_
    logistic, svm = zip(*(fold.models for fold in stack.folds), strict=True)
    risks = np.array([m.estimator.predict_proba(m.scaling(new.T))[:, 1] for m in logistic])
    margins = np.array([m.estimator.decision_function(m.scaling(new.T)) for m in svm])
    means = [logit(0.001 + 0.998 * risks).mean(axis=0), margins.mean(axis=0)]
    expected = expit(stack.layer.intercept + np.dot(stack.layer.weights, means))
    np.testing.assert_allclose(model.risks(new), expected)
    assert len(np.unique(margins[:, 0])) == 5


def test_a_learner_that_only_remembers_gets_no_weight(rows):
    """It would get all of it if the layer saw a row, or a patient, that the learner had seen."""
    x, cases = (np.repeat(values[:600], 3, axis=0) for values in rows)
    stack = simple(KNeighborsClassifier(1), LogisticRegression())
    apart = stack.fit(x, cases, np.repeat(range(600), 3)).model_.layer.weights
    leaked = stack.fit(x, cases).model_.layer.weights
    assert apart[0] < 0.03 < 0.3 < leaked[0]


def test_evolved_terms_let_a_linear_learner_see_a_conjunction(rows):
    x = rows[0]
    cases = (x[:, 0] > 2) == (x[:, 1] > 2.5)
    without, joined = (
        roc_auc_score(cases[2_000:], stack.fit(x[:2_000], cases[:2_000]).risks(x[2_000:]))
        for stack in (simple(LogisticRegression(), evolved_terms=on, cv=2) for on in (False, True))
    )
    assert without < 0.85 < 0.98 < joined


def test_only_the_selected_columns_are_needed_or_stored(exams, tmp_path):
    table, selector = exams.drop("Class"), GeneticSelector(max_columns=3, scoring=lambda *_: 1)
    model = simple("svm", selector=selector).fit(table, exams["Class"])
    evorisk.save(model, tmp_path / "m")
    loaded = evorisk.load(tmp_path / "m")
    assert loaded.selection_ == model.selection_
    assert sum(column.kind != "ignored" for column in loaded.columns_) <= 3
    np.testing.assert_array_equal(loaded.risks(table[model.selection_.names]), model.risks(table))


def test_save_names_another_learner_and_refuses(rows, tmp_path):
    model = simple("svm", RandomForestClassifier(3), cv=2).fit(*rows)
    with pytest.raises(InputError, match="RandomForestClassifier cannot be saved"):
        evorisk.save(model, tmp_path / "m")


@pytest.mark.parametrize("learners", [[], ["knn"], [GeneticSelector()], [3]])
def test_a_learner_that_is_none_is_refused(rows, learners):
    with pytest.raises(InputError, match="learners"):
        simple(*learners).fit(*rows)


def test_no_training_row_is_in_a_saved_model(exams, tmp_path):
    stack = simple("cnn", "svm", "trees", "mlp", evolved_terms=True, cv=2)
    stack.fit(exams.drop("Class"), exams["Class"])
    evorisk.save(stack, tmp_path / "m")
    archive = zipfile.ZipFile(tmp_path / "m")
    arrays = [np.load(io.BytesIO(archive.read(n))) for n in archive.namelist() if ".npy" in n]
    inputs = encode_table(stack.columns_, exams)

    def nearest(arrays, forms):
        """How near any stored vector, along either axis, comes to a row in any of its forms."""
        stored = [side for array in arrays for side in (np.atleast_2d(array), array.T)]
        pairs = [(s, f) for s in stored for f in forms if s.shape[1:] == f.shape[1:]]
        return min(cdist(s, f, "chebyshev").min() for s, f in pairs)

    extended = [with_terms(inputs, fold.terms) for fold in stack.model_.folds]
    scaled = [f.models[1].scaling(x) for f, x in zip(stack.model_.folds, extended, strict=True)]
    assert nearest(arrays, [inputs.T, *(x.T for x in extended), *scaled]) > 0.3
    assert all(size < exams.height / 5 for array in arrays for size in array.shape)
    # The same search does find the support vectors of an exact machine.
    exact = evorisk.SVMClassifier(exact=True, C=1).fit(
        exams[:300].drop("Class"), exams["Class"][:300]
    )
    forms = [exact.model_.scaling(encode_table(exact.columns_, exams))]
    assert nearest([exact.model_.anchors], forms) == 0


def test_a_saved_stack_predicts_without_jax_or_numba(stack, exams, tmp_path):
    evorisk.save(stack, tmp_path / "m")
    script = (
        "import evorisk, sys;"
        "risks = evorisk.predict('m', evorisk.simulate(3_000, seed=1)).table['risk'];"
        "print(risks[0], {'jax', 'numba'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    risk, loaded = printed.split(maxsplit=1)
    assert (float(risk), loaded.strip()) == (pytest.approx(stack.risks(exams)[0]), "set()")
