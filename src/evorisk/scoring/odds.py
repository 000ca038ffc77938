"""From log odds to risks."""

import numpy as np

from evorisk.arrays import Floats


def risks_of(scores: Floats) -> Floats:
    """Work out risks exactly as a model's text says."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-scores)))
