"""What a formula must earn, in deviance: for its terms' size, and for the price of its tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Floats
from evorisk.expressions.programs import Program
from evorisk.models.formula.draft import Draft
from evorisk.models.formula.rules import Rules
from evorisk.models.formula.terms import price
from evorisk.scoring.costs import threshold
from evorisk.scoring.odds import risks_of


@dataclass(frozen=True)
class Charges:
    """The charges of one search.

    Attributes
    ----------
    unit : what prices are scaled by, for targets that are less noisy than outcomes.
    surcharge : for each input in a term.
    exchange : the deviance that is worth one false alarm per patient.
    rent : for each term, while there are too many.
    """

    rules: Rules
    unit: float
    surcharge: float
    exchange: float
    rent: float = 0.0

    def each(self, terms: Sequence[Program]) -> Floats:
        prices = [price(term, self.surcharge) for term in terms]
        return np.asarray(self.unit * (np.array(prices) + self.rent))

    def total(self, draft: Draft) -> float:
        toll = self.exchange * self.rules.toll(draft.terms)
        return draft.fit.loss + float(self.each(draft.terms).sum()) + toll

    def worth(self, draft: Draft) -> Floats:
        """Return about what would be lost without each term: infinity if the rules need it."""
        return draft.wald - self.each(draft.terms) + self.tolls([()], draft.terms)[0, 1:]

    def tolls(self, programs: Sequence[Program], terms: Sequence[Program]) -> Floats:
        """Return the change in tolls if each program is added (column 0) or replaces a term."""
        rests = [terms, *([*terms[:j], *terms[j + 1 :]] for j in range(len(terms)))]
        return self.exchange * (self.rules.tolls(programs, rests) - self.rules.toll(terms))


def deviance_per_cost(scores: Floats, cost_ratio: float) -> float:
    """Return the deviance per patient that goes with one false alarm per patient.

    An error e in log odds adds mean(risk * (1 - risk)) * e**2 of deviance. It adds a cost of
    f * (1 - threshold) * e**2 / 2, where f is the density of the log odds at the threshold.
    """
    risks, width = risks_of(scores), max(0.3 * float(scores.std()), 0.1)
    density = np.exp(-(((scores + np.log(cost_ratio)) / width) ** 2) / 2).mean() / (2.5066 * width)
    return float(
        (risks * (1 - risks)).mean() / (max(density, 1e-4) * (1 - threshold(cost_ratio)) / 2)
    )
