"""Fitted boosted trees.

Each tree is symmetric: all its nodes on one level ask the same question (Prokhorenkova and others,
2018). A row's answers are then the binary digits of its leaf's number, so NumPy can run many rows
through all the trees at once.
"""

from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats, Singles
from evorisk.glm.scaling import chunks

_CHUNK = 128  # rows, so that their values at every tree's split stay in cache


@dataclass(frozen=True)
class Trees:
    """score = `start` + the step of the row's leaf in each tree.

    Attributes
    ----------
    inputs, cuts : of shape (levels, trees). A digit is 1 where the input is above the cut.
    steps : of shape (trees, leaves).
    """

    start: float
    inputs: tuple[tuple[int, ...], ...]
    cuts: Floats
    steps: Singles

    def scores(self, inputs: Floats) -> Floats:
        asked, trees = np.array(self.inputs, int), np.arange(len(self.steps))[:, np.newaxis]

        def total(rows: Floats) -> Floats:
            leaves = np.zeros((len(trees), rows.shape[1]), np.uint8)
            for level, cuts in zip(asked, self.cuts, strict=True):
                leaves += leaves + (rows[level] > cuts[:, np.newaxis])
            steps = self.steps.take(trees * self.steps.shape[1] + leaves)
            return np.asarray(steps.sum(axis=0, dtype=float))

        return self.start + np.concatenate([total(rows.copy()) for rows in chunks(inputs, _CHUNK)])
