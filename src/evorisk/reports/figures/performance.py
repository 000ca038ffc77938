"""Plots of how a model did on the rows that tested it."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator

from evorisk.errors import InputError, choice
from evorisk.metrics.calibration import Band
from evorisk.metrics.curves import net_benefit
from evorisk.reports.figures.canvas import (
    GUIDE,
    LOGISTIC,
    MODEL,
    SERIES,
    SPLINE,
    listing,
    literal,
    shortened,
    single,
)
from evorisk.reports.wording import BASELINES
from evorisk.validation.performance import Performance, Stratum, Summary
from evorisk.validation.results import Results

_GUIDE: Any = {"color": GUIDE, "linewidth": 1.2, "linestyle": ":"}
_LEGEND: Any = {"frameon": False, "fontsize": 9}


def roc(results: Results) -> Figure:
    """Plot sensitivity against false alarms, as a mean over the folds."""
    figure, axes = single("False alarms among non-cases", "Sensitivity", "xy")
    axes.plot([0, 1], [0, 1], **_GUIDE)
    for name, found, style in (*_models(results), *_scores(results)):
        axes.plot(found.roc.x, found.roc.y, label=f"{name} {found.metrics.auc:.3f}", **style)
    point = validated(results).model.metrics
    axes.plot(1 - point.specificity, point.sensitivity, "o", color=MODEL, label="At the threshold")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    _legend(axes, loc="lower right")
    return figure


def precision_recall(results: Results) -> Figure:
    """Plot the share of cases among the flagged against sensitivity."""
    figure, axes = single("Sensitivity (recall)", "Cases among the flagged (precision)", "xy")
    for name, found, style in _models(results):
        label = f"{name} {found.estimates['average_precision'].value:.3f}"
        axes.plot(found.precision_recall.x, found.precision_recall.y, label=label, **style)
    summary = validated(results)
    axes.axhline(summary.prevalence, label="Chance", **_GUIDE)
    if (point := summary.model.metrics).precision is not None:
        axes.plot(point.sensitivity, point.precision, "o", color=MODEL)
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    axes.legend(**_LEGEND)
    return figure


def calibration(results: Results) -> Figure:
    """Plot the smoothed share of cases against the risk, with its 95% interval."""
    model = validated(results).model
    curves = [(name, found.calibration, style) for name, found, style in _models(results)]
    if results.transfer and (local := results.transfer.recalibrated):
        curves.append(("Recalibrated", local.calibration, {"color": SPLINE, "linestyle": "--"}))
    figure, axes = _calibration(curves, [*model.bands.x, *model.bands.y])
    axes.plot(model.bands.x, model.bands.y, "o", color=MODEL, markersize=4)
    if band := model.calibration:
        axes.fill_between(band.x, band.low, band.high, color=MODEL, alpha=0.15, linewidth=0)
    return figure


def risks_by_outcome(results: Results) -> Figure:
    """Plot the densities of the risks of cases and of non-cases."""
    figure, axes = single("Risk", "Density", "x")
    sides = zip(validated(results).densities, ("Non-cases", "Cases"), (GUIDE, MODEL), strict=True)
    for curve, name, colour in sides:
        axes.fill_between(curve.x, curve.y, color=colour, alpha=0.3, linewidth=0, label=name)
        axes.plot(curve.x, curve.y, color=colour)
    axes.axvline(results.model.threshold_, label="Threshold", **_GUIDE | {"color": "black"})
    axes.set(xlim=(0, None), ylim=(0, None), yticks=[])
    axes.legend(**_LEGEND)
    return figure


def decision_curve(results: Results) -> Figure:
    """Plot net benefit at each threshold, beside that of flagging everyone and no one."""
    figure, axes = single("Threshold of risk", "Net benefit", "x")
    summary = validated(results)
    for name, found, style in (*_models(results), *_scores(results)):
        axes.plot(found.decisions.thresholds, found.decisions.net_benefit, label=name, **style)
    thresholds = np.array(summary.model.decisions.thresholds)
    everyone = net_benefit(1, 1, summary.prevalence, thresholds)
    axes.plot(thresholds, everyone, color=GUIDE, label="Treat all")
    axes.axhline(0, color="black", linewidth=1, label="Treat none")
    axes.axvline(results.model.threshold_, **_GUIDE)
    top = 1.1 + 0.25 * len(summary.against)  # Each score needs room in the key.
    axes.set(xlim=(0, thresholds[-1]), ylim=(-0.2 * summary.prevalence, top * summary.prevalence))
    _legend(axes)
    return figure


def cost_ratios(results: Results) -> Figure:
    """Plot sensitivity and specificity against the cost ratio that sets the threshold."""
    figure, axes = single(
        "False alarms that a missed case costs", "Sensitivity or specificity", "y"
    )
    found = validated(results).by_cost
    ratios = 1 / np.array(found.thresholds) - 1
    axes.plot(ratios, found.sensitivity, color=MODEL, label="Sensitivity")
    axes.plot(ratios, found.specificity, "--", color=SERIES[3], label="Specificity")
    axes.axvline(results.model.cost_ratio_, **_GUIDE)
    axes.set(xscale="log", ylim=(-0.01, 1.01), xlim=(ratios[0], ratios[-1]))
    axes.xaxis.set(major_locator=LogLocator(subs=(1, 3)), minor_locator=NullLocator())
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(**_LEGEND)
    return figure


def subgroup_auc(results: Results, column: str | None = None) -> Figure:
    """Plot the AUC in each subgroup of `column`, or else in each fold, site or year."""
    strata = _strata(results, column)
    names = [stratum.name for stratum in strata]
    figure, axes = listing(names, "AUC", column or results.split_by or "Fold")
    axes.axvline(validated(results).model.metrics.auc, **_GUIDE)
    for place, stratum in enumerate(strata):
        if auc := stratum.estimates.get("auc"):
            axes.plot([auc.low, auc.high], [place, place], color=MODEL)
            axes.plot(auc.value, place, "o", color=MODEL, markersize=5)
        else:
            at = axes.get_yaxis_transform()
            axes.text(0.03, place, "masked or not estimable", va="center", fontsize=9, transform=at)
    return figure


def subgroup_calibration(results: Results, column: str | None = None) -> Figure:
    """Plot calibration in the six largest subgroups of `column`, or else folds, sites or years."""
    strata = [stratum for stratum in _strata(results, column) if stratum.calibration]
    largest = sorted(strata, key=lambda stratum: -stratum.cases)[: len(SERIES)]
    shown = [stratum for stratum in strata if stratum in largest]
    styles = ({"color": c, "linestyle": ("-", "--", "-.")[i % 3]} for i, c in enumerate(SERIES))
    curves = [(s.name, s.calibration, style) for s, style in zip(shown, styles, strict=False)]
    return _calibration(curves, [])[0]


def validated(results: Results) -> Summary:
    if results.validation is None:
        raise InputError("This plot needs a validation. Fit again, without folds=0.")
    return results.validation


def _strata(results: Results, column: str | None) -> list[Stratum]:
    summary = validated(results)
    return summary.by_fold if column is None else choice("column", column, summary.subgroups)


def _models(results: Results) -> Iterator[tuple[str, Performance, dict[str, Any]]]:
    summary = validated(results)
    yield results.model.title, summary.model, {"color": MODEL, "linewidth": 2, "zorder": 3}
    for name, found in summary.baselines.items():
        colour, dashes = (SPLINE, "-.") if name.startswith("spline") else (LOGISTIC, "--")
        yield BASELINES[name], found, {"color": colour, "linestyle": dashes, "linewidth": 1.2}


def _scores(results: Results) -> Iterator[tuple[str, Performance, dict[str, Any]]]:
    scores = validated(results).against.items()
    for (name, score), colour in zip(scores, cycle(SERIES[3:])):
        label = shortened(score.title if len(score.title) <= 24 else name.upper(), 24)
        yield label, score.recalibrated, {"color": colour, "linewidth": 1.2}


def _legend(axes: Axes, *entries: Any, **options: Any) -> None:
    """A user may have named a score or a subgroup."""
    for text in axes.legend(*entries, **options, **_LEGEND).get_texts():
        text.set(**literal())


def _calibration(
    curves: list[tuple[str, Band | None, dict[str, Any]]], reach: list[float]
) -> tuple[Figure, Axes]:
    figure, axes = single("Predicted risk", "Share who are cases", "xy")
    drawn = [(name, band, style) for name, band, style in curves if band]
    lines = [axes.plot(band.x, band.y, **style)[0] for _, band, style in drawn]
    lines += axes.plot([0, 1], [0, 1], **_GUIDE)
    top = min(1.08 * max([0.01, *reach, *(max(*b.x, *b.y) for _, b, _ in drawn)]), 1.01)
    axes.set(xlim=(-top / 100, top), ylim=(-top / 100, top))
    names = [*(shortened(name) for name, _, _ in drawn), "Perfect"]
    _legend(axes, lines, names)
    return figure, axes
