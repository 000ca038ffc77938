"""Cuts each input into a few bins of about equal size, once, for the searches that count rows."""

import numpy as np

from evorisk.arrays import Bytes, Floats

_SAMPLE = 50_000


def bin_edges(values: Floats, bins: int) -> Floats:
    """Return the upper edge of each bin but the last. Few distinct values get a bin each."""
    ordered = np.sort(values[:: len(values) // _SAMPLE + 1])
    edges = np.unique(np.append(ordered, [values.min(), values.max()]))
    if len(edges) > bins:
        edges = np.unique(np.append(ordered[len(ordered) * np.arange(1, bins) // bins], edges[-1]))
    return edges[:-1]


def binned(values: Floats, edges: Floats) -> Bytes:
    """Count the edges below each value. With so few, that is quicker than a binary search."""
    bins = np.zeros(len(values), np.uint8)
    for edge in edges.tolist():
        bins += (values > edge).view(np.uint8)
    return bins
