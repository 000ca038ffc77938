"""What every estimator promises."""

import numpy as np
import polars as pl
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import roc_auc_score
from sklearn.utils.estimator_checks import parametrize_with_checks

import evorisk
from evorisk import InputError

pytestmark = pytest.mark.filterwarnings("ignore::evorisk.UnreliableRiskWarning")

CNN, SVM = evorisk.CNNClassifier(epochs=12), evorisk.SVMClassifier(n_anchors=48)
FORMULA = evorisk.FormulaClassifier(generations=4, population_size=64)
ESTIMATORS = [
    FORMULA,
    CNN,
    SVM,
    evorisk.CSGPClassifier(generations=8, population_size=150),
    evorisk.CSGAClassifier(generations=8, population_size=150),
    evorisk.GeneticSelector(generations=4),
    evorisk.GAStackingClassifier(learners=(FORMULA, SVM, "trees", "mlp"), cv=2),
]
CLASSIFIERS = list(filter(is_classifier, ESTIMATORS))


def each(estimators):
    return pytest.mark.parametrize("estimator", estimators, ids=lambda e: type(e).__name__)


def seeded(estimator, **settings):
    return clone(estimator).set_params(random_state=0, **settings)


def output(model, table):
    return model.predict_proba(table) if is_classifier(model) else model.history_.to_numpy()


@pytest.fixture(scope="module")
def small(exams):
    return exams["Sex", "BMI", "Waistline", "TG", "GLU", "PLT"], exams["Class"].to_numpy()


def expected_failures(estimator):
    return {"check_sample_weight_equivalence_on_dense_data": "Sampling weights are no repeats."}


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_passes_scikit_learns_checks(estimator, check):
    check(estimator)


@each(ESTIMATORS)
def test_the_number_of_threads_changes_nothing(estimator, small):
    one, three = (seeded(estimator, n_jobs=n).fit(*small) for n in (1, 3))
    np.testing.assert_array_equal(output(one, small[0]), output(three, small[0]))


@each(ESTIMATORS)
@pytest.mark.parametrize("when", [0.0, 0.3])
def test_an_interrupt_keeps_the_best_model_so_far(estimator, small, when):
    def press_ctrl_c(share):
        if share > when:
            raise KeyboardInterrupt

    model = seeded(estimator)
    if is_classifier(model):  # At equal costs, a tree that flags almost no one is nearly the best.
        model.set_params(cost_ratio=5)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*small, progress=press_ctrl_c)
    assert model.provenance_.interrupted
    if is_classifier(model):
        assert roc_auc_score(small[1], model.risks(small[0])) > 0.65
    else:
        assert model.transform(small[0]).columns == model.selected_


@each(CLASSIFIERS)
def test_risks_are_calibrated_on_new_rows(estimator, small):
    new = evorisk.simulate(20_000, seed=2)
    risks, cases = seeded(estimator).fit(*small).risks(new), new["Class"].to_numpy()
    for band in np.array_split(np.argsort(risks), 3):
        assert risks[band].mean() == pytest.approx(cases[band].mean(), abs=0.05)


@each(CLASSIFIERS)
def test_constant_columns_give_about_the_share_of_cases(estimator, tmp_path):
    model = seeded(estimator).fit(np.ones((200, 2)), [0, 0, 0, 1] * 50)
    evorisk.save(model, tmp_path / "m")
    np.testing.assert_allclose(evorisk.load(tmp_path / "m").risks(np.ones((2, 2))), 0.25, atol=0.03)


@each(ESTIMATORS)
@pytest.mark.parametrize("cases", [1, 2, 3])
def test_one_usable_column_and_very_few_cases_give_a_model_or_a_message(estimator, cases):
    table = pl.DataFrame({"same": [1.0] * 40, "test": np.arange(40.0)})
    try:
        outcome = np.isfinite(output(seeded(estimator).fit(table, np.arange(40) < cases), table))
    except InputError as error:
        outcome = np.array(cases == 1 and "too few cases" in str(error))
    assert outcome.all()


def test_nothing_but_scikit_learns_methods_guesses_which_label_is_the_disease(small):
    table, labels = small[0], np.where(small[1], "Diabetic", "Non-diabetic")
    unsure = seeded(FORMULA).fit(table, labels)
    assert roc_auc_score(small[1], unsure.predict_proba(table)[:, 0]) > 0.65
    assert 'the risk of the label "Non-diabetic"' in unsure.text_
    for use in (
        lambda: unsure.risks(table),
        lambda: unsure.assess(table),
        lambda: evorisk.predict(unsure, table),
        lambda: evorisk.explain(unsure, table[0]),
        lambda: evorisk.export(unsure, "python"),
        lambda: seeded(FORMULA, monotone={"BMI": "raises"}).fit(table, labels),
    ):
        with pytest.raises(InputError, match="pos_label"):
            use()
    told = seeded(FORMULA, pos_label="Diabetic").fit(table, labels)
    plain = seeded(FORMULA).fit(table, np.where(small[1], "case", "control"))
    np.testing.assert_array_equal(told.risks(table), plain.risks(table))
    assert roc_auc_score(small[1], told.risks(table)) > 0.65


def test_weights_in_the_place_of_groups_are_refused(small):
    with pytest.raises(InputError, match="groups has fractions"):
        seeded(FORMULA).fit(*small, np.linspace(0.5, 2, len(small[1])))
    assert seeded(FORMULA).fit(*small, np.arange(len(small[1])) // 2 * 1.0).n_terms_


@each(CLASSIFIERS)
def test_a_saved_model_gives_the_same_results_and_the_same_file(estimator, small, tmp_path):
    model = seeded(estimator, cost_ratio=4).fit(*small)
    evorisk.save(model, tmp_path / "first")
    loaded = evorisk.load(tmp_path / "first")
    evorisk.save(loaded, tmp_path / "second")
    assert loaded.assess(small[0]).equals(model.assess(small[0]))
    assert (loaded.text_, repr(loaded)) == (model.text_, repr(model))
    assert (tmp_path / "first").read_bytes() == (tmp_path / "second").read_bytes()
