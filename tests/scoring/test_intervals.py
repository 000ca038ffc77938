import numpy as np
import pytest
from scipy.special import expit

from evorisk.scoring.intervals import differences


def cohort(rng, rows):
    x = rng.normal(size=(3, rows))
    cases = rng.random(rows) < expit(x[0] + x[1] - 1)
    return cases, expit(x[0] + x[1] - 1), expit(x[0] + x[2] - 1), np.arange(rows) % 4


def test_intervals_cover_the_true_difference_95_times_in_100():
    rng = np.random.default_rng(0)
    truth = differences(*cohort(rng, 300_000), np.arange(300_000), 3)
    trials = [differences(*cohort(rng, 500), np.arange(500), 3) for _ in range(200)]
    for name, true in truth.items():
        covered = np.mean([trial[name].low < true.value < trial[name].high for trial in trials])
        assert covered == pytest.approx(0.95, abs=0.05), name


def test_copies_of_a_patient_do_not_narrow_the_interval():
    once = (*cohort(np.random.default_rng(0), 400), np.arange(400))
    single, tripled = differences(*once, 3), differences(*(np.tile(a, 3) for a in once), 3)
    for name, estimate in single.items():
        assert (tripled[name].low, tripled[name].high) == pytest.approx(
            (estimate.low, estimate.high)
        )
