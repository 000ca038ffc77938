"""Remembers a method's results, without keeping its object alive."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast
from weakref import WeakMethod

Method = TypeVar("Method", bound=Callable[..., Any])


def cached(method: Method) -> Method:
    """An object that held `cache(self.method)` would refer to itself.

    It would then outlive its use, with all its arrays, until Python next looks for cycles.
    """
    reference: Callable[[], Any] = WeakMethod(method)
    return cast("Method", cache(lambda *arguments: reference()(*arguments)))
