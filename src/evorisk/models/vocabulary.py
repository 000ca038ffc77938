"""What the programs of a search may be made of, on one table."""

from collections.abc import Sequence

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import Input
from evorisk.expressions.programs import Program, inputs_of
from evorisk.expressions.variation import Vocabulary

CARDS_PER_INPUT = 32  # in the deck from which inputs are drawn
_MOST_SYMBOLS = 9
_MOST_INPUTS = 3  # more gain next to nothing, and cannot be read
_SAMPLE = 4_096


def vocabulary_of(entries: Sequence[Input], inputs: Floats, examples: Floats) -> Vocabulary:
    """Describe the inputs. Conditions that move together, as a panel's blanks do, share a draw."""
    conditions = [i for i, entry in enumerate(entries) if entry.quantity is None]
    chances = np.array([float(entry.range[0] < entry.range[1]) for entry in entries])
    if len(conditions) > 1:
        with np.errstate(all="ignore"):
            alike = np.corrcoef(inputs[conditions, :: inputs.shape[1] // _SAMPLE + 1])
        chances[conditions] = 1 / np.maximum(1, np.nansum(alike**2, axis=1))
    deck = np.repeat(np.arange(len(entries)), np.ceil(CARDS_PER_INPUT * chances).astype(int))
    ranges = [entry.range for entry in entries]
    return Vocabulary(ranges, frozenset(conditions), examples.T.tolist(), deck.tolist())


def is_brief(term: Program) -> bool:
    return len(term) <= _MOST_SYMBOLS and len(inputs_of(term)) <= _MOST_INPUTS
