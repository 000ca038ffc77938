"""What the text of one clinical cell means. Each reader takes folded text, or returns None."""

import math
import re
from collections.abc import Callable

Reader = Callable[[str], tuple[float, ...] | None]

DASHES = frozenset({"-", "--", "---", "–", "—", "/"})
COUNTLESS = ("tntc", "loaded", "too numerous to count", "innumerable", "packed", "full field")

# Each grade's value, and its spellings with the usual one first.
SCALES: dict[str, dict[float, tuple[str, ...]]] = {
    "dipstick": {
        0: ("-", "negative", "neg", "nil", "0", "–", "—", "阴性"),
        0.5: ("±", "trace", "tr", "+-", "+/-", "-/+", "弱阳性"),
        1: ("+", "1+", "+1", "1"),
        2: ("++", "2+", "+2", "2"),
        3: ("+++", "3+", "+3", "3"),
        4: ("++++", "4+", "+4", "4"),
    },
    "amount": {
        0: ("none seen", "none", "not seen", "absent", "negative", "nil", "-"),
        1: ("rare",),
        2: ("occasional",),
        3: ("few",),
        4: ("moderate",),
        5: ("plenty", "many", "numerous", "abundant"),
        6: COUNTLESS,
    },
}

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_RESULT = re.compile(rf"(<=|>=|[<>≤≥=])? ?([-+]?{_NUMBER}) ?%?")
_RANGE = re.compile(rf"({_NUMBER}) ?(?:[-–~]|to) ?({_NUMBER}) ?%?")
_AND_OVER = re.compile(r"([5-9]|\d{2,}) ?\+")
_PRESSURE = re.compile(r"(\d{2,3}(?:\.\d+)?) ?/ ?(\d{1,3}(?:\.\d+)?)(?: ?mm ?hg)?")


def read_number(text: str) -> tuple[float] | None:
    """Read a number, a percentage, a limit (as just beyond it) or a range (as its middle)."""
    if match := _RESULT.fullmatch(text):
        value = float(match[2])
        beyond = {"<": -math.inf, ">": math.inf}.get(match[1], value)
        return (math.nextafter(value, beyond),)
    if (match := _RANGE.fullmatch(text)) and float(match[1]) <= float(match[2]):
        return ((float(match[1]) + float(match[2])) / 2,)
    if match := _AND_OVER.fullmatch(text):
        return (float(match[1]),)
    return (math.inf,) if text in COUNTLESS else None


def read_pressure(text: str) -> tuple[float, float] | None:
    match = _PRESSURE.fullmatch(text)
    return (float(match[1]), float(match[2])) if match else None


def grade_reader(scale: str) -> Reader:
    grades = {text: (float(value),) for value, texts in SCALES[scale].items() for text in texts}
    return lambda text: grades.get(text.strip("()"))


def grade_names(scale: str | None) -> dict[float, str]:
    """Return each grade's usual spelling. A column with no scale has none."""
    return {value: texts[0] for value, texts in SCALES[scale].items()} if scale else {}


def scale_order(scale: str) -> str:
    """Say what each grade counts as."""
    return ", ".join(f'"{name}" = {value}' for value, name in grade_names(scale).items())
