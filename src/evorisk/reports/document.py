"""A study told as a run of sentences, tables and plots, which the terminal and a page both show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from evorisk.studies.results import Study

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Grid:
    """A table of text. Every column but the first holds numbers."""

    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Plot:
    """A figure, which only a page shows, and so only a page draws."""

    title: str
    caption: str
    draw: Callable[[], "Figure"]


@dataclass(frozen=True)
class Listing:
    """Text whose lines and spaces matter."""

    title: str
    text: str


Block = str | Grid | Plot | Listing


@dataclass(frozen=True)
class Document:
    title: str
    study: Study
    seed: int
    blocks: Sequence[Block]
