"""New and varied leaves, each weighted so that it moves the score by about one."""

from itertools import accumulate
from random import Random

import numpy as np

from evorisk.columns.column import all_inputs
from evorisk.columns.rounding import readable, significant
from evorisk.expressions import grammar, variation
from evorisk.expressions.programs import Program, evaluate, variable
from evorisk.learning.sample import Sample
from evorisk.learning.vocabulary import vocabulary_of
from evorisk.models.csgp.nodes import Leaf
from evorisk.runtime.caching import cached

_ROWS, _EXAMPLES = 512, 64  # of each class
_TERMS = 600  # tries at compound terms, to stand beside the plain inputs
_OWN_DIRECTION = 0.8  # the chance that a new leaf points the way that it does alone
_CONSTANTS = 0.1


class Leaves:
    """The leaves of one table. With `centred`, they and the trees they make lie about zero."""

    def __init__(
        self, sample: Sample, centred: bool, informative_blanks: bool, rng: Random
    ) -> None:
        sides = [np.flatnonzero(sample.target.cases == side).tolist() for side in (False, True)]
        self._inputs = sample.inputs.take(
            [r for s in sides for r in rng.choices(s, k=_ROWS)], axis=1
        )
        self._centred, self._moments = centred, cached(self._measured)
        self._vocabulary = vocabulary = vocabulary_of(
            all_inputs(sample.columns),
            sample.inputs,
            self._inputs[:, :: _ROWS // _EXAMPLES],
            informative_blanks,
        )
        plain = [variable(index) for index in dict.fromkeys(vocabulary.draws)]
        attempts = (variation.grow(vocabulary, rng, 1) for _ in range(_TERMS if plain else 0))
        grown = dict.fromkeys(
            filter(None, (grammar.settle(attempt, vocabulary, rng) for attempt in attempts))
        )
        self._terms = [*plain, *grown]
        # Plain inputs and compound terms each get half of the draws, and the telling ones more.
        chances = [np.array([abs(self._moments(t)[2]) + 0.1 for t in ts]) for ts in (plain, grown)]
        self._chances = list(accumulate(np.hstack([side / side.sum() for side in chances])))

    def new(self, rng: Random) -> Leaf:
        effect = 2 ** rng.uniform(-2, 1)
        if not self._terms or (self._centred and rng.random() < _CONSTANTS):
            return Leaf(significant(rng.choice((-effect, effect)), 2), ())
        term = rng.choices(self._terms, cum_weights=self._chances)[0]
        rising = (self._moments(term)[2] >= 0) == (rng.random() < _OWN_DIRECTION)
        return self._leaf(term, effect if rising else -effect)

    def varied(self, leaf: Leaf, rng: Random) -> Leaf:
        """Change the leaf's weight, or change its term and keep its effect."""
        effect = leaf.weight * self._moments(leaf.term)[1]
        if leaf.term and rng.random() < 0.5:
            offspring = rng.choice(variation.MUTATIONS)(leaf.term, self._vocabulary, rng)
            if term := grammar.settle(offspring, self._vocabulary, rng):
                turned = self._moments(term)[2] * self._moments(leaf.term)[2] < 0
                return self._leaf(term, -effect if turned else effect)
        return self._leaf(leaf.term, effect * 2 ** rng.gauss(0, 0.6))

    def _leaf(self, term: Program, effect: float) -> Leaf:
        mean, spread, _ = self._moments(term)
        centre = self._centred and term and not self._vocabulary.is_condition(term[-1])
        return Leaf(significant(effect / spread, 2), term, readable(mean, spread) if centre else 0)

    def _measured(self, term: Program) -> tuple[float, float, float]:
        """Return a term's mean and spread, and how many spreads higher it is among the cases."""
        if not term:
            return 1.0, 1.0, 0.0
        values = evaluate(term, self._inputs)
        well, ill = values.reshape(2, -1).mean(axis=1).tolist()
        mean = (well + ill) / 2
        spread = 0.5 if self._vocabulary.is_condition(term[-1]) else float(values.std())
        spread = spread if 1e-9 * abs(mean) < spread < np.inf else 1.0
        return mean, spread, (ill - well) / spread
