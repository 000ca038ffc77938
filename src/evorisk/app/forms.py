"""Reads the parts that several forms have in common."""

from contextlib import suppress
from typing import Any

import msgspec
import polars as pl
from flask import request
from werkzeug.exceptions import BadRequest

from evorisk.app.choices import READING, Choices, Decision
from evorisk.app.outcome_values import SIDES
from evorisk.workflows.previews import value_counts


def field(name: str) -> str:
    return request.form.get(name, "").strip()


def number(name: str) -> int | float | str:
    """What is no number stays text, for the specification to refuse in its own words."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(field(name))
    return field(name)


def decide(choices: Choices) -> None:
    """Apply the button that was pressed, if it holds a decision to make or to undo."""
    for name, apply in (("decide", choices.decide), ("undo", choices.undo)):
        if name in request.form:
            try:
                apply(msgspec.json.decode(request.form[name], type=Decision))
            except msgspec.DecodeError as error:
                raise BadRequest from error


def _sides(table: pl.DataFrame) -> dict[str, list[str]]:
    sides: dict[str, list[str]] = {side: [] for side in SIDES}
    target = field("target")
    if target not in table.columns or field("values_of") != target:  # They are another column's.
        return sides
    if field("limit"):
        return sides | {"positive": [field("comparison") + field("limit")]}
    marked = dict(zip(request.form.getlist("value"), request.form.getlist("meaning"), strict=False))
    for value in value_counts(table[target]):
        sides.get(marked.get(value) or field("rest"), []).append(value)
    return sides


def reading() -> dict[str, Any]:
    header = {"yes": True, "no": False}.get(field("header"))
    return {name: field(name) for name in READING} | {"header": header}


def outcome(table: pl.DataFrame) -> dict[str, Any]:
    """Read the outcome's column, what its values mean, and any follow-up."""
    sides = _sides(table)
    if not field("time"):
        return sides | {"target": field("target"), "time": "", "horizon": "", "time_unit": ""}
    if rival := field("competing"):
        sides["competing"].append(f"{rival}={field('competing_value')}")
    horizon = field("horizon") and f"{field('horizon')} {field('horizon_unit')}".strip()
    return sides | {n: field(n) for n in ("target", "time", "time_unit")} | {"horizon": horizon}
