"""The one place that sets Numba's options."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile `function` on first use, to run without the GIL."""
    compiled: Any = numba.njit(
        function,
        nogil=True,
        error_model="numpy",  # Division vectorises only without Python's check for zero.
        fastmath={"reassoc", "contract", "nsz"},  # The full set would assume away NaN.
    )
    with suppress(RuntimeError):  # No folder is writable, so each process compiles anew.
        compiled.enable_caching()
    return cast("Callable[Arguments, Result]", compiled)
