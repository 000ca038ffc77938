"""Dates in their usual spellings, as numbers of the form YYYYMMDD, and ages from them."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.errors import InputError, Option

_ISO = r"^[1-9][0-9]{3}-[0-9]{2}-[0-9]{2}$"
_TIME_OF_DAY = r"(?i)[ t_,]+\d{1,2}:\d{2}.*$"
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<m>{'|'.join(_MONTHS)})[a-z]*"
_DAY, _YEAR = r"(?P<d>\d{1,2})(?:st|nd|rd|th)?", r"(?P<y>\d{4}|\d{2})"
_EITHER_ORDER = re.compile(r"(\d{1,2})[-/. ]+(\d{1,2})[-/. ]+(\d{4}|\d{2})")
SPELLINGS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<y>(19|20)\d\d)[-/年](?P<m>\d{1,2})月?",
        r"(?P<y>\d{4})[-/.年 ]+(?P<m>\d{1,2})[-/.月 ]+(?P<d>\d{1,2})日?",
        r"(?P<y>(19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)",
        rf"(?:[a-z]+,? )?{_DAY}[-/. ]*{_MONTH}[-/., ]*{_YEAR}",
        rf"(?:[a-z]+,? )?{_MONTH}[-/. ]*{_DAY}[-/., ]+{_YEAR}",
    )
]
_NO_YEAR = re.compile(rf"\d{{1,2}}[-/. ]+({'|'.join(_MONTHS)})|{_MONTH}[-/. ]+\d\d?|\d+月\d+日")
_SERIAL = re.compile(r"\d{4,5}(\.\d+)?")
_EXCEL_EPOCH = date(1899, 12, 30)


def as_days(series: pl.Series) -> pl.Series:
    """Remove any times of day. If all that is left is like 2019-04-03, give it the date type."""
    if series.dtype == pl.Datetime:
        return series.dt.date()
    if series.dtype != pl.String:
        return series
    if series.str.contains(":", literal=True).any():
        series = series.str.replace(_TIME_OF_DAY, "")
    if not series.str.contains(_ISO).all():
        return series
    days = series.str.to_date("%Y-%m-%d", strict=False, cache=False)
    return days if days.null_count() == series.null_count() else series


def as_numbers(days: pl.Series) -> Floats:
    """Give a whole series of the date type as `read_date` would give each."""
    year, month, day = (
        p.cast(pl.Float64).to_numpy() for p in (days.dt.year(), days.dt.month(), days.dt.day())
    )
    return np.asarray(year * 1_0000 + month * 100 + day)


def read_date(text: str, day_first: bool | None) -> tuple[float] | None:
    """Read folded text. A two-digit year stays below 100 until `age` places it."""
    with suppress(ValueError):
        if match := _EITHER_ORDER.fullmatch(text):
            first, second, year = map(int, match.groups())
            if day_first is None:
                day_first = first > 12
            return _number(year, second, first) if day_first else _number(year, first, second)
        for spelling in SPELLINGS:
            if match := spelling.fullmatch(text):
                month = _MONTHS.index(match["m"]) + 1 if match["m"].isalpha() else int(match["m"])
                return _number(int(match["y"]), month, int(match.groupdict().get("d", 15)))
        if _SERIAL.fullmatch(text) and not 1900 <= float(text) <= 2100:
            day = _EXCEL_EPOCH + timedelta(days=float(text))
            return _number(day.year, day.month, day.day)
    return None


def may_be_a_range(text: str) -> bool:
    """Say whether folded text is a date as a spreadsheet shows it, or that date's serial number."""
    day = re.sub(_TIME_OF_DAY, "", text)
    if _SERIAL.fullmatch(day):
        return 36_526 <= float(day) < 55_000  # from the year 2000 to 2050
    return bool(_NO_YEAR.fullmatch(day) or read_date(day, None))


def day_order(series: pl.Series) -> bool | None:
    """Say whether the day comes first, as most of the dates with a part above 12 show."""
    texts = () if series.dtype == pl.Date else series.unique().cast(pl.String).drop_nulls()
    parts = [match.groups() for text in texts if (match := _EITHER_ORDER.fullmatch(text.strip()))]
    lead = sum((int(first) > 12) - (int(second) > 12) for first, second, _ in parts)
    return lead > 0 if lead else None


def require_order(name: str, texts: Iterable[str]) -> None:
    """Refuse dates of unknown order, if any of them can be read both ways."""
    for text in filter(_EITHER_ORDER.fullmatch, texts):
        both = {read_date(text, True), read_date(text, False)}
        if len(both) == 2 and None not in both:
            raise InputError(
                f'In column "{name}", {text} may have the day or the month first. Write the dates '
                "as 2019-04-03, or fit with ",
                Option("kinds", {name: "date-dmy"}),
                " or ",
                Option("kinds", {name: "date-mdy"}),
                ".",
                column=name,
            )


def with_century(dates: Floats) -> Floats:
    """Place two-digit years between 1950 and 2049."""
    return np.where(
        dates < 100_0000, dates + np.where(dates < 50_0000, 2000_0000, 1900_0000), dates
    )


def age(births: Floats, examinations: Floats) -> Floats:
    """Return completed years. A two-digit year of birth is the last such year before the visit."""
    years = np.floor((with_century(examinations) - with_century(births)) / 1_0000)
    return np.where(births < 100_0000, years % 100, years)


def _number(year: int, month: int, day: int) -> tuple[float]:
    date(year if year >= 100 else year + 2000, month, day)  # Raises if there is no such day.
    return (float(year * 1_0000 + month * 100 + day),)
