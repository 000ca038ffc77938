"""Stratified splits that keep groups whole."""

from collections.abc import Sequence

import numpy as np

from evorisk.arrays import Flags, Integers


def deal(cases: Flags, groups: Integers, shares: Sequence[float], seed: int) -> Integers:
    """Return each row's part, so that each part has about its share of cases and of non-cases.

    Groups are dealt in random order, the largest first, each to the part that most lacks its class.
    """
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    ill = np.bincount(members, cases).astype(int)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    order = shuffled[np.lexsort((-sizes[shuffled], -ill[shuffled]))]
    held_ill, held_well = [0.0] * len(shares), [0.0] * len(shares)
    parts = np.empty(len(sizes), np.int64)
    for group, n_ill, size in zip(
        *(a.tolist() for a in (order, ill[order], sizes[order])), strict=True
    ):
        held = held_ill if n_ill else held_well
        part = parts[group] = held.index(min(held))
        held_ill[part] += n_ill / shares[part]
        held_well[part] += (size - n_ill) / shares[part]
    return parts[members]


def stratified_folds(cases: Flags, groups: Integers, folds: int, seed: int) -> Integers:
    return deal(cases, groups, [1 / folds] * folds, seed)


def rarer_groups(cases: Flags, groups: Integers) -> int:
    """Count the groups that hold the rarer class, which is the most folds there can be."""
    return min(len(np.unique(groups[cases])), len(np.unique(groups[~cases])))
