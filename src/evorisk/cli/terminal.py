"""Results go to standard output; progress and warnings go to standard error."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import starmap, zip_longest

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

# A table's text could otherwise move the cursor or retitle the window.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", style: str | None = None) -> None:
    _print(_console(), text, style)


def complain(text: str, style: str | None = None) -> None:
    _print(_console(stderr=True), text, style)


def tabulate(headings: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int]) -> None:
    """Print a table, with the columns at the positions in `right` aligned to the right.

    rich's own table takes longer over a few thousand rows than an audit takes to find them.
    """
    console = _console()
    room = console.width if console.is_terminal else 200  # In a file, names stay whole.
    gap = "   " if len(headings) < 8 else " "  # Many columns fit a screen of 80 only so.
    body = [list(map(_inert, row)) for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(headings, *body, strict=True)]
    while sum(widths) + len(gap) * (len(widths) - 1) > room and max(widths) > 1:
        widths[widths.index(max(widths))] -= 1

    def folded(cell: str, width: int) -> list[str]:
        if cell_len(cell) <= width:
            return [cell]
        return [line.plain.rstrip() for line in Text(cell).wrap(console, width, overflow="fold")]

    def aligned(position: int, text: str) -> str:
        padding = " " * (widths[position] - cell_len(text))
        return padding + text if position in right else text + padding

    def lines(row: Sequence[str]) -> str:
        parts = zip_longest(*map(folded, row, widths), fillvalue="")
        return "\n".join(gap.join(starmap(aligned, enumerate(line))).rstrip() for line in parts)

    console.out(lines(headings), style="bold")
    rule = "-" if console.options.ascii_only else "─"
    ruled = rule * (sum(widths) + len(gap) * (len(widths) - 1))
    print(ruled, *map(lines, body), sep="\n", file=console.file)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = ("{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, stages = bar.add_task("Loading", total=1.001), set()

        def advance(stage: str, share: float) -> None:
            if not console.is_terminal and share and stage not in stages:
                stages.add(stage)
                complain(f"{stage}...")
            bar.update(task, description=stage, completed=share)

        yield advance


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        complain(self.format(record), "yellow")


@contextmanager
def showing_notices() -> Iterator[None]:
    """Print what the package logs, such as where it has moved a file."""
    log, handler = logging.getLogger("evorisk"), _Notices()
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def _print(console: Console, text: str, style: str | None) -> None:
    """Wrap at words on a screen, and not at all in a file."""
    console.print(_inert(text), style=style, soft_wrap=not console.is_terminal)


def _console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def _inert(text: str) -> str:
    return _CONTROLS.sub(" ", text)
