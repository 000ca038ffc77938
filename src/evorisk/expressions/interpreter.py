"""The compiled float32 interpreter, with which searches rank their candidates.

Rows are cut into blocks. A caller loops over its programs inside each block, so that the
block stays in the processor's cache.
"""

import math
from array import array
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from evorisk.arrays import Floats, Integers, Singles
from evorisk.expressions.operators import Op
from evorisk.expressions.programs import Program
from evorisk.runtime.by_column import each_column
from evorisk.runtime.compilation import kernel

BLOCK = 512


class Packed(NamedTuple):
    """Programs laid end to end. Program `i` is `symbols[starts[i]:starts[i + 1]]`."""

    symbols: Singles
    starts: Integers
    depth: int


def code_of(program: Program) -> bytes:
    """Return the symbols as the interpreter reads them. Codes join as programs do."""
    return array("f", chain.from_iterable(program)).tobytes()


def pack_codes(codes: Sequence[bytes]) -> Packed:
    lengths = [len(code) // 8 for code in codes]
    symbols = np.frombuffer(b"".join(codes), np.float32).reshape(-1, 2)
    return Packed(symbols, np.cumsum([0, *lengths]), max(lengths) // 2 + 1)


def to_blocks(series: Floats, rows: Integers, threads: int = 1) -> Singles:
    """Lay out some rows as (blocks, series, BLOCK). The first row fills up the last block."""
    rows = np.append(rows, rows[[0] * (-len(rows) % BLOCK)]).reshape(-1, BLOCK)
    blocks = _aligned(len(rows), len(series), BLOCK)

    def fill(index: int) -> None:
        with np.errstate(over="ignore"):
            blocks[:, index] = series[index].take(rows)

    each_column(fill, range(len(series)), rows.size, threads)
    return blocks


def _aligned(*shape: int) -> Singles:
    """NumPy aligns to 16 bytes, so every other vector that is read would span two cache lines."""
    room = np.empty(math.prod(shape) + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][: math.prod(shape)].reshape(shape)


@kernel
def run(programs: Packed, index: int, block: Singles, stack: Singles) -> None:
    """Evaluate one program on one block, and leave its values in `stack[0]`."""
    symbols, top = programs.symbols, -1
    position, end = programs.starts[index], programs.starts[index + 1]
    while position < end:
        op, source = int(symbols[position, 0]), int(symbols[position, 1])
        # Trees are mostly sums of weighted terms, so weighting and adding take one pass.
        weighting = position + (op == Op.INPUT)
        if (
            weighting + 2 < end
            and symbols[weighting, 0] == Op.CONSTANT.value
            and symbols[weighting + 1, 0] == Op.MULTIPLY.value
            and symbols[weighting + 2, 0] == Op.ADD.value
        ):
            weight, position = symbols[weighting, 1], weighting + 3
            if op == Op.INPUT:
                for i in range(BLOCK):
                    stack[top, i] += weight * block[source, i]
            else:
                top -= 1
                for i in range(BLOCK):
                    stack[top, i] += weight * stack[top + 1, i]
            continue
        number, position = symbols[position, 1], position + 1
        if op == Op.INPUT:
            top += 1
            for i in range(BLOCK):
                stack[top, i] = block[source, i]
        elif op == Op.CONSTANT:
            if position < end and symbols[position, 0] == Op.MULTIPLY.value:
                position += 1
                for i in range(BLOCK):
                    stack[top, i] *= number
            else:
                top += 1
                for i in range(BLOCK):
                    stack[top, i] = number
        elif op == Op.LOG:
            _log(stack[top])
        elif op == Op.SQRT:
            for i in range(BLOCK):
                stack[top, i] = np.sqrt(stack[top, i])
        else:
            top -= 1
            _combine(op, stack[top], stack[top + 1])


@kernel
def _combine(op: int, a: Singles, b: Singles) -> None:
    if op == Op.ADD:
        for i in range(BLOCK):
            a[i] += b[i]
    elif op == Op.SUBTRACT:
        for i in range(BLOCK):
            a[i] -= b[i]
    elif op == Op.DIVIDE:
        for i in range(BLOCK):
            a[i] /= b[i]
    elif op == Op.MAX:
        for i in range(BLOCK):
            a[i] = np.maximum(a[i], b[i])
    elif op == Op.MIN:
        for i in range(BLOCK):
            a[i] = np.minimum(a[i], b[i])
    elif op == Op.ABOVE:
        for i in range(BLOCK):
            a[i] = a[i] > b[i]
    elif op == Op.AT_MOST:
        for i in range(BLOCK):
            a[i] = a[i] <= b[i]
    else:  # MULTIPLY and AND
        for i in range(BLOCK):
            a[i] *= b[i]


_SQRT_HALF_BITS = int(np.float32(0.5**0.5).view(np.int32))
_ONE, _LOG_2 = np.float32(1), np.float32(np.log(2))
_C1, _C3, _C5, _C7 = (np.float32(2 / power) for power in (1, 3, 5, 7))


@kernel
def _log(values: Singles) -> None:
    """Take logarithms of positive numbers in place. Unlike the C library's, this vectorises.

    With x = m * 2**e and m within a factor of sqrt(2) of 1, log(x) = e * log(2) + 2 * atanh(s),
    where s = (m - 1) / (m + 1). Four terms of the series reach float32's precision.
    """
    for i in range(BLOCK):
        bits = np.float32(values[i]).view(np.int32)
        exponent = np.int32(np.int32(bits - _SQRT_HALF_BITS) >> 23)
        m = np.int32(bits - (exponent << 23)).view(np.float32)
        s = (m - _ONE) / (m + _ONE)
        q = s * s
        values[i] = np.float32(exponent) * _LOG_2 + s * (_C1 + q * (_C3 + q * (_C5 + q * _C7)))
