"""How the inputs of a cohort move together, and with the outcome."""

from dataclasses import dataclass

import numpy as np

from evorisk.columns.column import Column, Input, all_inputs
from evorisk.models.sample import Sample

_MOST = 64
_SAMPLE = 100_000


@dataclass(frozen=True)
class Correlations:
    """Pearson's, to two decimals, with blanks filled. The outcome comes last.

    Attributes
    ----------
    left_out : how many inputs are not shown, for being the least related to the outcome.
    """

    names: list[str]
    matrix: list[list[float]]
    left_out: int


def correlations(sample: Sample, outcome: str) -> Correlations:
    """Cover the measurements, and each level but a category's commonest."""
    by_name = {column.name: column for column in sample.columns}
    entries = all_inputs(sample.columns)
    step = len(sample.cases) // _SAMPLE + 1
    series = np.vstack([sample.inputs[:, ::step], sample.cases[::step]])
    series -= series.mean(axis=1, keepdims=True)
    series /= np.maximum(np.linalg.norm(series, axis=1, keepdims=True), 1e-300)
    telling = [i for i, entry in enumerate(entries) if _is_shown(entry, by_name[entry.column])]
    strengths = np.abs(series @ series[-1])
    shown = sorted(sorted(telling, key=lambda i: -strengths[i])[:_MOST])
    series = series[[*shown, -1]]
    return Correlations(
        names=[*(_name(entries[i]) for i in shown), outcome],
        matrix=np.round(series @ series.T, 2).tolist(),
        left_out=len(telling) - len(shown),
    )


def _is_shown(entry: Input, column: Column) -> bool:
    return bool(entry.quantity) or entry.level not in (None, column.fill_level)


def _name(entry: Input) -> str:
    return entry.quantity.name if entry.quantity else f"{entry.column} = {entry.level}"
