"""What a formula must earn, in deviance: for its measurements, its shapes and its tests' price.

The best of many useless measurements gains something by chance. So the k-th of p must pass the test
that Benjamini and Gavrilov (2009) give it, to hold down the share of false discoveries. On a large
table chance matters little, and a measurement must instead gain a share of the whole deviance that
someone could notice. A teacher model's risks have little noise, so there each penalty that guards
against chance is scaled down.
"""

import math
from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from evorisk.arrays import Floats
from evorisk.glm.loss import Loss
from evorisk.glm.odds import risks_of
from evorisk.glm.scaling import unit_series
from evorisk.metrics.costs import threshold
from evorisk.models.formula.constraints import MOST_COLUMNS, Constraints
from evorisk.models.formula.search.candidates import LINE, Candidate
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.runtime.caching import cached

MOST_JOINT = 4  # interactions and rules
_NOTICEABLE = 2e-4  # of the deviance of a constant, which is about 0.0001 of AUC
_FALSE_DISCOVERIES, _FALSE_START = 0.1, 0.01


class _Penalty(NamedTuple):
    """A deviance that guards against chance, and a multiple of the least noticeable gain."""

    chance: float
    noticeable: float = 0.0


_MEASUREMENT, _LINE = _Penalty(0.7, 1), _Penalty(0.1, 0.5)
_TWIN, _REVERSED = _Penalty(4, 2), _Penalty(8, 4)
_NAMED = _Penalty(0, 1)  # in favour of an index
_BEND, _TURN, _SLOPE, _ODD_SCALE = _Penalty(5, 0.5), _Penalty(4, 2), _Penalty(2), _Penalty(2)
_PRODUCT, _THIRD_CONDITION = _Penalty(7, 1.5), _Penalty(4, 3)
_CUT, _VALUE = _Penalty(4), _Penalty(3)
_TWINS, _RELATED = 0.8, 0.5  # correlations
_SAMPLE = 4_096


