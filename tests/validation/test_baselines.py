import numpy as np
from scipy.special import expit

from evorisk.learning.sample import Sample
from evorisk.outcomes.target import Target
from evorisk.runtime.run import Run
from evorisk.validation.baselines import learn_logistic


def test_a_regression_on_drawn_rows_has_the_whole_tables_log_odds(monkeypatch):
    monkeypatch.setattr("evorisk.validation.baselines._MOST_ROWS", 6_000)
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(2, 60_000))
    cases = rng.random(60_000) < expit(inputs[0] - 3)
    model = learn_logistic(Sample((), inputs, Target.of(cases)), Run(0, 1))
    np.testing.assert_allclose(model.scores(np.array([[0, 1], [0, 0]])), [-3, -2], atol=0.1)
