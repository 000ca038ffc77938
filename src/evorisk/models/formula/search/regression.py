"""A formula as the search holds it: its parts, and their exact weights."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import accumulate
from operator import or_

import numpy as np

from evorisk.arrays import Floats, Integers
from evorisk.expressions.programs import Program
from evorisk.glm.loss import Loss
from evorisk.glm.newton import Fit, fit_signed
from evorisk.models.additive import Kind
from evorisk.models.formula.search.candidates import Candidate
from evorisk.models.formula.search.information import narrow_information


@dataclass(frozen=True, eq=False)
class Part:
    """One line of the formula, without its weights. It has a weight for each of its pieces.

    Attributes
    ----------
    pieces : a line, a logarithm, a curve's sloping pieces, a category's levels, or one product.
    scales : how far each piece rises over most of the rows. Weights are for that rise, so that one
        ridge suits them all.
    signs : that each weight must have, or 0.
    penalty : the deviance that its shape must earn.
    candidate : what it is the curve or the points of.
    spans : the two knots between which each piece of a bent curve slopes.
    needs : the candidates that must have a line too, as those of an interaction do.
    is_reversed : whether it runs against its candidate's own direction.
    """

    kind: Kind
    pieces: tuple[Program, ...]
    scales: Floats
    signs: Floats
    penalty: float
    columns: int
    symbols: int
    spans: tuple[tuple[float, float], ...] = ()
    candidate: Candidate | None = None
    needs: frozenset[Candidate] = frozenset()
    is_reversed: bool = False


@dataclass(frozen=True)
class Regression:
    """`design` has a row of ones, and then the values of each part's pieces."""

    loss: Loss
    ridge: float
    parts: tuple[Part, ...]
    design: Floats
    fit: Fit

    @classmethod
    def of(
        cls, loss: Loss, ridge: float, parts: Sequence[Part], design: Floats, start: Floats
    ) -> "Regression":
        signs = np.concatenate([[0], *(part.signs for part in parts)])
        fit = fit_signed(design, loss, start, ridge, signs, narrow_information)
        return cls(loss, ridge, tuple(parts), design, fit)

    @classmethod
    def constant(cls, loss: Loss, ridge: float) -> "Regression":
        return cls.of(loss, ridge, (), np.ones((1, len(loss))), np.array([loss.null_score()]))

    @cached_property
    def places(self) -> dict[Part, Integers]:
        """Where each part's pieces are, in the design and among the weights."""
        ends = accumulate((len(part.pieces) for part in self.parts), initial=1)
        return {p: np.arange(e, e + len(p.pieces)) for p, e in zip(self.parts, ends, strict=False)}

    @cached_property
    def columns(self) -> int:
        return reduce(or_, (part.columns for part in self.parts), 0)

    @cached_property
    def residuals(self) -> Floats:
        return self.loss.residuals(self.fit.fitted)

    @cached_property
    def curvatures(self) -> Floats:
        return self.loss.curvatures(self.fit.fitted)

    def places_of(self, parts: Collection[Part]) -> Integers:
        return np.concatenate([np.empty(0, int), *(self.places[part] for part in parts)])

    def scores_of(self, part: Part) -> Floats:
        return np.asarray(self.fit.weights[self.places[part]] @ self.design[self.places[part]])

    def wald(self, parts: Collection[Part]) -> float:
        """Return about how much the deviance would rise without these parts."""
        places = self.places_of(parts)
        weights = self.fit.weights[places]
        if len(places) == 1:  # as most are
            return float(weights[0] ** 2 / self.fit.covariance[places[0], places[0]])
        return float(weights @ np.linalg.solve(self.fit.covariance[places][:, places], weights))

    def changed(
        self, remove: Collection[Part], add: Part | None = None, values: Floats | None = None
    ) -> "Regression":
        """Refit with other parts, starting from the nearest that they come to the present scores.

        `values` are those of the added part's pieces.
        """
        parts = [part for part in self.parts if part not in remove]
        kept, gone = np.append(0, self.places_of(parts)), self.places_of(remove)
        weights, covariance = self.fit.weights, self.fit.covariance
        design = np.empty((len(kept) + (len(add.pieces) if add else 0), len(self.loss)))
        self.design.take(kept, axis=0, out=design[: len(kept)], mode="clip")
        if add is not None and values is not None:
            parts.append(add)
            design[len(kept) :] = values
            weighted = values * self.curvatures
            overlap = np.dot(self.design, weighted.T)
            directions = np.vstack([-covariance @ overlap, np.eye(len(values))])
            own = np.dot(weighted, values.T) + self.ridge * np.eye(len(values))
            inverse = np.linalg.inv(own + overlap.T @ directions[: len(weights)])
            size, kept = len(weights), np.append(kept, len(weights) + np.arange(len(values)))
            weights = directions @ inverse @ np.dot(values, self.residuals)
            weights[:size] += self.fit.weights
            covariance = directions @ inverse @ directions.T
            covariance[:size, :size] += self.fit.covariance
        if len(gone):
            pull = np.linalg.solve(covariance[gone][:, gone], weights[gone])
            weights = weights - covariance[:, gone] @ pull
        return Regression.of(self.loss, self.ridge, parts, design, weights[kept])
