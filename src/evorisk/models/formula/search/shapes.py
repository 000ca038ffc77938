"""The best curve for one measurement, given the quadratic approximation of the loss in its basis.

A curve is a line, a logarithm, or straight pieces between knots. Every choice of one bend and of
two is tried. A third is added to the best two, and then each is moved in turn. For each choice the
pieces' weights come from a small ridge regression. A piece that slopes against the others is made
flat, unless the curve then turns just once and earns the penalty for that. So is a piece whose
slope does not earn its own penalty.
"""

from typing import NamedTuple

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.runtime.compilation import kernel

MOST_BENDS = 3
_PIECES = MOST_BENDS + 1


class Shaping(NamedTuple):
    """What a curve may be, and the deviance that each bend, sloping piece and turn must earn."""

    ridge: float
    bend: float
    slope: float
    turn: float
    way: int
    most_bends: int


@kernel
def best_bends(
    information: Floats, gradient: Floats, knots: Floats, shaping: Shaping
) -> tuple[float, Integers, Floats]:
    """Return a bent curve's gain net of penalties, its knots with both ends, and its pieces' rises.

    `information` and `gradient` are for the value capped at each of the `knots`.
    """
    last = len(knots) - 1
    table, rises = np.zeros((_PIECES + 1, _PIECES + 1)), np.zeros(_PIECES)
    trial, found = np.zeros(_PIECES + 1, np.int64), np.zeros(_PIECES + 1, np.int64)
    best, best_rises, most = found[:0].copy(), rises[:0].copy(), -np.inf
    for bends in range(1, min(shaping.most_bends, last - 1) + 1):
        top = -np.inf
        for turn in range(1 if bends == 1 else last - 2 if bends == 2 else MOST_BENDS + 1):
            others = found.copy()
            if bends == 2:
                others[1] = turn + 1
            elif turn:  # This bend is taken out, to be placed again.
                for place in range(turn, MOST_BENDS):
                    others[place] = others[place + 1]
            for moving in range(turn + 2 if bends == 2 else 1, last):
                needed = top + bends * shaping.bend + shaping.slope
                if bends == 2 and (
                    _gain_of_two(information, gradient, knots, turn + 1, moving, shaping) <= needed
                ):
                    continue
                if not _placed(others, bends, moving, last, trial):
                    continue
                _regress(information, gradient, knots, trial, bends + 1, shaping.ridge, table)
                if table[-1, -1] <= needed:
                    continue
                gain = _flattened(table, bends + 1, shaping, rises) - bends * shaping.bend
                if gain > top:
                    top, found = gain, trial.copy()
                if gain > most:
                    most, best, best_rises = gain, found[: bends + 2], rises[: bends + 1].copy()
        if top < most - shaping.bend / 2 and bends > 1:
            break
    return most, best, best_rises


@kernel
def _gain_of_two(
    information: Floats, gradient: Floats, knots: Floats, b: int, c: int, shaping: Shaping
) -> float:
    """Return the gain of `_regress` for bends at `b` and `c`, far sooner. Most pairs end here."""
    a, d, ridge = 0, len(knots) - 1, shaping.ridge
    first = _shared(information, a, b, a, b) + ridge * (knots[b] - knots[a]) ** 2
    second = _shared(information, b, c, b, c) + ridge * (knots[c] - knots[b]) ** 2
    third = _shared(information, c, d, c, d) + ridge * (knots[d] - knots[c]) ** 2
    near, far = _shared(information, a, b, b, c) / first, _shared(information, a, b, c, d) / first
    # Each piece is taken net of those before it, as in a Cholesky decomposition.
    second -= near * near * first
    onward = (_shared(information, b, c, c, d) - near * far * first) / second
    third -= far * far * first + onward * onward * second
    x = gradient[b] - gradient[a]
    y = gradient[c] - gradient[b] - near * x
    z = gradient[d] - gradient[c] - far * x - onward * y
    return float(x * x / first + y * y / second + z * z / third)


