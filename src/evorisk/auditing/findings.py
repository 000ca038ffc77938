"""One thing that an audit found."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from evorisk.errors import (
    MessagePart,
    Option,
    counted,
    in_python,
    on_command_line,
    options_in,
    worded,
)

Level = Literal["stop", "warning", "note"]


@dataclass(frozen=True)
class Finding:
    """A "stop" keeps `fit` from running, a "warning" casts doubt, and a "note" only informs.

    Attributes
    ----------
    topic : a fixed word for programs, such as "leak" or "duplicates".
    message : holds no patient's cell, so that it can go into a report. It is worded for Python.
    cells : the cells in question, which are shown only in the terminal.
    share : of the rows, for a finding that is about some cells and not the whole table.
    count : of those cells, where the message says that a column "has" so many.
    parts : the message as an `InputError` holds it, if it names an option.
    """

    level: Level
    topic: str
    columns: tuple[str, ...]
    message: str
    cells: str = ""
    share: float | None = None
    count: int = 0
    parts: tuple[MessagePart, ...] = field(default=(), repr=False, hash=False)

    @classmethod
    def of(
        cls, level: Level, topic: str, columns: tuple[str, ...], parts: Sequence[MessagePart]
    ) -> "Finding":
        """Return a finding whose message may name options."""
        return cls(level, topic, columns, worded(parts, in_python), parts=tuple(parts))

    @property
    def options(self) -> tuple[Option, ...]:
        return options_in(self.parts)

    def with_flags(self) -> "Finding":
        """Return the finding as the terminal, the pages and `results.json` word it."""
        if not self.parts:
            return self
        return replace(self, message=worded(self.parts, on_command_line), parts=())

    def uncounted(self) -> "Finding":
        """Return the finding without its count of cells, as plain text to publish."""
        cells = f" has {counted(self.count, 'cell')}"
        message = self.message.replace(cells, " has some cells")
        return replace(self, message=message, count=0, parts=())
