import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, LinearSVC

import evorisk
from evorisk import InputError, SVMClassifier
from evorisk.columns.encoding import encode_table
from evorisk.models.svm.machine import Kernel
from evorisk.models.svm.solvers import Reduced, random_anchors
from evorisk.tables.frames import as_frame

KERNELS = pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3_000, 4))
    cases = rng.random(3_000) < expit(2 * x[:, 0] + 2 * x[:, 1] * x[:, 2])
    return x[:800], cases[:800], x[800:], cases[800:]


@KERNELS
def test_the_exact_machine_is_libsvms_up_to_calibration(rows, kernel):
    x, cases, new, _ = rows
    model = SVMClassifier(kernel=kernel, exact=True, C=2, gamma=0.2).fit(x, cases)
    machine, clamped = model.model_, encode_table(model.columns_, as_frame(x))
    svc = SVC(kernel=kernel, C=2, gamma=0.2, coef0=1).fit(machine.scaling(clamped), cases)
    expected = svc.decision_function(machine.scaling(new.T))
    assert np.corrcoef(machine.scores(new.T), expected)[0, 1] == pytest.approx(1, abs=1e-9)


@KERNELS
def test_random_anchors_come_near_the_exact_solution_of_the_same_problem(rows, kernel):
    """With the squared hinge, that is a hard margin on the kernel matrix plus I / 2C."""
    x, cases, new, _ = rows
    ours = Kernel(kernel, 0.1, 3)
    solver = Reduced(x, cases, ours, random_anchors(x, ours, 200, seed=0))
    solver.solve(np.arange(300), C=30)  # A warm start must not change the answer.
    anchors, weights, bias = solver.solve(np.arange(800), C=1)
    among, across = (
        pairwise_kernels(a, x, kernel, filter_params=True, gamma=0.1, coef0=1) for a in (x, new)
    )
    exact = SVC(kernel="precomputed", C=1e6).fit(among + np.eye(800) / 2, cases)
    errors = ours(new, anchors) @ weights + bias - exact.decision_function(across)
    assert np.abs(errors).mean() < 0.01


def test_held_out_scores_come_from_the_other_rows(rows):
    x, cases, *_ = rows
    train, test = np.arange(600), np.arange(600, 800)
    scores = Reduced(x, cases, Kernel("linear", 1, 1), np.eye(4)).scores((train, test), C=0.5)
    theirs = LinearSVC(C=0.5, intercept_scaling=100, tol=1e-8).fit(x[train], cases[train])
    np.testing.assert_allclose(scores, theirs.decision_function(x[test]), atol=0.01)


@KERNELS
def test_the_default_ranks_as_well_as_the_exact_machine(rows, kernel):
    x, cases, new, outcomes = rows
    default, exact = (
        roc_auc_score(outcomes, model.fit(x, cases).risks(new))
        for model in (SVMClassifier(kernel=kernel, exact=e, random_state=0) for e in (False, True))
    )
    assert default > exact - 0.005
    assert (default > 0.87) == (kernel != "linear")


def test_an_exact_machine_is_not_saved(rows, tmp_path):
    with pytest.raises(InputError, match="support vectors are patients' rows"):
        evorisk.save(SVMClassifier(exact=True).fit(*rows[:2]), tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_risks_stay_calibrated_when_a_large_table_is_thinned(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(40_000, 2))
    truth = expit(x[:, 0] - 3)
    monkeypatch.setattr("evorisk.models.svm.classifier.MOST_ROWS", 4_000)
    model = SVMClassifier(kernel="linear", random_state=0).fit(x, rng.random(40_000) < truth)
    assert np.abs(model.risks(x) - truth).mean() < 0.01