@kernel
def _shared(information: Floats, a: int, b: int, c: int, d: int) -> float:
    """Return the information that the piece from knot a to b shares with that from c to d."""
    return float(information[b, d] - information[b, c] - information[a, d] + information[a, c])


@kernel
def _placed(others: Integers, bends: int, moving: int, last: int, trial: Integers) -> bool:
    """Put the ends, the other bends and one more in order, unless that one is among them."""
    place = bends
    while place > 1 and others[place - 1] >= moving:
        if others[place - 1] == moving:
            return False
        trial[place] = others[place - 1]
        place -= 1
    trial[place], trial[bends + 1] = moving, last
    for before in range(1, place):
        trial[before] = others[before]
    return True


@kernel
def _regress(
    information: Floats,
    gradient: Floats,
    knots: Floats,
    at: Integers,
    size: int,
    ridge: float,
    table: Floats,
) -> None:
    """Fit the pieces between the knots `at`, by the sweep operator.

    `table` gets their covariance, with their rises in its last column and the gain in its corner.
    """
    for i in range(size):
        a, b = at[i], at[i + 1]
        table[i, -1] = (gradient[b] - gradient[a]) / (knots[b] - knots[a])
        table[-1, i] = table[i, -1]
        for j in range(i + 1):
            c, d = at[j], at[j + 1]
            shared = _shared(information, a, b, c, d)
            table[i, j] = shared / ((knots[b] - knots[a]) * (knots[d] - knots[c]))
            table[j, i] = table[i, j]
        table[i, i] += ridge
    for i in range(size):
        pivot = 1 / table[i, i]
        table[i, i] = 1
        table[i, -1] *= pivot
        for k in range(size):
            table[i, k] *= pivot
        for j in range(size):
            if j != i:
                factor = table[j, i]
                table[j, i] = 0
                table[j, -1] -= factor * table[i, -1]
                for k in range(size):
                    table[j, k] -= factor * table[i, k]
    table[-1, -1] = 0
    for i in range(size):
        table[-1, -1] += table[i, -1] * table[-1, i]


@kernel
def _flattened(table: Floats, size: int, shaping: Shaping, rises: Floats) -> float:
    """Make pieces flat one by one. Return the best net gain on the way, and leave its `rises`."""
    best, gain = -np.inf, table[-1, -1] - shaping.slope * size
    for _ in range(size):
        turns, weakest, least = _weakest(table, size, shaping.way)
        net = gain - turns * shaping.turn
        if turns <= 1 and (least > 0 or not shaping.way) and best < net and least < np.inf:
            best = net
            for i in range(size):
                rises[i] = table[i, -1]
        if least > shaping.slope:
            break
        gain += shaping.slope - abs(least)
        for j in range(size):
            if j != weakest and table[j, -1] != 0:
                factor = table[j, weakest] / table[weakest, weakest]
                table[j, -1] -= factor * table[weakest, -1]
                for k in range(size):
                    table[j, k] -= factor * table[weakest, k]
        table[weakest, -1] = 0
    return best


@kernel
def _weakest(table: Floats, size: int, way: int) -> tuple[int, int, float]:
    """Count a curve's turns, and find the piece with the least evidence of sloping its main way.

    That evidence is the deviance that the piece explains, with a minus if it slopes against it.
    """
    turns, before, strongest = 0, 0.0, 0.0
    for i in range(size):
        if table[i, -1] != 0:
            turns += int(before * table[i, -1] < 0)
            before = table[i, -1]
            if before * before / table[i, i] > abs(strongest):
                strongest = before * abs(before) / table[i, i]
    main = float(way) if way else np.sign(strongest)
    weakest, least = 0, np.inf
    for j in range(size):
        evidence = main * table[j, -1] * abs(table[j, -1]) / table[j, j]
        if table[j, -1] != 0 and evidence < least:
            weakest, least = j, evidence
    return turns, weakest, least
