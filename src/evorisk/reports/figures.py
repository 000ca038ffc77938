"""The pages' plots, as Matplotlib figures."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evorisk.studies.correlation import Correlations
from evorisk.studies.validation import Summary

MODEL, LOGISTIC, GUIDE = "#0b6e99", "#c2762b", "#7b858e"


def roc_figure(summary: Summary, title: str) -> Figure:
    figure, axes = _square("False alarms among the healthy (1 − specificity)", "Sensitivity")
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=1.2, linestyle=":")
    for name, performance, colour, style in (
        (title, summary.model, MODEL, "-"),
        ("Logistic regression", summary.logistic, LOGISTIC, "--"),
    ):
        label = f"{name}, AUC {performance.metrics.auc:.3f}"
        axes.plot(performance.roc.x, performance.roc.y, style, color=colour, label=label)
    point = summary.model.metrics
    axes.plot(1 - point.specificity, point.sensitivity, "o", color=MODEL, label="At the threshold")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    axes.legend(loc="lower right", frameon=False)
    return figure


def calibration_figure(summary: Summary, title: str) -> Figure:
    figure, axes = _square("Predicted risk", "Share who are cases")
    model, logistic = summary.model.calibration, summary.logistic.calibration
    top = 1.08 * max([0.01, *model.x, *model.y, *logistic.x, *logistic.y])
    axes.plot([0, 1], [0, 1], color=GUIDE, linewidth=1.2, linestyle=":", label="Perfect")
    axes.plot(
        logistic.x, logistic.y, "s--", color=LOGISTIC, markersize=4, label="Logistic regression"
    )
    axes.plot(model.x, model.y, "o-", color=MODEL, markersize=5, label=title)
    axes.set(xlim=(-top / 100, min(top, 1.01)), ylim=(-top / 100, min(top, 1.01)))
    axes.legend(loc="upper left", frameon=False, reverse=True)
    return figure


def size_figure(summary: Summary) -> Figure:
    figure, axes = _square("Most terms allowed", "AUC")
    aucs = summary.auc_by_size[1:]
    axes.plot(range(1, len(aucs) + 1), aucs, "o-", color=MODEL, markersize=4, label="Formula")
    axes.axhline(summary.logistic.metrics.auc, color=LOGISTIC, ls="--", label="Logistic regression")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(loc="lower right", frameon=False)
    return figure


def correlation_figure(correlations: Correlations) -> Figure:
    count = len(correlations.names)
    side = 3.5 + 0.125 * count
    figure = Figure(figsize=(side + 0.7, side), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(correlations.matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
    names = [shortened(name) for name in correlations.names]
    axes.set_xticks(range(count), names, rotation=90, fontsize=8, parse_math=False)
    axes.set_yticks(range(count), names, fontsize=8, parse_math=False)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, shrink=0.5, label="Correlation").outline.set_visible(False)
    return figure


def shortened(name: str, most: int = 28) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= most else f"{name[: most - 11]}…{name[-10:]}"


def to_svg(figure: Figure, name: str) -> str:
    """Return the figure as an element for a page, with ids that no other figure there has."""
    buffer = io.StringIO()
    # The browser draws the text, so it has the letters that Matplotlib's own font lacks.
    settings: Any = {"svg.hashsalt": name, "svg.fonttype": "none"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = buffer.getvalue()

    def renamed(tag: re.Match[str]) -> str:
        return re.sub(r'(id="|href="#|url\(#)', rf"\1{name}-", tag[0])

    return re.sub("<[^>]*>", renamed, svg[svg.index("<svg") :])


def panels(labels: Sequence[tuple[str, str]], rows: int = 1) -> tuple[Figure, list[Axes]]:
    """Return a wide figure, with `rows` rows of axes that have these labels."""
    figure = Figure(figsize=(4.2 * len(labels), 3.1 * rows), layout="constrained")
    every = list(figure.subplots(rows, len(labels), squeeze=False).flat)
    for axes, (x_label, y_label) in zip(every, list(labels) * rows, strict=True):
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.spines[["top", "right"]].set_visible(False)
        if x_label == "Generation":
            axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return figure, every


def _square(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure, (axes,) = panels([(x_label, y_label)])
    figure.set_size_inches(4.4, 4.0)
    return figure, axes
