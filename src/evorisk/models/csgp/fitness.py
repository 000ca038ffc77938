"""Each tree's cost at its best cut, from one pass over the rows.

A tree's scores are counted into a histogram for each class, in place of being sorted. The cost of
every cut between two bins then follows from running sums. Rows go through the interpreter in blocks
that stay in cache, with all the trees of a batch taking their turn on each block.
"""

from typing import NamedTuple

import numpy as np

from evorisk.arrays import Flags, Floats, Integers, Singles
from evorisk.expressions.interpreter import BLOCK, Packed, run, to_blocks
from evorisk.models.cost_sensitive.counting import best_cut
from evorisk.runtime.compilation import inlined_kernel, kernel

BINS = 256
_REACH = 5  # mean deviations, beyond which scores share the end bins
_SHARE = np.float32(1 / BLOCK)


class Rows(NamedTuple):
    """Shuffled rows in blocks: the healthy ones, and from `first_ill` on the cases."""

    blocks: Singles
    sizes: Integers
    first_ill: int


def by_class(
    inputs: Floats, cases: Flags, chosen: Integers | None = None, threads: int = 1
) -> Rows:
    order = np.random.default_rng(0).permutation(len(cases) if chosen is None else chosen)
    sides = [order[~cases[order]], order[cases[order]]]
    sizes = [np.diff([*range(0, len(side), BLOCK), len(side)]) for side in sides]
    # Each class's last block is filled up with its own first rows, which are not counted again.
    padded = np.hstack(
        [np.resize(side, len(n) * BLOCK) for side, n in zip(sides, sizes, strict=True)]
    )
    return Rows(to_blocks(inputs, padded, threads), np.hstack(sizes), len(sizes[0]))


@kernel
def total_costs(programs: Packed, rows: Rows, cost_ratio: float, at_zero: bool) -> Floats:
    """Return each program's total cost if high scores are flagged: above the best cut, or zero."""
    count = len(programs.starts) - 1
    stack = np.empty((programs.depth, BLOCK), np.float32)
    bins = np.empty(BLOCK, np.uint32)
    grids = np.zeros((count, 2), np.float32)
    for index in range(0 if at_zero else count):
        grids[index, 0], grids[index, 1] = _grid(programs, index, rows, stack)
    counts = np.zeros((2, count, BINS), np.int32)
    for block in range(len(rows.blocks)):
        inputs, side = rows.blocks[block], int(block >= rows.first_ill)
        for index in range(count):
            run(programs, index, inputs, stack)
            low, scale = grids[index, 0], grids[index, 1]
            if at_zero:
                for i in range(BLOCK):
                    bins[i] = stack[0, i] > 0
            else:
                for i in range(BLOCK):
                    place = (stack[0, i] - low) * scale
                    place = place if place > 0 else np.float32(0)  # NaN fails the test too.
                    bins[i] = np.int32(place if place < BINS - 1 else np.float32(BINS - 1))
            for i in range(rows.sizes[block]):
                counts[side, index, bins[i]] += 1
    costs = np.empty(count)
    for index in range(count):
        well, ill = counts[0, index], counts[1, index]
        costs[index] = (
            cost_ratio * ill[0] + well[1] if at_zero else best_cut(well, ill, cost_ratio)[1]
        )
    return costs


@inlined_kernel
def _grid(programs: Packed, index: int, rows: Rows, stack: Singles) -> tuple[float, float]:
    """Return where the bins start and how many there are to a unit, from a block of each class."""
    low, high = np.inf, -np.inf
    for block in (0, rows.first_ill):
        run(programs, index, rows.blocks[block], stack)
        centre = deviation = np.float32(0)
        for i in range(BLOCK):
            centre += stack[0, i] * _SHARE
        for i in range(BLOCK):
            deviation += abs(stack[0, i] - centre) * _SHARE
        low = min(low, float(centre - _REACH * deviation))
        high = max(high, float(centre + _REACH * deviation))
    return low, BINS / (high - low) if high > low else 0.0
