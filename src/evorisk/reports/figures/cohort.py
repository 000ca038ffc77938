"""Plots of a cohort."""

from matplotlib.figure import Figure

from evorisk.cohorts.correlation import Correlations
from evorisk.errors import InputError
from evorisk.reports.disclosure import published
from evorisk.reports.figures.canvas import GUIDE, MODEL, listing, literal, shortened
from evorisk.validation.results import Results

_MOST_SHIFTS = 25
_MOST_NAMED_TWICE = 36


def correlations(results: Results) -> Figure:
    """Plot the correlations of the inputs and the outcome, as a heat map."""
    return correlation_figure(published(results).description.correlations)


def shifts(results: Results) -> Figure:
    """Plot the inputs that differ most between an evaluation's cohort and the fitted one."""
    if (transfer := published(results).transfer) is None:
        raise InputError("This plot needs the results of evaluate.")
    known = {s.name: s.difference for s in transfer.shifts if s.difference is not None}
    names = sorted(known, key=lambda name: -abs(known[name]))[:_MOST_SHIFTS]
    figure, axes = listing(names, "Shift, in standard deviations", "Input")
    axes.axvspan(-0.1, 0.1, color=GUIDE, alpha=0.15, linewidth=0)
    axes.barh(range(len(names)), [known[name] for name in names], 0.7, color=MODEL)
    reach = 1.1 * max([0.5, *map(abs, known.values())])
    axes.set_xlim(-reach, reach)
    return figure


def correlation_figure(correlations: Correlations) -> Figure:
    """If the columns are too narrow for names on a sheet of paper, they have the rows' numbers."""
    count = len(correlations.names)
    side = 3 + 0.125 * min(count, _MOST_NAMED_TWICE)
    figure = Figure(figsize=(side + 0.9, max(side, 0.8 + 0.13 * count)), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(correlations.matrix, cmap="RdBu_r", vmin=-1, vmax=1, interpolation="none")
    names = [shortened(name) for name in correlations.names]
    if count <= _MOST_NAMED_TWICE:
        axes.set_xticks(range(count), names, rotation=90, fontsize=8, **literal())
    else:
        names = [f"{name} ({number})" for number, name in enumerate(names, start=1)]
        numbers = [1, *range(5, count + 1, 5)]
        axes.set_xticks([number - 1 for number in numbers], map(str, numbers), fontsize=8)
        axes.set_aspect("auto")
    axes.set_yticks(range(count), names, fontsize=8, **literal())
    axes.set(xlabel="Input or outcome", ylabel="Input or outcome")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, shrink=0.5, label="Correlation").outline.set_visible(False)
    return figure
