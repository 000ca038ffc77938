"""How the search for terms makes its next candidate."""

from collections.abc import Sequence
from random import Random

from evorisk.evolution.loop import Generation
from evorisk.expressions import variation
from evorisk.expressions.programs import Program
from evorisk.expressions.variation import Vocabulary
from evorisk.models.vocabulary import is_brief

_TOURNAMENT = 4
_FRESH, _OWN = 0.15, 0.6  # the shares grown anew, and bred from the formula's own terms
_CROSSOVER, _JOIN = 0.1, 0.5  # of those bred; the rest are mutated


def breed(
    parents: Generation[Program], terms: Sequence[Program], vocabulary: Vocabulary, rng: Random
) -> Program:
    """Return an admissible term, bred from the last generation and the formula's own `terms`."""

    def parent(own_share: float) -> Program:
        if terms and rng.random() < own_share:
            return rng.choice(terms)
        return parents.tournament(rng, _TOURNAMENT)

    while True:
        if rng.random() < _FRESH:
            draft = variation.grow(vocabulary, rng, rng.randrange(3))
        else:
            mother, draw = parent(_OWN / (1 - _FRESH)), rng.random()
            if draw < _CROSSOVER:
                draft = variation.crossover(mother, parent(0.5), rng)
            elif draw < _CROSSOVER + _JOIN:
                draft = variation.join(mother, parent(0.5), vocabulary, rng)
            else:
                draft = rng.choice(variation.MUTATIONS)(mother, vocabulary, rng)
        if is_brief(draft) and (child := variation.settle(draft, vocabulary, rng)):
            return child
