"""What all figures share: colours, axes, users' text, and the way into a page."""

import io
import re
import warnings
from collections.abc import Sequence
from functools import cache
from textwrap import wrap
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import MaxNLocator

MODEL, LOGISTIC, SPLINE, GUIDE = "#0b6e99", "#c2762b", "#3f8f5b", "#7b858e"
SERIES = (MODEL, LOGISTIC, SPLINE, "#8a5aa8", "#b23a48", "#1c252c")

_CHINESE_FONTS = (
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "Source Han Sans SC", "Microsoft YaHei", "SimHei"),
    *("PingFang SC", "Hiragino Sans GB", "Arial Unicode MS", "WenQuanYi Zen Hei"),
)
_THUMBNAIL_TEXT = 9.5  # points
_PAGE_FONTS = "DejaVu Sans, Verdana, sans-serif"


@cache
def literal() -> dict[str, Any]:
    """Return the properties of users' text: no mathematics, and any font that has Chinese."""
    installed = set(get_font_names())
    fallback = [font for font in _CHINESE_FONTS if font in installed][:1]
    return {"parse_math": False, "fontfamily": ["sans-serif", *fallback]}


def shortened(name: str, most: int = 28) -> str:
    name = "".join(letter if letter.isprintable() else " " for letter in name)
    return name if len(name) <= most else f"{name[: most - 11]}…{name[-10:]}"


def panels(labels: Sequence[tuple[str, str]], rows: int = 1) -> tuple[Figure, list[Axes]]:
    """Return a wide figure, with `rows` rows of axes that have these labels."""
    figure = Figure(figsize=(4.2 * len(labels), 3.1 * rows), layout="constrained")
    every = list(figure.subplots(rows, len(labels), squeeze=False).flat)
    for axes, (x_label, y_label) in zip(every, list(labels) * rows, strict=True):
        axes.set(xlabel=x_label, ylabel=y_label)
        axes.spines[["top", "right"]].set_visible(False)
        if x_label == "Generation":
            axes.xaxis.set_major_locator(whole_numbers())
    return figure, every


def single(
    x_label: str, y_label: str, percent: str = "", *, fitted: bool = False
) -> tuple[Figure, Axes]:
    """Return a figure for a gallery. `percent` names the axes, "x" and "y", that show shares.

    Margins that are `fitted` to the labels take as long again to draw.
    """
    figure, (axes,) = panels([(x_label, y_label)])
    figure.set_size_inches(4.4, 3.9)
    if not fitted:
        figure.set_layout_engine(None)
        axes.set_position((0.19, 0.125, 0.755, 0.85))
    for name in percent:
        as_percent(getattr(axes, f"{name}axis"))
    return figure, axes


def thumbnail(x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """Return a figure so small that four fit across a sheet of paper, and two across a phone."""
    figure, lines = Figure(figsize=(2.3, 2.05)), wrap(shortened(x_label, 50), 26)
    axes = figure.add_axes((0.29, 0.27, 0.65, 0.69))
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=_THUMBNAIL_TEXT, length=2.5, pad=2)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 2.5, 5, 10], min_n_ticks=2))
    label = "\n".join(lines if len(lines) < 3 else [lines[0], shortened(" ".join(lines[1:]), 26)])
    axes.set_xlabel(label, fontsize=_THUMBNAIL_TEXT, **literal())
    axes.xaxis.set_label_coords(
        0.52 if max(map(len, lines), default=0) > 20 else 0.615, 0.15, transform=figure.transFigure
    )
    axes.set_ylabel(y_label, fontsize=_THUMBNAIL_TEXT, labelpad=2)
    return figure, axes


def listing(names: Sequence[str], x_label: str, y_label: str) -> tuple[Figure, Axes]:
    """Return a figure with a line for each name, from the top down."""
    figure, axes = single(x_label, "", fitted=True)
    axes.set_ylabel(shortened(y_label, 18), **literal())
    figure.set_size_inches(4.4, max(0.8 + 0.21 * len(names), 1.7))
    axes.set_yticks(range(len(names)), map(shortened, names), fontsize=9, **literal())
    axes.set_ylim(max(len(names), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    return figure, axes


def as_percent(axis: Any, ticks: int = 6) -> None:
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:zg}%")


def whole_numbers() -> MaxNLocator:
    return MaxNLocator(integer=True, steps=[1, 2, 5, 10])


def to_svg(figure: Figure, name: str) -> str:
    """Return the figure as an element for a page, with ids that no other figure there has.

    `--across` and `--down` give its size in units of its smallest text, so that the page's style
    can keep that text readable.
    """
    buffer = io.StringIO()
    # The browser draws the text, so it has the letters that Matplotlib's own font lacks.
    settings: Any = {"svg.hashsalt": name, "svg.fonttype": "none"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type"))
        )
    svg = buffer.getvalue()

    def tidied(tag: re.Match[str]) -> str:
        plain = re.sub(r'font-family: [^;"]*;? ?', "", tag[0])
        return re.sub(r'(id="|href="#|url\(#)', rf"\1{name}-", plain)

    body = re.sub("<[^>]*>", tidied, svg[svg.index("<svg") + len("<svg") :])
    smallest = min(map(float, re.findall(r'<text style="font-size: ([\d.]+)px', body)), default=10)
    across, down = figure.get_size_inches() * 72 / smallest
    size = f"--across: {across:.1f}; --down: {down:.1f}"
    return f'<svg font-family="{_PAGE_FONTS}" style="{size}"{body}'
