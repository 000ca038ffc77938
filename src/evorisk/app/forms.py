"""Reads the parts that several forms have in common."""

from contextlib import suppress
from typing import Any

import msgspec
from flask import request
from werkzeug.exceptions import BadRequest

from evorisk.app.choices import READING, Choices, Decision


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


def reading() -> dict[str, Any]:
    header = {"yes": True, "no": False}.get(field("header"))
    return {name: field(name) for name in READING} | {"header": header}


def outcome() -> dict[str, Any]:
    """Read the outcome's column, what its values mean, and any follow-up."""
    values, meanings = request.form.getlist("value"), request.form.getlist("meaning")
    sides: dict[str, list[str]] = {"positive": [], "negative": [], "competing": []}
    for value, meaning in zip(values, meanings, strict=False):
        sides.get(meaning, []).append(value)
    if field("limit"):
        sides["positive"] = [field("comparison") + field("limit")]
    if not field("time"):
        return sides | {"target": field("target"), "time": "", "horizon": "", "time_unit": ""}
    if rival := field("competing"):
        sides["competing"].append(f"{rival}={field('competing_value')}")
    horizon = field("horizon") and f"{field('horizon')} {field('horizon_unit')}".strip()
    return sides | {n: field(n) for n in ("target", "time", "time_unit")} | {"horizon": horizon}
