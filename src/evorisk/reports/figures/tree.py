"""A tree, drawn."""

from matplotlib.figure import Figure

from evorisk.errors import InputError
from evorisk.expressions.drawing import Branch
from evorisk.reports.figures.canvas import (
    GUIDE,
    MODEL,
    literal,
    shortened,
)
from evorisk.validation.results import Results

_LETTER, _LINE, _WIDEST = 0.075, 0.3, 9.6  # inches
_LONGEST = 85  # letters


def tree(results: Results) -> Figure:
    """Draw a CSGP model's tree."""
    if (root := results.model.tree_) is None:
        raise InputError('Only the method "csgp" has a tree.')
    return tree_figure(root)


def tree_figure(root: Branch) -> Figure:
    """Give each leaf a line, and put each fork level with the middle of its children.

    A tree that would be too wide for a sheet of paper is indented, with a line for each fork too.
    """
    figure, lines, indented = Figure(), 0, _width(root) > _WIDEST
    axes = figure.add_axes((0, 0, 1, 1))
    indent = min(0.3, (_WIDEST - 0.2 - _LETTER * _LONGEST) / _depth(root))

    def draw(branch: Branch, x: float) -> float:
        nonlocal lines
        y = (lines := lines + 1) if indented or not branch.children else 0.0
        start = x + (indent if indented else _length(branch) + 0.45)
        ys = [draw(child, start) for child in branch.children]
        y = y or (ys[0] + ys[-1]) / 2
        rail = start - (0.75 * indent if indented else 0.25)
        for child in ys:
            axes.plot([x, rail, rail, start], [y, y, child, child], color=GUIDE, lw=1)
        box = {"boxstyle": "round,pad=0.3", "fc": MODEL if ys else "#f3f6f8", "ec": "none"}
        colour, label = "white" if ys else "black", shortened(branch.label, _LONGEST)
        axes.text(x, y, label, va="center", fontsize=9, bbox=box, color=colour, **literal())
        return y

    draw(root, 0.1)
    width = min(max(_width(root), 8), _WIDEST) + 0.1
    figure.set_size_inches(width, _LINE * (lines + 0.4))
    axes.set(xlim=(0, width), ylim=(lines + 0.7, 0.3))
    axes.set_axis_off()
    return figure


def _length(branch: Branch) -> float:
    return _LETTER * min(len(branch.label), _LONGEST) + 0.1


def _width(branch: Branch) -> float:
    return _length(branch) + max((0.45 + _width(child) for child in branch.children), default=0)


def _depth(branch: Branch) -> int:
    return 1 + max(map(_depth, branch.children), default=0)
