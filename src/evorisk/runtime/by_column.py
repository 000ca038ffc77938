"""Works on a table's columns side by side, where they are long enough for that to pay."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from evorisk.runtime.waiting import ThreadPool

Item = TypeVar("Item")
Result = TypeVar("Result")

_LONG = 20_000  # rows


def each_column(
    work: Callable[[Item], Result], items: Iterable[Item], rows: int, threads: int
) -> list[Result]:
    with ThreadPool(threads if rows >= _LONG else 1) as pool:
        return pool.each(work, items)
