"""The report's plots, as Matplotlib figures."""

import io
import re

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evorisk.studies.validation import Summary

_MODEL, _LOGISTIC, _GUIDE = "#0b6e99", "#c2762b", "#7b858e"


def roc_figure(summary: Summary) -> Figure:
    figure, axes = _blank("False alarms among the healthy (1 − specificity)", "Sensitivity")
    axes.plot([0, 1], [0, 1], color=_GUIDE, linewidth=1.2, linestyle=":")
    for name, performance, colour, style in (
        ("Formula", summary.model, _MODEL, "-"),
        ("Logistic regression", summary.logistic, _LOGISTIC, "--"),
    ):
        label = f"{name}, AUC {performance.metrics.auc:.3f}"
        axes.plot(performance.roc.x, performance.roc.y, style, color=colour, label=label)
    point = summary.model.metrics
    axes.plot(1 - point.specificity, point.sensitivity, "o", color=_MODEL, label="At the threshold")
    axes.set(xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    axes.legend(loc="lower right", frameon=False)
    return figure


def calibration_figure(summary: Summary) -> Figure:
    figure, axes = _blank("Predicted risk", "Share who are cases")
    model, logistic = summary.model.calibration, summary.logistic.calibration
    top = 1.08 * max([0.01, *model.x, *model.y, *logistic.x, *logistic.y])
    axes.plot([0, 1], [0, 1], color=_GUIDE, linewidth=1.2, linestyle=":", label="Perfect")
    axes.plot(
        logistic.x, logistic.y, "s--", color=_LOGISTIC, markersize=4, label="Logistic regression"
    )
    axes.plot(model.x, model.y, "o-", color=_MODEL, markersize=5, label="Formula")
    axes.set(xlim=(-top / 100, min(top, 1.01)), ylim=(-top / 100, min(top, 1.01)))
    axes.legend(loc="upper left", frameon=False, reverse=True)
    return figure


def size_figure(summary: Summary) -> Figure:
    figure, axes = _blank("Most terms allowed", "AUC")
    aucs = summary.auc_by_size[1:]
    axes.plot(range(1, len(aucs) + 1), aucs, "o-", color=_MODEL, markersize=4, label="Formula")
    axes.axhline(
        summary.logistic.metrics.auc, color=_LOGISTIC, ls="--", label="Logistic regression"
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    axes.legend(loc="lower right", frameon=False)
    return figure


def to_svg(figure: Figure, name: str) -> str:
    """Return the figure as an element for a page, with ids that no other figure there has."""
    buffer = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": name}):
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = buffer.getvalue()
    return re.sub(r'(id="|href="#|url\(#)', rf"\1{name}-", svg[svg.index("<svg") :])


def _blank(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    figure = Figure(figsize=(4.4, 4.0), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes
