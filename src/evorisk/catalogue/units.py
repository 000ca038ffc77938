"""The spellings of units."""

import re
from functools import lru_cache

from evorisk.tables.spelling import folded

# Each unit, and its other spellings. A plural in "s" needs no entry.
_SPELLINGS = {
    "kg": ("kilo", "kilogram", "公斤", "千克", "кг"),
    "lb": ("pound",),
    "cm": ("厘米", "см", "centimeter", "centimetre"),
    "in": ("inch", "inches"),
    "year": ("y", "yr", "yo", "岁", "年", "歳", "세", "jahre", "an", "año", "лет"),
    "month": ("mo", "个月", "月"),
    "week": ("wk", "周"),
    "day": ("d", "天"),
    "hour": ("hr", "小时"),
    "min": ("minute", "分钟"),
    "s": ("sec", "second"),
    "/min": ("bpm", "beats/min", "breaths/min", "次/分"),
    "u/l": ("iu/l",),
    "miu/l": ("mu/l", "uiu/ml", "uu/ml"),
    "ug/l": ("ng/ml",),
    "ng/l": ("pg/ml",),
    "mg/l": ("ug/ml",),
    "°c": ("oc", "celsius"),
    "°f": ("fahrenheit",),
    "%": ("pct", "percent", "perc"),
    "m": ("meter", "metre", "米"),
    "mmhg": ("毫米汞柱", "ммрт.ст"),
    "mmol/l": ("ммоль/л",),
    "umol/l": ("мкмоль/л",),
    "g/week": ("g/wk",),
}
_USUAL = {other: unit for unit, others in _SPELLINGS.items() for other in others}
_SIMPLE = {*_SPELLINGS, "g", "mg", "ug", "ng", "pg", "oz", "斤", "mm", "ft", "fl", "ml", "cl"}
_SIMPLE |= {"dl", "kpa", "‰", "iu", "u", "mmol", "umol", "kcal", "ms"}
_RATIO = re.compile(r"([^\W\d]+|10\d{1,2})?(/([\d.]*[^\W\d]+[23]?))+")
_POWER = re.compile(r"^[x×*]?10[\^*e]?")
# Only their letter case tells these from millimetres and micrometres.
_MOLAR = {"mM": "mmol/l", "µM": "umol/l", "μM": "umol/l", "uM": "umol/l"}
_MICRO = re.compile(r"(?<![a-z])(?:[uµμ](?=mol|kat|[gilm])|mc(?=g))")
_MARKS = re.compile(r"[^\w%]")
_USUAL_LETTERS = {_MARKS.sub("", other): _MARKS.sub("", unit) for other, unit in _USUAL.items()}


def unit_key(unit: str) -> str:
    """Return the form in which two spellings of one unit are equal."""
    text = (
        folded(_MOLAR.get(unit, unit))
        .replace(" ", "")
        .rstrip(".")
        .replace("μ", "u")
        .replace("mcg", "ug")
        .replace("/mm3", "/ul")
    )
    text = _POWER.sub("10", text).replace("^", "")
    if text not in _SIMPLE and len(text) > 2:
        text = _USUAL.get(text, text.removesuffix("s"))
    return _USUAL.get(text, text)


def unit_spellings(unit: str) -> list[str]:
    """List a unit's spellings in lower case, for a program that cannot work out `unit_key`.

    >>> unit_spellings("umol/L")
    ['umol/l', 'µmol/l', 'μmol/l', 'мкмоль/л']
    """
    key = unit_key(unit)
    texts = {unit.lower(), folded(unit), key, *_SPELLINGS.get(key, ())}
    texts |= {_MICRO.sub(micro, text) for text in texts for micro in ("u", "µ", "μ", "mc")}
    return sorted(text for text in texts if unit_key(text) == key)


def is_known(unit: str) -> bool:
    """Say whether this is plainly a unit. Any other word must show that by a column's cells."""
    return unit_key(unit) in _SIMPLE or bool(_RATIO.fullmatch(unit_key(unit)))


@lru_cache(maxsize=4_096)
def unit_letters(unit: str) -> str:
    """Also leave out the punctuation, which a header such as `glucose_mg_dl` has lost."""
    letters = _MARKS.sub("", unit_key(unit)).replace("mm3", "ul")
    return _USUAL_LETTERS.get(letters, letters)
