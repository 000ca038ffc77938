"""Draws from a large table as many rows as a small model can still learn from."""

import numpy as np

from evorisk.arrays import Flags, Integers
from evorisk.scoring.odds import prevalence_shift

MOST_ROWS = 100_000


def thinned(cases: Flags, rows: int, seed: int) -> tuple[Integers, float]:
    """Thin the commoner class first. Return the rows, and what their log odds then lack."""
    rarer, commoner = sorted([np.flatnonzero(~cases), np.flatnonzero(cases)], key=len)
    kept, rng = min(len(rarer), rows // 2), np.random.default_rng(seed)
    parts = [rng.permutation(rarer)[:kept], rng.permutation(commoner)[: rows - kept]]
    chosen = np.sort(np.concatenate(parts))
    return chosen, prevalence_shift(cases[chosen], float(cases.mean()))
