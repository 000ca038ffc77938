"""Restricted cubic splines."""

import numpy as np

from evorisk.arrays import Floats


def knots_of(values: Floats, count: int) -> Floats:
    """Space up to `count` distinct knots evenly from the 5th to the 95th percentile."""
    return np.unique(np.quantile(values, np.linspace(0.05, 0.95, count), method="lower"))


def bends(values: Floats, knots: Floats) -> Floats:
    """Return what a spline adds to a straight line: a series for each inner knot."""
    if len(knots) < 3:
        return np.empty((0, len(values)))
    # Harrell's truncated cubes, and the mix of them that is 1 at one inner knot and 0 at the rest.
    values, knots = ((x - knots[0]) / (knots[-1] - knots[0]) for x in (values, knots))
    mix = np.linalg.pinv(_cubes(knots[1:], knots))[:-1]
    return np.asarray(mix @ _cubes(values, knots))


def _cubes(values: Floats, knots: Floats) -> Floats:
    """Return a line, and a cubic from each knot but the last two, which is straight beyond 1."""
    inside, spans, last = np.minimum(values, 1), 1 - knots[:-2, np.newaxis], 1 - knots[-2]
    cubes = np.maximum(inside - knots[:-1, np.newaxis], 0)
    cubes *= cubes * cubes
    beyond = 3 * spans * (spans - last) * (values - inside)
    return np.vstack([values, cubes[:-1] - spans * (cubes[-1] / (last or 1)) + beyond])
