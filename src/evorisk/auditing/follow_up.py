"""Finds times, and events, from after the baseline."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats
from evorisk.auditing.findings import Finding
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.identifiers.headers import says
from evorisk.columns.reading import Reading, read_cells
from evorisk.errors import Option, listed
from evorisk.metrics.discrimination import auc
from evorisk.metrics.held_out import held_out
from evorisk.outcomes.follow_up import EVENT, FollowUp, onward
from evorisk.outcomes.target import Target
from evorisk.tables.spelling import folded

Readings = Mapping[Column, Reading]

_EVENT = re.compile(
    r"^(?!.*\b(family|parent|father|mother|prior|prev\w*|history|hx)\b).*"
    r"(\b(death|died|dead|deceased|mortality|incident|censor\w*|relapse|recurrence)\b|死亡)|^event"
)
_SAMPLE, _MOST_NUMBERS, _MOST_LEVELS = 20_000, 300, 20
_GIVES_IT = 0.9  # a partial correlation
_NO_CHANCE = 1e-12
_SHORT, _SHORTER = 0.88, 0.78  # the AUCs with which an event's time is short, or below the others
_DEPENDS, _SURE = 0.05, 4.0  # a lead in rank, as a share of all rows and in standard errors


def unused_times(times: Sequence[str], outcome: str) -> Iterator[Finding]:
    """Without a horizon, a risk would be one for people followed for months and for decades."""
    if times:
        own = next((name for name in times if folded(outcome) in folded(name)), times[0])
        parts = (
            f"The table has follow-up time, in {listed(times, 12)}, so its people were watched for "
            "different spans. Pass ",
            Option("time", own),
            " and ",
            Option("horizon"),
            ", such as 5y. To ignore time, pass ",
            Option("drop", list(times)),
            ", or ",
            Option("keep"),
            " for a column that is a measurement.",
        )
        yield Finding.of("stop", "follow-up", tuple(times), parts)


def follow_up_findings(
    table: pl.DataFrame,
    columns: Sequence[Column],
    times: Collection[str],
    kept: Collection[str],
    follow_up: FollowUp,
) -> Iterator[Finding]:
    """Look at a sample of the rows, whose numbers and categories are read once."""
    every = slice(None, None, table.height // _SAMPLE + 1)
    some, follow_up = table[every], follow_up[every]
    plain = (c for c in columns if c.inputs and c.kind in ("number", "category"))
    readings = {column: read_cells(column, some[column.name]) for column in plain}
    growing, ever = _growing(readings, follow_up.times), follow_up.ends == EVENT
    spans = [read_cells(Column(name, "number"), some[name]).values[0] for name in times]
    yield from _later_columns(
        [
            column.name
            for column in columns
            if column.name not in kept
            and (
                column.reason == "follow-up time"
                or column.name in growing
                or (column.inputs and _is_event(some[column.name], spans, ever))
            )
        ]
    )
    yield from _dependent_censoring(readings, follow_up)


def _later_columns(later: list[str]) -> Iterator[Finding]:
    """Name the candidates that are other times or grow with time, and those that are events."""
    if later:
        parts = (
            f"No one knows a time or an event from after the baseline at the examination, and the "
            f"table seems to have such in {listed(later, 20)}. Pass ",
            Option("drop", later),
            ", or ",
            Option("keep"),
            " for one that is known by then.",
        )
        yield Finding.of("stop", "later events", tuple(later), parts)


def _dependent_censoring(readings: Readings, follow_up: FollowUp) -> Iterator[Finding]:
    """See if those lost before the horizon rank apart, in an input, from those still followed."""
    if (lost := follow_up.is_open.sum()) < max(FEWEST, 0.02 * len(follow_up.times)):
        return
    least, weights = max(_DEPENDS, _SURE / np.sqrt(12 * lost)), _lead_weights(follow_up)
    telling = [
        column.name
        for column, reading in readings.items()
        if any(abs(weights @ _rank_shares(values)) > least for values in _series(reading))
    ]
    if telling:
        message = (
            f"How long people were followed depends on {listed(telling)}, as when an assay drifts "
            "or a site opens late. Fitting allows for that, but the validation's weights take "
            "censoring to be alike for everyone, so its figures may be off."
        )
        yield Finding("warning", "censoring", tuple(telling), message)


def _series(reading: Reading) -> list[Floats]:
    """Return a measurement's values, or a mark for each level of a category."""
    levels = range(min(len(reading.words), _MOST_LEVELS))
    return list(reading.values) or [(reading.codes == code).astype(float) for code in levels]


def _rank_shares(values: Floats) -> Floats:
    ranks = pl.Series(values, nan_to_null=True).rank()
    return (ranks / (ranks.count() + 1)).fill_null(0.5).to_numpy()


def _lead_weights(follow_up: FollowUp) -> Floats:
    """Weigh the rows, so that a sum says how far the lost lie above those at risk with them.

    Each lost row counts once for itself, and is set against an equal share of each row at risk.
    """
    places, lost = np.unique(follow_up.times, return_inverse=True)[1], follow_up.is_open
    shares = np.bincount(places, lost) / onward(places, np.ones(len(places)))
    return np.asarray((lost - shares.cumsum()[places]) / lost.sum())


def _growing(readings: Readings, times: Floats) -> list[str]:
    """List the measurements that all but give the time, as a count of visits or a last age does."""
    numbers = [column for column in readings if column.kind == "number"][:_MOST_NUMBERS]
    if not numbers or len(times) < 2 * len(numbers) + 20:
        return []
    values = np.array([times, *(readings[column].values[0] for column in numbers)])
    values = np.ma.masked_invalid(values).anom(axis=1).filled(0)
    values /= np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1e-300)
    precision = np.linalg.inv(values @ values.T + 1e-6 * np.eye(len(values)))
    partial = -precision[0] / np.sqrt(precision[0, 0] * np.diag(precision))
    return [c.name for c, each in zip(numbers, partial[1:], strict=True) if each > _GIVES_IT]


def _is_event(series: pl.Series, spans: Sequence[Floats], ever: Flags) -> bool:
    if says(_EVENT, series.name):
        return True
    if series.n_unique() > 3:
        return False
    codes = read_cells(Column(series.name, "category"), series).codes
    levels = (codes == code for code in range(codes.max() + 1))
    return any(_only_cases_have(rows, ever) or _ends_follow_up(rows, spans) for rows in levels)


def _only_cases_have(rows: Flags, ever: Flags) -> bool:
    """Say whether only those who fell ill have a level, as with a treatment for the disease."""
    return bool(ever[rows].all() and ever.mean() ** rows.sum() < _NO_CHANCE)


def _ends_follow_up(rows: Flags, spans: Sequence[Floats]) -> bool:
    """An event's own time is short, or shorter than the same row's other times.

    What was there at the baseline has a time of 0, and so ends no follow-up.
    """
    longest = np.fmax.reduce(spans) if spans else 0
    return any(
        _auc(rows[span > 0], shortness[span > 0]) > least
        for span in spans
        if 2 * (span[rows] > 0).sum() > rows.sum()
        for shortness, least in ((-span, _SHORT), (longest - span, _SHORTER))
    )


def _auc(marked: Flags, values: Floats) -> float:
    marked, values = marked[np.isfinite(values)], values[np.isfinite(values)]
    if min(marked.sum(), (~marked).sum()) < 2 * FEWEST:
        return 0.5
    found = auc(held_out(Target.of(marked)), values)
    return found.value if found else 0.5
