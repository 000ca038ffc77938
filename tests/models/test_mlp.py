import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from scipy.stats import norm
from sklearn.metrics import log_loss, roc_auc_score

from evorisk.learning.sample import Sample
from evorisk.models.mlp.training import Weights, features_of, gradients, trained_perceptron
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run


def test_the_gradients_equal_finite_differences():
    rng = np.random.default_rng(0)
    table, outcomes = rng.normal(size=(20, 3)), rng.integers(2, size=20)
    kept, start = 2.0 * rng.integers(2, size=(20, 4)), rng.normal(size=21)

    def weights(vector):
        return Weights(vector[:12].reshape(3, 4), vector[12:16], vector[16:20], vector[20:])

    def risks(vector):
        hidden, hidden_bias, output, bias = weights(vector)
        return expit((np.maximum(table @ hidden + hidden_bias, 0) * kept) @ output + bias)

    def objective(vector):
        penalty = 0.3 * np.sqrt(np.mean((risks(start) - outcomes) ** 2))
        lengths = np.linalg.norm(weights(vector).hidden, axis=1)
        return log_loss(outcomes, risks(vector)) + penalty * lengths.sum()

    found = np.concatenate(gradients(weights(start), table, outcomes, kept, 0.3), axis=None)
    np.testing.assert_allclose(found, approx_fprime(start, objective), atol=1e-5)


def test_a_skewed_measurement_becomes_normal_and_ties_share_a_score():
    normal = norm.ppf((np.arange(6_400) + 0.5) / 6_400)
    inputs = np.array([np.exp(normal), 5 + np.sign(normal) * (abs(normal) > 1)])
    features = features_of(inputs, np.arange(2))(inputs)
    inner = abs(normal) < 2
    np.testing.assert_allclose(features[inner, 0], normal[inner], atol=0.03)
    tail = normal[normal > 1].mean()
    assert np.unique(features[:, 1]) == pytest.approx([-tail, 0, tail], abs=0.03)


def test_it_comes_near_the_truth_of_a_bend_and_an_interaction():
    rng = np.random.default_rng(0)
    x, is_male = rng.normal(size=(2, 6_000)), rng.integers(2, size=6_000)
    truth = expit(x[0] + 1.5 * abs(x[0]) + 2 * x[1] * is_male - 2)
    inputs = np.vstack([np.exp(x), is_male])
    whole = Sample((), inputs, Target.of(rng.random(6_000) < truth))
    train, test = whole.rows(np.arange(4_000)), whole.rows(np.arange(4_000, 6_000))
    risks = expit(trained_perceptron(train, Run(0, 1)).scores(test.inputs))
    best = roc_auc_score(test.target.cases, truth[4_000:])
    assert roc_auc_score(test.target.cases, risks) > best - 0.01
    assert risks.mean() == pytest.approx(truth[4_000:].mean(), abs=0.03)


def test_of_very_many_inputs_it_reads_the_most_telling():
    inputs = np.random.default_rng(0).integers(2, size=(400, 100)).astype(float)
    model = trained_perceptron(Sample((), inputs, Target.of(inputs[399] > 0)), Run(0, 1))
    assert (model.features.indicators[0], len(model.hidden)) == (399, 200)
