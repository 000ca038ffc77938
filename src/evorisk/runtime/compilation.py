"""The one place that sets Numba's options."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

import numba
from numba.core.event import Event, Listener, register

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Announcer(Listener):
    """Says, once in a process, why the first search is slow."""

    spoken = False

    def on_start(self, event: Event) -> None:
        if not self.spoken and _edition() in event.data["dispatcher"].py_func.__qualname__:
            self.spoken = True
            logging.getLogger("evorisk").warning(
                "Compiling the parts that this install has not used yet..."
            )

    def on_end(self, event: Event) -> None:
        pass


@cache
def _edition() -> str:
    """Name this version of all the kernels.

    Numba's cache misses a change in another file, and fails on one to an argument's class.
    """
    sources = (path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*.py")))
    return (
        f"_{zlib.crc32(b''.join(s for s in sources if b'@kernel' in s or b'class Op(' in s)):08x}"
    )


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on first use, to run without the GIL."""
    return _compiled(function, inline=False)


def inlined_kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a float32 sum into the kernels that call it.

    Otherwise they call one build of it in the process that compiled them, and another once they
    come from the cache. The two add in different orders, and so would steer a search apart.
    """
    return _compiled(function, inline=True)


def _compiled(
    function: Callable[Arguments, Result], *, inline: bool
) -> Callable[Arguments, Result]:
    function.__qualname__ += _edition()  # The cache's files are named after it.
    compiled: Any = numba.njit(
        function,
        nogil=True,
        forceinline=inline,
        error_model="numpy",  # Division vectorises only without Python's check for zero.
        fastmath={"reassoc", "contract", "nsz"},  # The full set would assume away NaN.
    )
    with suppress(RuntimeError):  # No folder is writable, so each process compiles anew.
        compiled.enable_caching()
    return cast("Callable[Arguments, Result]", compiled)


register("numba:compile", _Announcer())
