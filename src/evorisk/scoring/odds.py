"""From log odds to risks."""

import numpy as np

from evorisk.arrays import Flags, Floats


def risks_of(scores: Floats) -> Floats:
    """Work out risks exactly as a model's text says."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-scores)))


def log_loss(cases: Flags, scores: Floats) -> float:
    return float(np.logaddexp(0, np.where(cases, -scores, scores)).mean())
