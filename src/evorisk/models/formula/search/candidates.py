"""What a formula may have a line for: each measurement, index, category and term of the user's.

A candidate's values are put into at most 32 bins, whose edges are the round values at which its
curve may bend. Every curve that it could have is a sum of a few functions of the bin, its basis.
So the search reads the rows only to add them up by bin. Each function has a mean of 0, which is
also its value for a blank, so that a test that was not done is no evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import groupby, pairwise
from operator import call

import numpy as np

from evorisk.arrays import Bytes, Flags, Floats
from evorisk.columns.column import all_inputs, input_ranges
from evorisk.columns.rounding import readable
from evorisk.expressions.operators import UNBOUNDED, Op
from evorisk.expressions.programs import Program, evaluate, inputs_of, interval, variable
from evorisk.learning.binning import binned
from evorisk.learning.fills import marks_of
from evorisk.learning.sample import Sample
from evorisk.matching.indices import indices_of
from evorisk.models.additive import Kind
from evorisk.models.formula.constraints import Constraints
from evorisk.runtime.waiting import ThreadPool

LINE, LOG, FIRST_KNOT = 0, 1, 2  # rows of a curve's basis
# Yes against no often means more than the range of a measurement does, so it is shrunk less.
INDICATOR_SCALE = 2 / 3
_SHARES = np.r_[0.01, 0.02, 0.04, np.linspace(0.06, 0.94, 24), 0.96, 0.98, 0.99]
_TAIL, _SAMPLE = 0.005, 8_192
_FEWEST_BEYOND = 15  # rows on each side of a bend
_SKEWED = 0.5
_WIDE = 2  # the ratio of a range's ends, below which a logarithm is all but a line
_ARITHMETIC = {Op.INPUT, Op.CONSTANT, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE}


@dataclass(frozen=True, eq=False)
class Candidate:
    """Something that may have one line of the formula.

    Attributes
    ----------
    programs : the one that a curve is of, or a category's levels but for the commonest.
    bins : each row's. The last is for blanks.
    basis : of shape (functions, bins). A category has one for each program. A curve has a line and
        a logarithm that each rise by 1 from the first knot to the last, and then the value capped
        at each knot.
    knots : the ends of a curve, and between them where it may bend.
    has_log : whether its curve may be a logarithm.
    way : 1 if its curve must rise, -1 if it must fall, and else 0.
    with_outcome : each function's covariance with the outcome, times the number of rows.
    """

    kind: Kind
    programs: tuple[Program, ...]
    inputs: frozenset[int]
    columns: int
    bins: Bytes
    counts: Floats
    basis: Floats
    with_outcome: Floats
    name: str = ""
    knots: Floats = field(default_factory=lambda: np.empty(0))
    has_log: bool = False
    is_skewed: bool = False
    way: int = 0

    @cached_property
    def is_known(self) -> Flags:
        return self.bins < len(self.counts) - 1

    @property
    def blank_share(self) -> float:
        return float(self.counts[-1] / self.counts.sum())


class Candidates:
    """Makes the candidates of one sample. `residuals` are those of a constant."""

    def __init__(self, sample: Sample, constraints: Constraints, residuals: Floats) -> None:
        self._sample, self._constraints, self._residuals = sample, constraints, residuals
        self._entries, self._marks = all_inputs(sample.columns), marks_of(sample.columns)
        self._ranges = input_ranges(sample.columns)

    def every(self, pool: ThreadPool) -> list[Candidate]:
        """Return the user's terms, then the columns' candidates, and then the indices."""
        given = [partial(self._own, term) for term in self._constraints.given]
        indices = [
            partial(self._curve, index.program, "index", index.label)
            for index in indices_of(self._sample.columns)
            if self._is_usable(index.program)
        ]
        return pool.each(call, [*given, *self._of_columns(), *indices])

    def _of_columns(self) -> list[partial[Candidate]]:
        """Plan a curve for each measurement, and points for each category or mark of blanks."""
        usual = {column.name: column.fill_level for column in self._sample.columns}
        found, entries = [], self._entries

        def line(index: int) -> str | int:
            return index if entries[index].level is None else entries[index].column

        for _, group in groupby(self._constraints.inputs, line):
            first = entries[(own := list(group))[0]]
            if first.quantity:
                found.append(partial(self._curve, variable(own[0]), "curve"))
            elif levels := [i for i in own if entries[i].level != (usual[first.column] or "")]:
                found.append(partial(self._category, levels))
        return found

    def _own(self, term: Program) -> Candidate:
        """Arithmetic on several measurements gets a curve. Any other term stays as it is."""
        entries = [self._entries[index] for index in set(inputs_of(term))]
        is_index = {op for op, _ in term} <= _ARITHMETIC and all(e.quantity for e in entries)
        return self._curve(term, "own", is_straight=not is_index or len(entries) == 1)

    def _curve(
        self, along: Program, kind: Kind, name: str = "", *, is_straight: bool = False
    ) -> Candidate:
        values = evaluate(along, self._sample.inputs)
        is_blank = self._blanks(inputs_of(along))
        known = values[~is_blank]
        ordered = np.sort(known[:: len(known) // _SAMPLE + 1])
        least, most = bounds = interval(along, self._ranges)
        low, high = bounds if len(along) == 1 else _ends(ordered, bounds)
        edges = np.array([v for v in round_values(ordered, _SHARES) if low <= v < high])
        bins = binned(values, edges)
        bins[is_blank] = len(edges) + 1
        counts = np.bincount(bins, minlength=len(edges) + 2).astype(float)
        means = np.bincount(bins, values, len(counts)) / np.maximum(counts, 1)
        means = np.where(counts > 0, means, high).clip(least, most)

        below, allows = counts[: len(edges)].cumsum(), self._constraints.allows
        is_inner = (edges > low) & (np.minimum(below, len(known) - below) >= _FEWEST_BEYOND)
        can_bend = allows(Op.MAX, Op.MIN) and not is_straight
        knots = np.array([low, *edges[is_inner & can_bend], high])
        is_wide = least > 0 and high >= _WIDE * low and len(edges) > 3
        has_log = is_wide and allows(Op.LOG) and not is_straight
        logs = np.zeros(len(counts))
        if has_log:
            sums = np.bincount(bins, np.log(values), len(counts))
            logs = sums / np.maximum(counts, 1) / math.log(high / low)
        basis = np.vstack([means / (high - low or 1), logs, np.minimum.outer(knots, means)])
        centred = (inside := ordered.clip(low, high)) - inside.mean()
        squares = centred * centred
        return replace(
            self._candidate(kind, (along,), bins, basis),
            name=name,
            knots=knots,
            has_log=has_log,
            is_skewed=bool((squares * centred).mean() > _SKEWED * squares.mean() ** 1.5),
            way=int(self._constraints.sign(along)),
        )

    def _is_usable(self, along: Program) -> bool:
        """Say whether the search may give an index a curve."""
        low, high = bounds = interval(along, self._ranges)
        is_allowed = set(inputs_of(along)) <= set(self._constraints.inputs)
        return is_allowed and bounds != UNBOUNDED and low < high and self._constraints.admits(along)

    def _category(self, levels: list[int]) -> Candidate:
        programs = tuple(map(variable, levels))
        places = np.arange(1, len(levels) + 1) @ self._sample.inputs[levels]
        bins = np.where(self._blanks(levels), len(levels) + 1, places).astype(np.uint8)
        basis = np.eye(len(levels), len(levels) + 2, 1)
        return self._candidate("category", programs, bins, basis)

    def _blanks(self, inputs: Sequence[int]) -> Flags:
        """Mark the rows that lack an input, unless the mark itself is among the inputs."""
        marks = {mark for index in inputs if (mark := self._marks[index])} - set(inputs)
        blank = np.asarray(self._sample.inputs[list(marks)].any(axis=0))
        return blank & ~blank.all()

    def _candidate(
        self, kind: Kind, programs: tuple[Program, ...], bins: Bytes, basis: Floats
    ) -> Candidate:
        inputs = frozenset(index for program in programs for index in inputs_of(program))
        counts = np.bincount(bins, minlength=basis.shape[1]).astype(float)
        basis = basis - np.average(basis[:, :-1], 1, counts[:-1], keepdims=True)
        basis[:, -1] = 0
        with_outcome = basis @ np.bincount(bins, self._residuals, len(counts))
        columns = self._constraints.columns_of(programs)
        return Candidate(kind, programs, inputs, columns, bins, counts, basis, with_outcome)


def round_values(ordered: Floats, shares: Floats) -> list[float]:
    """Return the roundest value near each of these quantiles, or every value if there are few."""
    distinct = ordered[np.r_[True, np.diff(ordered) > 0]]
    if len(distinct) <= len(shares) // 2:
        return sorted({_roundest(low, high) for low, high in pairwise(distinct.tolist())})
    limits = np.r_[shares[0] / 2, (shares[:-1] + shares[1:]) / 2, (1 + shares[-1]) / 2]
    values = ordered[(limits * len(ordered)).astype(int)].tolist()
    return sorted({_roundest(low, high) for low, high in pairwise(values) if low < high})


def _roundest(low: float, high: float) -> float:
    """Return the number with the fewest digits from `low` up to, but not at, `high`."""
    coarsest = math.floor(math.log10(max(abs(low), abs(high))))
    beyond = high + 1e-9 * abs(high)  # Only a number that may do is spelled, which is slow.
    for power in range(coarsest, coarsest - 12, -1):
        scale = 10.0**power
        for step in (5, 2, 1):
            digits = math.ceil(low / step / scale - 5e-7) * step
            if digits * scale < beyond and low <= (value := float(f"{digits}e{power}")) < high:
                return value
    return low


def _ends(ordered: Floats, bounds: tuple[float, float]) -> tuple[float, float]:
    """An index is not clamped as a column is, so its curve ends where few rows lie beyond."""
    low, high = np.quantile(ordered, [_TAIL, 1 - _TAIL]).tolist()
    ends = max(readable(low, high - low), bounds[0]), min(readable(high, high - low), bounds[1])
    return ends if ends[0] < ends[1] else bounds
