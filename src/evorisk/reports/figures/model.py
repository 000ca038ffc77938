"""Plots that explain a model."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evorisk.errors import InputError, choice
from evorisk.reports.figures.canvas import (
    GUIDE,
    LOGISTIC,
    MODEL,
    as_percent,
    listing,
    literal,
    shortened,
    single,
    thumbnail,
    whole_numbers,
)
from evorisk.reports.figures.performance import validated
from evorisk.reports.wording import BASELINES, METHOD_WORDS
from evorisk.validation.results import Results

_MOST_BARS = 15


def response(results: Results, name: str) -> Figure:
    """Plot the mean risk against one input, in its own units."""
    everyone = results.description.partial_dependence
    found = choice("name", name, {each.name: each for each in everyone})
    figure, axes = thumbnail(found.title, "Mean risk")
    if isinstance(found.values[0], str):
        names = [shortened(str(value), 16) for value in found.values]
        axes.plot(found.risks, "o", color=MODEL, markersize=5)
        axes.set_xticks(range(len(names)), names, **literal())
        axes.set_xlim(-0.5, len(names) - 0.5)
        if len(names) * (longest := max(map(len, names))) > 17:
            _stand_ticks_upright(figure, axes, 0.085 * longest)
    else:
        axes.plot(found.values, found.risks, color=MODEL)
    axes.axhline(results.model.threshold_, color=GUIDE, linewidth=1, linestyle=":")
    axes.set_ylim(0, min(1.1 * max(max(each.risks) for each in everyone), 1.02))
    as_percent(axes.yaxis, 5)
    return figure


def _stand_ticks_upright(figure: Figure, axes: Axes, inches: float) -> None:
    """Make a thumbnail taller below its axes, for tick labels of this length."""
    (width, height), box = figure.get_size_inches(), axes.get_position()
    figure.set_size_inches(width, taller := height + inches - 0.1)
    share = height / taller
    axes.set_position((box.x0, 1 - (1 - box.y0) * share, box.width, box.height * share))
    x, y = axes.xaxis.label.get_position()
    axes.xaxis.set_label_coords(x, y * share, transform=figure.transFigure)
    axes.tick_params(axis="x", labelrotation=90)


def importance(results: Results) -> Figure:
    """Plot the largest shares of the model's importance."""
    shares = dict(list(results.model.importance_.items())[:_MOST_BARS])
    labels = {column.name: column.label or column.name for column in results.model.columns_}
    figure, axes = listing([labels[name] for name in shares], "Share of importance", "Column")
    axes.barh(range(len(shares)), list(shares.values()), 0.7, color=MODEL)
    as_percent(axes.xaxis, 4)
    return figure


def accuracy_by_size(results: Results) -> Figure:
    """Plot the cross-validated AUC of the model when it is cut down."""
    noun = METHOD_WORDS[results.model.method].parts
    return _accuracy(results, validated(results).auc_by_size, f"Most {noun} kept")[0]


def accuracy_by_measurements(results: Results) -> Figure:
    """Plot the cross-validated AUC of a formula with fewer measurements, and with more."""
    if not (aucs := validated(results).auc_by_columns):
        raise InputError("This plot is for a formula, as `fit` validates it.")
    figure, axes = _accuracy(results, aucs, "Most measurements")
    axes.axvline(len(results.model.required_columns_), color=GUIDE, linestyle=":")
    return figure


def _accuracy(results: Results, by_count: dict[int, float], label: str) -> tuple[Figure, Axes]:
    figure, axes = single(label, "AUC")
    aucs = {count: auc for count, auc in by_count.items() if count}
    axes.plot(list(aucs), list(aucs.values()), "o-", color=MODEL, ms=4, label=results.model.title)
    for name, straight in list(validated(results).baselines.items())[:1]:
        axes.axhline(straight.metrics.auc, color=LOGISTIC, ls="--", label=BASELINES[name])
    axes.xaxis.set_major_locator(whole_numbers())
    axes.legend(frameon=False, fontsize=9)
    return figure, axes


def search(results: Results) -> Figure:
    """Plot the search's progress, on the fitted rows. For a stack it is the selection's."""
    if (curves := results.model.search_curves_) is None:
        raise InputError("This model came from no search.")
    figure, axes = single("Generation", curves.measure, fitted=curves.terms is not None)
    axes.plot(curves.best, color=MODEL, label="The fittest")
    if curves.population:
        label, values = curves.population
        axes.plot(values, "--", color=GUIDE, label=label)
        axes.legend(frameon=False)
    if curves.terms is not None:
        terms = axes.twinx()
        terms.plot(curves.terms, "--", color=GUIDE)
        terms.set(xlabel="Generation", ylabel="Terms (dashed)", ylim=(0, None))
        terms.yaxis.set_major_locator(whole_numbers())
        terms.spines["top"].set_visible(False)
    return figure