class Penalties:
    """The penalties of one search.

    Attributes
    ----------
    unit : the deviance that is worth 1 in outcomes. A teacher model's risks have less noise.
    bend, slope, turn : for each of those in a curve. A category's level counts as a slope.
    odd_scale : for a line in a skewed measurement, or the logarithm of one that is not.
    variance : of the outcome.
    most_joint : the cap on interactions and rules.
    reserved : columns that the formula reads only to estimate blanks, and that count as its own.
    """

    def __init__(
        self,
        constraints: Constraints,
        candidates: Sequence[Candidate],
        constant: Regression,
        unit: float,
        exchange_rate: float,
    ) -> None:
        """`exchange_rate` is the deviance that is worth one false alarm for each patient."""
        self.constraints, self.unit, self._exchange_rate = constraints, unit, exchange_rate
        self.reserved = 0
        self.most_joint: float = MOST_JOINT
        self.variance = float(constant.curvatures.mean())
        # A user who raises the cap is willing to read more, for a smaller gain.
        share = _NOTICEABLE * min(MOST_COLUMNS / constraints.max_columns, 1) ** 2
        self._noticeable = share * constant.fit.objective
        self.bend, self.slope, self.turn = map(self._of, (_BEND, _SLOPE, _TURN))
        self.odd_scale = self._of(_ODD_SCALE)
        self.of_product = cached(self._of_product)

        count = max(reduce(or_, (c.columns for c in candidates), 0).bit_count(), 1)
        ranks = np.arange(1, count + 1)
        chances = _FALSE_DISCOVERIES * ranks / (count + 1 - ranks * (1 - _FALSE_DISCOVERIES))
        chances[0] = _FALSE_START / count
        by_chance = chdtri(1, chances) if unit == 1 else np.zeros(count)
        self._steps = np.maximum(by_chance, max(unit * _MEASUREMENT.chance, self._noticeable))
        self._sizes = np.r_[0, self._steps.cumsum()].tolist()

        step = len(constant.loss) // _SAMPLE + 1
        lines = [c.basis[LINE].take(c.bins[::step]) for c in candidates]
        units = unit_series(np.reshape(lines, (len(lines), len(constant.residuals[::step]))))
        self._alike = np.abs(units @ units.T)
        self._candidates = candidates
        self._places = {candidate: place for place, candidate in enumerate(candidates)}
        self._twins = {c: set(self.relatives(c, _TWINS)) for c in candidates}

    @property
    def least(self) -> float:
        """The least that any measurement within the cap must earn."""
        return float(self._steps[: self.constraints.max_columns].min())

    def relatives(self, candidate: Candidate, least: float = _RELATED) -> list[Candidate]:
        """List the candidates that move with this one, the closest first."""
        alike = self._alike[self._places[candidate]]
        places = np.flatnonzero(alike > least)
        ranked = (
            self._candidates[place] for place in places[np.argsort(-alike[places], stable=True)]
        )
        return [other for other in ranked if other is not candidate]

    def of_line(self, candidate: Candidate, *, is_reversed: bool) -> float:
        """Of near equals, prefer fewer lines, an index, and a measurement that is seldom blank."""
        penalty = self._of(_LINE) + candidate.blank_share * self._of(_MEASUREMENT)
        if candidate.kind == "index":
            penalty -= self._of(_NAMED)
        return penalty + self._for_evidence(_REVERSED) if is_reversed else penalty

    def _of_product(self, cuts: int, values: int, factors: int) -> float:
        """The more ways there were to choose its factors, the more a product must earn."""
        choices = cuts * self._of(_CUT) + values * self._of(_VALUE)
        return self._of(_PRODUCT) + choices + (factors - 2) * self._of(_THIRD_CONDITION)

    def of_columns(self, columns: int) -> float:
        columns |= self.reserved
        if columns.bit_count() > self.constraints.max_columns:
            return math.inf
        size: float = self._sizes[min(columns.bit_count(), len(self._sizes) - 1)]
        return size + self.price(columns)

    def price(self, columns: int) -> float:
        return self._exchange_rate * self.constraints.price(columns)

    def total(self, parts: Sequence[Part], deviance: float) -> float:
        """Add these parts' penalties to their deviance. It is infinite if they break a cap."""
        columns = reduce(or_, (part.columns for part in parts), 0)
        present = {part.candidate for part in parts if part.candidate}
        if (
            self.constraints.forced & ~columns
            or len(parts) > min(self.constraints.max_terms, len(present) + self.most_joint)
            or sum(part.symbols for part in parts) > self.constraints.max_symbols
            or len({part.pieces for part in parts}) < len(parts)  # A copy would halve the ridge.
            or not all(part.needs <= present for part in parts)
        ):
            return math.inf
        twins = sum(len(self._twins[candidate] & present) for candidate in present) / 2
        shapes = sum(part.penalty for part in parts) + twins * self._for_evidence(_TWIN)
        return deviance + self.of_columns(columns) + shapes

    def _for_evidence(self, penalty: _Penalty) -> float:
        """A teacher model shrinks real evidence less than it does noise."""
        return math.sqrt(self.unit) * penalty.chance + self._noticeable * penalty.noticeable

    def _of(self, penalty: _Penalty) -> float:
        return self.unit * penalty.chance + self._noticeable * penalty.noticeable


def deviance_per_cost(scores: Floats, loss: Loss, cost_ratio: float) -> float:
    """Return the deviance per patient that goes with one false alarm per patient.

    An error e in log odds adds mean(risk * (1 - risk)) * e**2 of deviance. It adds a cost of
    f * (1 - threshold) * e**2 / 2, where f is the density of the log odds at the threshold.
    """
    risks, width = risks_of(scores), max(0.3 * float(scores.std()), 0.1)
    density = np.exp(-(((scores + np.log(cost_ratio)) / width) ** 2) / 2).mean() / (2.5066 * width)
    return float(
        loss.curvatures(risks).mean() / (max(density, 1e-4) * (1 - threshold(cost_ratio)) / 2)
    )
