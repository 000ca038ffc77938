"""The information matrix of a formula's few pieces, on which its refits spend most of their time.

BLAS is built for wide matrices, and with so few series it mostly copies them. Here a block of rows
is weighted once, stays in cache, and is summed for two series against four at a time.
"""

import numpy as np

from evorisk.arrays import Floats
from evorisk.runtime.compilation import kernel

_BLOCK = 256  # rows


@kernel
def narrow_information(design: Floats, curvatures: Floats) -> Floats:
    """Return Z W Z', for a `design` Z of shape (pieces, rows)."""
    size, count = design.shape
    padded = (size + 3) // 4 * 4
    sums, block = np.zeros((padded, padded)), np.zeros((padded, _BLOCK))
    for start in range(0, count, _BLOCK):
        roots = np.sqrt(curvatures[start : start + _BLOCK])
        for i in range(size):
            values = design[i, start : start + _BLOCK]
            for row in range(len(roots)):
                block[i, row] = values[row] * roots[row]
        for i in range(0, size, 2):
            for j in range(0, i + 1, 4):
                a = b = c = d = e = f = g = h = 0.0
                for row in range(len(roots)):
                    upper, lower = block[i, row], block[i + 1, row]
                    w, x = block[j, row], block[j + 1, row]
                    y, z = block[j + 2, row], block[j + 3, row]
                    a, b, c, d = a + upper * w, b + upper * x, c + upper * y, d + upper * z
                    e, f, g, h = e + lower * w, f + lower * x, g + lower * y, h + lower * z
                for place, total in enumerate((a, b, c, d, e, f, g, h)):
                    sums[i + place // 4, j + place % 4] += total
    information = np.empty((size, size))
    for i in range(size):
        for j in range(i + 1):
            information[i, j] = information[j, i] = sums[i, j]
    return information
