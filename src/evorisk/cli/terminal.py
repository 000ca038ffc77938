"""Results go to standard output; progress and warnings go to standard error."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn
from rich.table import Table

# A table's text could otherwise move the cursor or retitle the window.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", style: str | None = None) -> None:
    _print(_console(), text, style)


def complain(text: str, style: str | None = None) -> None:
    _print(_console(stderr=True), text, style)


def tabulate(headings: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[int]) -> None:
    """Print a table, with the columns at the positions in `right` aligned to the right."""
    gap = len(headings) < 8  # Many columns fit a screen of 80 only without it.
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, padding=(0, gap), show_edge=False)
    for position, heading in enumerate(headings):
        table.add_column(heading, justify="right" if position in right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_inert, row))
    console = _console()
    console.width = console.width if console.is_terminal else 200  # In a file, names stay whole.
    console.print(table)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, float], None]]:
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
