"""Z-scores, for the learners that need inputs of one size."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evorisk.arrays import Flags, Floats, Integers
from evorisk.columns.rounding import significant

_CHUNK = 1_024  # rows, so that what is worked out from them stays in cache


@dataclass(frozen=True)
class Scaling:
    centres: Floats
    spreads: Floats

    @classmethod
    def of(cls, inputs: Floats) -> "Scaling":
        """Round both, since two exact means would give away the rows that only one of them has."""
        spreads = np.array([_spread(values) for values in inputs])
        centres = inputs.mean(axis=1)
        spreads[spreads <= 1e-9 * np.abs(centres)] = 1  # A constant varies only by rounding.
        return cls(np.round(centres / spreads, 2) * spreads, spreads)

    def __call__(self, inputs: Floats) -> Floats:
        """Return z-scores of shape (rows, inputs), for `inputs` of shape (inputs, rows)."""
        return (inputs.T - self.centres) / self.spreads

    def map(self, function: Callable[[Floats], Floats], inputs: Floats) -> Floats:
        """Apply `function` to the z-scores, a few rows at a time."""
        return np.concatenate([function(self(rows)) for rows in chunks(inputs)])


def chunks(inputs: Floats, size: int = _CHUNK) -> list[Floats]:
    """Cut `inputs` of shape (inputs, rows) into views of at most `size` rows."""
    return [inputs[:, first : first + size] for first in range(0, inputs.shape[1], size)]


def unit_series(series: Floats) -> Floats:
    """Centre each series and give it a length of 1, so that products are correlations."""
    centred = series - series.mean(axis=1, keepdims=True)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-300))


def most_telling(table: Floats, cases: Flags | Floats, count: int) -> Integers:
    """Return the inputs most related to the outcome, strongest first. `table` has z-scores."""
    return np.argsort(-np.abs((cases - cases.mean()) @ table), kind="stable")[:count]


def is_indicator(values: Floats) -> bool:
    return bool(((values == 0) | (values == 1)).all())


def _spread(values: Floats) -> float:
    """An indicator counts as half ones, or a rare level would dwarf every measurement."""
    return 0.5 if is_indicator(values) else significant(values.std(), 3)
