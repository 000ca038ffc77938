"""The plots of repeated runs."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evorisk.experiments.sweep import Sweep
from evorisk.experiments.trials import Arm
from evorisk.models.summaries import History
from evorisk.reports.figures.canvas import (
    GUIDE,
    LOGISTIC,
    MODEL,
    SERIES,
    literal,
    panels,
    shortened,
)

_EVOLUTION = [("Generation", "Cost per person"), ("Generation", "Mean squared error")]
_STYLES = (*zip(SERIES, "os^D", strict=False),)
_MOST_COLUMNS = 15


def rates_figure(sweep: Sweep, arms: Sequence[Arm]) -> Figure:
    costs = sorted(sweep.design.costs)
    figure, both = panels([("Cost ratio", "Sensitivity"), ("Cost ratio", "Specificity")])
    for axes, name in zip(both, ("sensitivity", "specificity"), strict=True):
        for arm, (colour, marker) in zip(arms, _STYLES, strict=False):
            runs = np.array(
                [[getattr(t.test, name) for t in sweep.of(arm, cost)] for cost in costs]
            )
            low, high = np.quantile(runs, [0.025, 0.975], axis=1)
            axes.fill_between(costs, low, high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(costs, runs.mean(axis=1), color=colour, marker=marker, ms=4, label=arm.name)
        axes.set(ylim=(-0.02, 1.02), xticks=costs[:: len(costs) // 12 + 1])
    both[0].legend(frameon=False, loc="lower right", fontsize=9)
    return figure


def evolution_figure(sweep: Sweep, arms: Sequence[Arm]) -> Figure:
    figure, axes = panels(_EVOLUTION, rows=len(arms))
    for row, arm in enumerate(arms):
        histories = [t.history for t in sweep.of(arm, sweep.best_cost) if t.history]
        _draw_evolution(axes[2 * row : 2 * row + 2], histories)
        axes[2 * row].set_title(arm.name, loc="left", fontsize=10)
    return figure


def _draw_evolution(axes: Sequence[Axes], histories: Sequence[History]) -> None:
    """Draw the medians of `histories`: costs on the first axes, and errors on the second."""
    for side, name, label, colour, style in (
        (0, "median_cost", "The population's median", GUIDE, "--"),
        (0, "best_cost", "The fittest", MODEL, "-"),
        (1, "mse", "Training rows", MODEL, "-"),
        (1, "watched_mse", "Test rows", LOGISTIC, "--"),
    ):
        if all(curves := [getattr(history, name) for history in histories]):
            axes[side].plot(np.median(curves, axis=0), style, color=colour, label=label)
            axes[side].legend(frameon=False)


def importance_figure(sweep: Sweep, arms: Sequence[Arm]) -> Figure:
    runs = [[trial.importance for trial in sweep.of(arm, sweep.best_cost)] for arm in arms]
    everyone = [shares for own in runs for shares in own]
    names = dict.fromkeys(name for shares in everyone for name in shares)
    top = sorted(names, key=lambda name: -sum(s.get(name, 0) for s in everyone))[:_MOST_COLUMNS]
    figure, (axes,) = panels([("Share", "Column")])
    figure.set_size_inches(8.4, 1 + len(top) * (0.16 + 0.07 * len(arms)))
    for place, (arm, own, (colour, marker)) in enumerate(zip(arms, runs, _STYLES, strict=False)):
        shares = np.array([[run.get(name, 0) for name in top] for run in own])
        ys = np.arange(len(top)) + 0.7 * ((place + 0.5) / len(arms) - 0.5)
        axes.hlines(ys, *np.quantile(shares, [0.25, 0.75], axis=0), color=colour)
        axes.plot(shares.mean(axis=0), ys, marker, color=colour, ms=4, label=arm.name)
    axes.set_yticks(range(len(top)), map(shortened, top), **literal())
    axes.set(xlim=(0, None), ylim=(len(top) - 0.4, -0.6))
    axes.legend(frameon=False, loc="lower right", fontsize=9)
    return figure
