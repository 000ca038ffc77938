"""What the report shows of each method, beyond the model's text."""

from collections.abc import Iterator
from typing import Any

from matplotlib.figure import Figure

from evorisk.expressions.drawing import Branch
from evorisk.models.base import RiskClassifier
from evorisk.models.evolved import EvolvedClassifier
from evorisk.models.scorecard.classifier import CSGAClassifier
from evorisk.models.selection.selection import Selection
from evorisk.models.tree.classifier import CSGPClassifier
from evorisk.reports.document import Block, Grid, Plot
from evorisk.reports.figures import GUIDE, MODEL, panels, shortened
from evorisk.reports.sweep_figures import EVOLUTION, draw_evolution

_LETTER, _LINE = 0.075, 0.3  # inches


def explanation(model: RiskClassifier[Any]) -> list[Block]:
    return list(_blocks(model))


def tree_plot(model: CSGPClassifier) -> Plot:
    root = model.model_.drawing(model.columns_)
    return Plot("The tree", "Values flow from the leaves on the right.", lambda: _tree_figure(root))


def _blocks(model: RiskClassifier[Any]) -> Iterator[Block]:
    if (selection := getattr(model, "selection_", None)) and selection.generations:
        caption = "The fitness of the subsets, of which higher is better, and the best one's size."
        yield Plot("Selection of columns", caption, lambda: _selection_figure(selection))
    if isinstance(model, CSGPClassifier):
        yield tree_plot(model)
    if isinstance(model, EvolvedClassifier):
        caption = "On the fitted rows: the cost as fitness counts it, and the fittest one's error."
        yield Plot("The search", caption, lambda: _search_figure(model))
    if isinstance(model, CSGAClassifier):
        rows = [
            (
                ("This card: " * chosen + (columns or "no test")),
                f"{items}",
                f"{price:.4g}",
                f"{cost:.3f}",
            )
            for price, cost, items, columns, chosen in model.tradeoff_.rows()
        ]
        yield Grid(
            "The price of the tests against the cost of errors",
            ("Columns", "Lines", "Price", "Cost"),
            rows,
        )
        yield (
            "These are the best cards that the search met at each price. Price and cost are in "
            "false alarms per person. The cost is on the fitted rows, so it flatters longer cards."
        )


def _selection_figure(selection: Selection) -> Figure:
    figure, (fitness, size) = panels([("Generation", "Fitness"), ("Generation", "Columns")])
    fitness.plot([g.best for g in selection.generations], color=MODEL, label="Best subset")
    fitness.plot([g.mean for g in selection.generations], "--", color=GUIDE, label="Mean")
    fitness.legend(frameon=False)
    size.plot([g.columns for g in selection.generations], color=MODEL)
    size.set_ylim(bottom=0)
    return figure


def _search_figure(model: EvolvedClassifier[Any]) -> Figure:
    figure, axes = panels(EVOLUTION)
    draw_evolution(axes, [model.record_])
    return figure


def _tree_figure(root: Branch) -> Figure:
    """Give each leaf a line, and put each fork level with the middle of its children."""
    figure, leaves, width = Figure(), 0, 8.0
    axes = figure.add_axes((0, 0, 1, 1))

    def draw(branch: Branch, x: float) -> float:
        nonlocal leaves, width
        label = shortened(branch.label, 90)
        end = x + _LETTER * len(label) + 0.1
        ys = [draw(child, end + 0.45) for child in branch.children]
        y = (ys[0] + ys[-1]) / 2 if ys else (leaves := leaves + 1)
        for child in ys:
            axes.plot(
                [end - 0.2, end + 0.2, end + 0.2, end + 0.4],
                [y, y, child, child],
                color=GUIDE,
                lw=1,
            )
        box = {"boxstyle": "round,pad=0.3", "fc": MODEL if ys else "#f3f6f8", "ec": "none"}
        colour = "white" if ys else "black"
        axes.text(x, y, label, va="center", fontsize=9, bbox=box, color=colour, parse_math=False)
        width = max(width, end)
        return y

    draw(root, 0.1)
    figure.set_size_inches(width, _LINE * (leaves + 0.4))
    axes.set(xlim=(0, width), ylim=(leaves + 0.7, 0.3))
    axes.set_axis_off()
    return figure
