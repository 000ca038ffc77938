"""What the text of one clinical cell means. Each reader takes folded text, or returns None."""

import math
import re
from collections.abc import Callable
from functools import lru_cache

from evorisk.columns.units import FLAG_UNITS

Reader = Callable[[str], tuple[float, ...] | None]

DASHES = frozenset({"-", "--", "---", "–", "—", "/"})
COUNTLESS = ("tntc", "loaded", "too numerous to count", "innumerable", "packed", "full field")

_NONE = ("no", "none", "absent", "normal", "not detected", "negativo", "negativ", "无")

# Each grade's value, and its spellings with the usual one first.
SCALES: dict[str, dict[float, tuple[str, ...]]] = {
    "dipstick": {
        0: ("-", "negative", "neg", "nil", "0", "–", "—", "阴性", *_NONE),
        0.5: ("±", "trace", "tr", "+-", "+/-", "-/+", "弱阳性", "traces"),
        1: ("+", "1+", "+1", "1"),
        2: ("++", "2+", "+2", "2"),
        3: ("+++", "3+", "+3", "3"),
        4: ("++++", "4+", "+4", "4"),
    },
    "amount": {
        0: ("none seen", "none", "not seen", "absent", "negative", "nil", "-", "no"),
        1: ("rare",),
        2: ("occasional",),
        3: ("few",),
        4: ("moderate",),
        5: ("plenty", "many", "numerous", "abundant"),
        6: COUNTLESS,
    },
}

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_SIGNED = rf"([-+]?{_NUMBER})"
RANGE = re.compile(rf"({_NUMBER}) ?(?:[-–~]|to) ?({_NUMBER})")

# Each way to write a number, and its value given the numbers in it. NaN is no value.
_SPELLINGS: list[tuple[re.Pattern[str], Callable[..., float]]] = [
    (re.compile(rf"(?:<=|>=|[≤≥=])? ?{_SIGNED}"), lambda x: x),
    (re.compile(rf"< ?{_SIGNED}"), lambda x: math.nextafter(x, -math.inf)),
    (re.compile(rf"> ?{_SIGNED}"), lambda x: math.nextafter(x, math.inf)),
    (RANGE, lambda low, high: (low + high) / 2 if low <= high else math.nan),
    (re.compile(r"([5-9]|\d{2,}) ?\+"), lambda x: x),
    (re.compile("|".join(COUNTLESS)), lambda: math.inf),
]

# A laboratory's flag may stand before or after any result, and says no more than the result does.
_MARKS = r"[*!↑↓▲▼⬆⬇]+"
_FLAG = rf"(?:hh?|ll?|high|low|hi|lo|偏?[高低]|{_MARKS})"
# After one digit these would be a stage, as in `3 A`, or a grade.
_SPACED_FLAG = r"(?:(?<=\.\d )|(?<=\d\d )|(?<=[a-z%] ))(?:n|aa?)|(?:(?<=\.\d )|(?<=\.\d\d ))[-+]"
_BRACKETED = rf"[(\[]{_FLAG}[)\]]|(?<=[\da-z%] )[(\[](?:[na+-]|[\d.]+ ?[-–~] ?[\d.]+)[)\]]"
FLAGS = re.compile(
    rf"^(?:{_MARKS}|[hl](?= ))|(?<=\d) {_FLAG}(?= \S+/)"
    rf"|(?:(?:(?<=[\d%+ ]){_FLAG}|{_MARKS}|{_SPACED_FLAG}|{_BRACKETED}) ?)+$",
    re.I,
)
_WITH_UNIT = re.compile(
    rf"(?P<number>[<>≤≥= ]*[-+]?{_NUMBER}(?: ?(?:[-–~]|to) ?{_NUMBER}|\+)?)(?![\d.])"
    r" ?(?P<open>\()?(?P<unit>(?:[x×*] ?10|(?<= )10|/(?!\d)|[%‰°]|[^\W\d]).{0,24})(?(open)\))",
    re.I,
)
_PRESSURE = re.compile(r"(\d{2,3}(?:\.\d+)?) ?/ ?(\d{1,3}(?:\.\d+)?)(?: ?mm ?hg)?")


def read_number(text: str) -> tuple[float] | None:
    """Read a bare number, a limit (as just beyond it) or a range (as its middle)."""
    for spelling, value_of in _SPELLINGS:
        if match := spelling.fullmatch(text):
            value = value_of(*map(float, match.groups()))
            return None if math.isnan(value) else (value,)
    return None


def read_result(text: str) -> tuple[float, str] | None:
    """Read a number that may have a flag and a unit, and return it with whatever follows it.

    Unlike the other readers it takes any letter case, so that the unit stays as it was typed. A
    lone H or L is returned as the unit, since only the rest of the column can tell.
    """
    bare = unflagged(text)
    if value := read_number(bare.casefold()):
        flag = text.removeprefix(bare).strip()
        return value[0], flag if flag.casefold() in FLAG_UNITS else ""
    match = _WITH_UNIT.fullmatch(bare)
    if match and (value := read_number(match["number"].casefold())):
        return value[0], match["unit"]
    return None


@lru_cache(2_048)  # Guessing a kind tries each reader on one sample of cells.
def unflagged(text: str) -> str:
    return FLAGS.sub("", text).strip()


def read_pressure(text: str) -> tuple[float, float] | None:
    match = _PRESSURE.fullmatch(unflagged(text))
    return (float(match[1]), float(match[2])) if match else None


def grade_reader(scale: str) -> Reader:
    grades = {text: (float(value),) for value, texts in SCALES[scale].items() for text in texts}
    return lambda text: grades.get(unflagged(text).strip("()"))


def grade_names(scale: str | None) -> dict[float, str]:
    """Return each grade's usual spelling. A column with no scale has none."""
    return {value: texts[0] for value, texts in SCALES[scale].items()} if scale else {}


def scale_order(scale: str) -> str:
    """Say what each grade counts as."""
    return ", ".join(f'"{name}" = {value}' for value, name in grade_names(scale).items())
