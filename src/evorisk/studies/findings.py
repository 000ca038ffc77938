"""One thing that an audit found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    """A "stop" keeps `fit` from running, a "warning" casts doubt, and a "note" only informs.

    Attributes
    ----------
    topic : a fixed word for programs, such as "leak" or "duplicates".
    message : holds no patient's cell, so that it can go into a report.
    cells : the cells in question, which are shown only in the terminal.
    share : of the rows, for a finding that is about some cells and not the whole table.
    """

    level: Literal["stop", "warning", "note"]
    topic: str
    columns: tuple[str, ...]
    message: str
    cells: str = ""
    share: float | None = None
