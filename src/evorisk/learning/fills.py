"""What a readable model takes a blank to be, so that a test that was not done is no evidence.

A blank takes the value at which the model gives its mean score. Where another column that the model
reads predicts the measurement well, as the BMI does the waist, a blank is estimated from that one
by least squares instead. A blank category counts as each level, by that level's share of people.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Flags, Floats, Inputs
from evorisk.columns.column import Column, Quantity, all_inputs, input_spans
from evorisk.columns.rounding import readable, significant
from evorisk.learning.sample import Sample
from evorisk.runtime.caching import cached

WELL_PREDICTED = 0.7  # a correlation
_SAMPLE, _FEWEST_PAIRS = 4_096, 30
_NEARER = 1.0  # how much a value near the median is preferred
_ROWS, _VALUES = 128, 48  # over which a mean score is taken


@dataclass(frozen=True)
class Estimate:
    """`intercept + slope * source`, within `clamp`. `mark` is the source's mark of blanks."""

    source: int
    mark: int | None
    intercept: float
    slope: float
    clamp: tuple[float, float]


@dataclass(frozen=True)
class Fill:
    """A blank in this input is its `estimate`, or `value` if there is none or that is blank too.

    `mark` is the input that says which rows of a sample are blank, if enough of them are.
    """

    input: int
    mark: int | None
    value: float
    estimate: Estimate | None = None


Fills = tuple[Fill, ...]


def sources_of(fills: Fills) -> list[int]:
    return [fill.estimate.source for fill in fills if fill.estimate]


def filled(
    fills: Fills, inputs: Floats | Inputs, blanks: Mapping[int, Flags] | None = None
) -> dict[int, Floats]:
    """Fill the rows that `blanks` gives for each input, or else those that its mark does."""
    given = dict(inputs if isinstance(inputs, Mapping) else enumerate(inputs))

    def is_blank(index: int, mark: int | None) -> Flags:
        if blanks is not None:
            return blanks[index]
        return np.zeros(len(given[index]), bool) if mark is None else given[mark] > 0

    changed = {}
    for fill in fills:
        if (blank := is_blank(fill.input, fill.mark)).any():
            value: Floats | float = fill.value
            if line := fill.estimate:
                estimates = np.clip(line.intercept + line.slope * given[line.source], *line.clamp)
                value = np.where(is_blank(line.source, line.mark), fill.value, estimates)
            changed[fill.input] = np.where(blank, value, given[fill.input])
    return given | changed


def marks_of(columns: Sequence[Column]) -> list[int | None]:
    """Return the number of each input's mark of blanks."""
    return [
        span.stop - 1 if column.marks_blanks else None
        for column, span in input_spans(columns)
        for _ in range(span.start, span.stop)
    ]


class Filler:
    """Works out the fills of any model on one sample."""

    def __init__(self, sample: Sample) -> None:
        self._inputs = np.ascontiguousarray(sample.inputs[:, :: len(sample.target) // _SAMPLE + 1])
        self._entries, self._marks = all_inputs(sample.columns), marks_of(sample.columns)
        self._columns = {column.name: column for column in sample.columns}
        self.estimate, self._is_known = cached(self._estimate), cached(self._marked_known)
        self._spread_of = cached(self._spread)

    def fills(
        self,
        scores: Mapping[int, Callable[[Inputs], Floats]],
        sources: Collection[int],
        allows: Callable[[int, Estimate], bool] = lambda index, estimate: True,
    ) -> Fills:
        """`scores` has the part of the model's score that reads each input."""
        fills = []
        for index in sorted(scores):
            entry, mark = self._entries[index], self._marks[index]
            if entry.quantity:
                value = self._neutral(index, entry.quantity, scores[index], list(scores))
                lines = (self.estimate(index, source) for source in self._by_name(sources))
                usable = [(r, line) for r, line in lines if line and allows(index, line)]
                best = max(usable, key=lambda pair: pair[0], default=(0, None))[1]
                fills.append(Fill(index, mark, value, best))
            elif entry.level is not None and self._columns[entry.column].kind == "category":
                fills.append(Fill(index, mark, round(float(self._known(index).mean()), 2)))
        return tuple(fills)

    def _estimate(self, index: int, source: int) -> tuple[float, Estimate | None]:
        """Return how much of an input another explains, and the line if that is enough."""
        entry, other = self._entries[index], self._entries[source]
        if not other.quantity or other.column == entry.column:
            return 0.0, None
        own, theirs = self._is_known(index), self._is_known(source)
        x, y = self._inputs[source][own & theirs], self._inputs[index][own & theirs]
        # Tests of one panel are blank together, and so cannot stand in for each other.
        is_there = own.all() or theirs[~own].mean() > 0.25
        if not is_there or len(x) < _FEWEST_PAIRS or not (np.ptp(x) and np.ptp(y)):
            return 0.0, None
        across, up = x - x.mean(), y - y.mean()
        spread, shared, own_spread = across @ across, across @ up, up @ up
        if (share := float(shared**2 / (spread * own_spread))) < WELL_PREDICTED**2:
            return share, None
        slope = significant(shared / spread, 2)
        intercept = readable(float(y.mean() - slope * x.mean()), float(y.std()))
        return share, Estimate(source, self._marks[source], intercept, slope, entry.range)

    def _neutral(
        self, index: int, quantity: Quantity, score: Callable[[Inputs], Floats], read: list[int]
    ) -> float:
        """Return the value whose score is the mean: of several, the one nearest the median."""
        known, deviation, usual, round_usual = self._spread_of(index)
        rows = self._inputs[:, :: self._inputs.shape[1] // _ROWS + 1]

        def mean_scores(values: Floats) -> Floats:
            trial = {other: rows[other] for other in read} | {index: values[:, np.newaxis]}
            return np.asarray(score(trial).mean(axis=1))

        scores = mean_scores(usual)
        gaps = scores - scores.mean()
        near = np.flatnonzero((gaps[:-1] > 0) != (gaps[1:] > 0))
        crossings = usual[near] - gaps[near] * np.diff(usual)[near] / np.diff(gaps)[near]
        rounded = [readable(value, deviation) for value in crossings.tolist()]
        values = np.clip([quantity.fill, *rounded, *round_usual], *quantity.clamp)
        # A rule jumps over its mean, and then any value on the nearer side has to do.
        misses = np.abs(mean_scores(values) - scores.mean())
        misses += _NEARER * scores.std() * np.abs(known.searchsorted(values) / len(known) - 0.5)
        return float(values[misses.argmin()])

    def _spread(self, index: int) -> tuple[Floats, float, Floats, list[float]]:
        """Return an input's values in order, their deviation, quantiles, and a few rounded ones."""
        known = np.sort(self._known(index))
        usual = known[((np.arange(_VALUES) + 0.5) / _VALUES * len(known)).astype(int)]
        deviation = float(known.std())
        return known, deviation, usual, [readable(v, deviation) for v in usual[::3].tolist()]

    def _by_name(self, inputs: Collection[int]) -> list[int]:
        return sorted(set(inputs), key=lambda index: self._entries[index].name)

    def _marked_known(self, index: int) -> Flags:
        mark = self._marks[index]
        known = np.ones(self._inputs.shape[1], bool) if mark is None else self._inputs[mark] == 0
        return known if known.any() else ~known

    def _known(self, index: int) -> Floats:
        return np.asarray(self._inputs[index][self._is_known(index)])
