"""Turns the text of options into the values that the workflows take."""

import json
import os
from contextlib import suppress
from typing import Any

from evorisk.errors import InputError


def assignments(given: list[str] | None, option: str) -> dict[str, list[str]]:
    """Gather each column's values from repeats of `COL=VALUE`."""
    values: dict[str, list[str]] = {}
    for assignment in given or ():
        name, _, value = assignment.rpartition("=")
        if not name:
            raise InputError(f'{option} takes NAME=VALUE, and "{assignment}" has no name.')
        values.setdefault(name, []).append(value)
    return values


def validation(folds: int | None, holdout: float | None) -> dict[str, Any]:
    if folds is not None and holdout is not None:
        raise InputError("Give --folds or --holdout, not both.")
    return {"folds": 5 if folds is None else folds, "holdout": holdout}


def settings(given: list[str] | None) -> dict[str, list[Any]]:
    """Read repeats of `NAME=VALUE,VALUE`. What is no number, boolean or None stays text."""

    def value(text: str) -> Any:
        with suppress(ValueError):
            return json.loads(text.lower().replace("none", "null"))
        return text

    return {
        name.strip().replace("-", "_"): [
            value(t.strip()) for text in texts for t in text.split(",")
        ]
        for name, texts in assignments(given, "--set").items()
    }


def cost_ratio(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text.lower()


def thread_limit(threads: int | None) -> int | None:
    """Pass the limit on to polars, which sizes its pool once, as it is loaded."""
    if threads is not None and 0 < threads < (os.cpu_count() or 1):
        os.environ["POLARS_MAX_THREADS"] = str(threads)
    return threads
