"""Plots of a formula's lines: each curve with its band, and the nomogram."""

from collections.abc import Iterator, Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from evorisk.errors import InputError, choice
from evorisk.reports.figures.canvas import GUIDE, MODEL, literal, shortened, thumbnail
from evorisk.reports.wording import typeset
from evorisk.validation.effects import Effect, Effects
from evorisk.validation.results import Results

Tick = tuple[float, str]  # a place along an axis, and its label

_RATIOS = (0.001, 0.01, 0.03, 0.1, 0.25, 0.5, 1, 2, 4, 10, 30, 100, 1000)
_RISKS = (0.1, 0.5, 0.9, 0.01, 0.3, 0.7, 0.99, 0.05, 0.2, 0.001, 0.4, 0.6, 0.8, 0.02, 0.95)
_LETTER = 1.3  # the width of a label's letter, in points of the nomogram
_WIDEST = 3.0  # in log odds, by which a band may reach past its curve


def _effects_in(results: Results) -> Effects:
    if results.effects is None:
        raise InputError("This plot is for a formula of curves. Fit one, with the default method.")
    return results.effects


def curve(results: Results, name: str) -> Figure:
    """Plot one curve of a formula as an odds ratio, with its 95% band and the spread of the data.

    `name` is the line's title in `results.effects`, or that of its column.
    """
    curves = [line for line in _effects_in(results).lines if line.is_curve]
    titles = {column.title: column.name for column in results.model.columns_}
    by_name = {titles.get(c.title, c.title): c for c in curves}
    line = next((c for c in curves if c.title == name), None) or choice("name", name, by_name)
    figure, axes = thumbnail(line.title, _effects_in(results).ratio)
    heights = np.array(line.scores) - line.reference
    axes.plot(line.values, heights, color=MODEL)
    low, high = min(heights.min(), -0.3), max(heights.max(), 0.3)
    if line.margins:
        below, above = heights - line.margins, heights + line.margins
        axes.fill_between(line.values, below, above, color=MODEL, alpha=0.18, linewidth=0)
        low, high = (
            max(min(low, below.min()), low - _WIDEST),
            min(max(high, above.max()), high + _WIDEST),
        )
    spaced = np.geomspace if line.is_skewed else np.linspace
    edges = spaced(float(line.values[0]), float(line.values[-1]), len(line.spread) + 1)
    floor = low - 0.22 * (high - low)
    tops = floor + 0.17 * (high - low) * np.array(line.spread)
    axes.stairs(tops, edges, baseline=floor, fill=True, color=GUIDE, alpha=0.45, linewidth=0)
    axes.axhline(0, color=GUIDE, linewidth=1, linestyle=":")
    axes.set_ylim(floor, high + 0.05 * (high - low))
    ratios = [
        r
        for r in (_RATIOS if high - low > 1.6 else (0.5, 0.7, 1, 1.4, 2))
        if low - 0.1 <= np.log(r) <= high + 0.05
    ]
    ratios = ratios if len(ratios) < 7 else [r for r in ratios if np.log10(r) % 1 == 0]
    axes.set_yticks(np.log(ratios), [f"{ratio:g}" for ratio in ratios])
    if line.is_skewed:
        axes.set_xscale("log")
        subs = (1,) if edges[-1] > 100 * edges[0] else (1, 3)
        axes.xaxis.set(
            major_locator=LogLocator(subs=subs, numticks=5 * len(subs)), minor_locator=NullLocator()
        )
        axes.xaxis.set_major_formatter("{x:g}")
    return figure


def nomogram(results: Results) -> Figure:
    """Draw a formula as scales of points, whose total gives the risk."""
    effects = _effects_in(results)
    spans = [max(line.scores) - min(line.scores) for line in effects.lines]
    unit = max(spans) / 100 or 1.0  # the log odds of a point
    rows = len(effects.lines) + 3.4
    figure = Figure(figsize=(7.8, 0.3 + 0.46 * rows))
    axes = figure.add_axes((0.29, 0.01, 0.68, 0.98), xlim=(-3, 103), ylim=(rows - 0.4, -0.7))
    axes.set_axis_off()
    _scale(axes, 0, "Points", [[(p, str(p)) for p in range(0, 101, 10)]], (0, 100))
    for row, (line, span) in enumerate(zip(effects.lines, spans, strict=True), start=1):
        if line.spread:
            _scale(axes, row, line.title, list(_branches(line, unit)), (0, span / unit))
        else:
            _levels(axes, row, line, unit)

    least = effects.intercept + sum(min(line.scores) for line in effects.lines)
    # Totals at which the risk is all but 0 or 1 would only crowd the rest.
    low, high = ((effects.link.scores(np.array([0.0005, 0.995])) - least) / unit).tolist()
    first, last = max(float(low), 0.0), min(float(high), sum(spans) / unit)
    first, last = (first, last) if first < last else (0, sum(spans) / unit or 1)

    def place(total: float) -> float:
        return float(100 * (total - first) / (last - first))

    totals = [
        t
        for t in MaxNLocator(10, steps=[1, 2, 2.5, 5, 10]).tick_values(first, last)
        if first <= t <= last
    ]
    _scale(axes, rows - 2, "Total points", [[(place(t), f"{t:g}") for t in totals]], (0, 100))
    cut = results.model.threshold_
    places = [
        place((float(effects.link.scores(np.array(r))) - least) / unit) for r in (cut, *_RISKS)
    ]
    risks = [(x, f"{100 * r:g}%") for x, r in zip(places[1:], _RISKS, strict=True) if 0 <= x <= 100]
    _scale(axes, rows - 1, "Risk", [risks], (0, 100))
    if places[0] < 100:
        axes.plot(
            [max(places[0], 0), 100],
            [rows - 1] * 2,
            color=MODEL,
            linewidth=4,
            solid_capstyle="butt",
        )
    return figure


