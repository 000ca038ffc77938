"""How the search for terms makes its next candidate."""

from collections.abc import Sequence
from random import Random

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Input
from evorisk.evolution.loop import Generation
from evorisk.expressions import variation
from evorisk.expressions.programs import Program, inputs_of
from evorisk.expressions.variation import Vocabulary

MOST_SYMBOLS = 9
MOST_INPUTS = 3  # in one term; more gain next to nothing, and cannot be read
CARDS_PER_INPUT = 32  # in the deck from which inputs are drawn
_TOURNAMENT = 4
_FRESH, _OWN = 0.15, 0.6  # the shares grown anew, and bred from the formula's own terms
_CROSSOVER, _JOIN = 0.1, 0.5  # of those bred; the rest are mutated
_SAMPLE = 4_096


def vocabulary_of(entries: Sequence[Input], inputs: Floats) -> Vocabulary:
    """Describe the inputs. Conditions that move together, as a panel's blanks do, share a draw."""
    conditions = [i for i, entry in enumerate(entries) if entry.quantity is None]
    chances = np.array([float(entry.range[0] < entry.range[1]) for entry in entries])
    if len(conditions) > 1:
        with np.errstate(all="ignore"):
            alike = np.corrcoef(inputs[conditions, :: inputs.shape[1] // _SAMPLE + 1])
        chances[conditions] = 1 / np.maximum(1, np.nansum(alike**2, axis=1))
    deck = np.repeat(np.arange(len(entries)), np.ceil(CARDS_PER_INPUT * chances).astype(int))
    return Vocabulary([entry.range for entry in entries], frozenset(conditions), [], deck.tolist())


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
        fits = len(draft) <= MOST_SYMBOLS and len(inputs_of(draft)) <= MOST_INPUTS
        if fits and (child := variation.settle(draft, vocabulary, rng)):
            return child
