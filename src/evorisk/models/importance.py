"""A column's importance: its share of how far the score moves when a column has its usual value."""

from collections.abc import Container, Mapping

import numpy as np

from evorisk.arrays import Floats
from evorisk.columns.column import input_spans
from evorisk.models.sample import Sample, Scorer

_MOST_ROWS, _FEWEST_ROWS, _ALL_SHIFTS = 512, 16, 8_192


def shares(shifts: Mapping[str, Floats]) -> dict[str, float]:
    """Rank columns by the root mean square of the shifts that each one's usual value causes."""
    sizes = {name: float(np.sqrt((shift**2).mean())) for name, shift in shifts.items()}
    total = sum(sizes.values()) or 1.0
    ranked = sorted(sizes, key=sizes.__getitem__, reverse=True)
    return {name: round(sizes[name] / total, 4) for name in ranked}


def importance_of(scorer: Scorer, sample: Sample, used: Container[str]) -> dict[str, float]:
    """Measure any model, on evenly spaced rows: the more columns it uses, the fewer rows."""
    spans = [(column, span) for column, span in input_spans(sample.columns) if column.name in used]
    rows = np.clip(_ALL_SHIFTS // max(len(spans), 1), _FEWEST_ROWS, _MOST_ROWS)
    inputs = sample.inputs[:, :: len(sample.cases) // rows + 1]
    scores, together = scorer.scores(inputs), 2 * _MOST_ROWS // rows
    shifts: dict[str, Floats] = {}
    for batch in (spans[i : i + together] for i in range(0, len(spans), together)):
        changed = np.repeat(inputs[:, np.newaxis], len(batch), axis=1)
        for place, (column, span) in enumerate(batch):
            changed[span, place] = np.reshape(column.usual_inputs, (-1, 1))
        moved = scores - scorer.scores(changed.reshape(len(inputs), -1)).reshape(len(batch), -1)
        shifts |= {column.name: shift for (column, _), shift in zip(batch, moved, strict=True)}
    return shares(shifts)