def _branches(line: Effect, unit: float) -> Iterator[list[Tick]]:
    """Give the ticks of each side of a line. A curve that turns has its second half below."""
    points = (np.array(line.scores) - min(line.scores)) / unit
    values, slopes = np.array(line.values, float), np.sign(np.diff(points).round(9))
    moving = np.flatnonzero(slopes)
    for sign in dict.fromkeys(slopes[moving]):
        steps = moving[slopes[moving] == sign]
        low, high = values[steps[0]], values[steps[-1] + 1]
        ends = [
            (low, f"≤{low:.4g}" if steps[0] == moving[0] > 0 else f"{low:.4g}"),
            (high, f"≥{high:.4g}" if steps[-1] == moving[-1] < len(slopes) - 1 else f"{high:.4g}"),
        ]
        rounds = (MaxNLocator(n, steps=[1, 2, 5, 10]).tick_values(low, high) for n in (4, 8, 16))
        if line.is_skewed:
            rounds = (
                LogLocator(subs=(sub,), numticks=20).tick_values(low, high) for sub in (1, 3, 2, 5)
            )
        inner = [(x, f"{x:z.6g}") for ticks in rounds for x in ticks if low < x < high]
        yield [(float(np.interp(x, values, points)), typeset(text)) for x, text in ends + inner]


def _levels(axes: Axes, row: float, line: Effect, unit: float) -> None:
    """No level may be left out, so those that are too close to label are listed with points."""
    points = (np.array(line.scores) - min(line.scores)) / unit
    ticks = sorted(
        (float(p), shortened(str(v), 20)) for p, v in zip(points, line.values, strict=True)
    )
    is_listed = len(ticks) > 2 and len(_with_room(ticks)) < len(ticks)
    _scale(axes, row, line.title, [] if is_listed else [ticks], (0, points.max()))
    if is_listed:
        axes.vlines(points, row, row - 0.1, color="black", linewidth=0.8)
        listing = fill(";  ".join(f"{name}: {x:.0f}" for x, name in ticks), 88)
        axes.text(0, row - 0.13, listing, va="bottom", fontsize=7.5, **literal())


def _with_room(ticks: Sequence[Tick]) -> list[Tick]:
    """Keep each tick whose label is clear of the earlier ones."""
    kept: list[Tick] = []
    for x, text in ticks:
        if all(
            abs(x - other) > _LETTER * (len(text) + len(said)) / 2 + 1.8 for other, said in kept
        ):
            kept.append((x, text))
    return kept


def _scale(
    axes: Axes, row: float, title: str, sides: Sequence[Sequence[Tick]], ends: tuple[float, float]
) -> None:
    axes.plot(ends, [row, row], color="black", linewidth=0.8)
    name = fill(shortened(title, 66), 30)
    axes.text(-7, row, name, ha="right", va="center", fontsize=8, **literal())
    for ticks, way in zip(sides, (-1, 1), strict=False):
        kept = _with_room(ticks)
        if len(kept) == 1 < len(ticks):  # On a very short scale, the other end is named beside it.
            kept = []
            for (x, text), side in zip(sorted(ticks[:2]), ("right", "left"), strict=True):
                gap = 0.6 if side == "left" else -0.6
                axes.text(
                    x + gap,
                    row + 0.12 * way * (len(sides) - 1),
                    text,
                    ha=side,
                    va="center",
                    fontsize=7.5,
                    **literal(),
                )
        axes.vlines([x for x, _ in kept], row, row + 0.1 * way, color="black", linewidth=0.8)
        for x, text in kept:
            axes.text(
                x, row + 0.25 * way, text, ha="center", va="center", fontsize=7.5, **literal()
            )
