"""Guesses a column's kind from its header and cells."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from evorisk.arrays import Floats
from evorisk.catalogue.units import is_known, unit_key
from evorisk.columns import cells, dates, units
from evorisk.columns.column import FEWEST, Column
from evorisk.columns.identifiers.headers import header_words
from evorisk.columns.reading import AMBIGUOUS, factorize, key
from evorisk.tables.numbers import CODE_LIST
from evorisk.tables.spelling import BLANKS, normalised

_SAMPLE = 2_000
_MOST_RANGES = 40
_FEW_ANSWERS = 8  # such as "1 day" and "2 weeks", which are categories
_DATE = re.compile(r"date\b|\b(dob|birthday|datum|fecha)\b|日期|生日")
_SPAN = r"(time|days?|weeks|months?|mos?|years?|yrs?|duration)"
_FOLLOW_UP = re.compile(
    r"follow ?up|survival"
    r"|\b(time|days|weeks|months|years) (to|until)\b(?! (fall|peak|retire|sleep))"
    rf"|\b(fu|os|pfs|dfs) ?{_SPAN}\b|\b{_SPAN} (followed|observed|at risk)\b"
    r"|person (years|time)|observation (period|time)|随访|追跡|추적|nachbeobachtung|seguimiento"
    r"|\bsuivi\b|срок наблюдения|^(fu|pfs|dfs|tte|p ?years|lenfol)$|\b(t2)?dm time$|^time (t2)?dm$"
    r"|^(days|months|time(?!s$|inbed)\w{0,6}|[a-z]{1,2}time|time (day|month|year)s?)$"
)


def guess_kind(series: pl.Series) -> Column:
    """Return a column with the kind that reads the most of its cells."""
    column = Column(series.name, "number")
    if series.dtype.is_numeric():
        dated = may_be_a_date(series) and _holds_dates(series.name, sample_counts(series))
        return replace(column, kind="date") if dated else column
    if series.count() and dates.as_days(sample(series)).dtype == pl.Date:
        return replace(column, kind="date")
    counts = sample_counts(series)
    results = Counter({text: n for text, n in counts.items() if text not in cells.DASHES})
    scale, share = best_scale(column, counts)
    if share >= 0.9 and any(not text.isdigit() for text in results):
        return scale
    if ranges_as_dates(results):
        return column
    if _holds_dates(series.name, results):
        return replace(column, kind="date")
    if _share(results, cells.read_pressure) >= 0.5:
        return replace(column, kind="pressure")
    has_lists = any(re.fullmatch(CODE_LIST, text) for text in results)
    if has_lists and not any("." in text for text in results):
        return replace(column, kind="category")
    found = cell_units(series)
    known = {"", *units.FLAG_UNITS, *map(unit_key, found)}

    def is_number(text: str) -> bool:
        if result := cells.read_result(text):
            return unit_key(result[1]) in known
        return bool(AMBIGUOUS.fullmatch(text))  # Reading it will ask for the decimal mark.

    numbers = list(filter(is_number, results))
    mostly = 2 * sum(results[text] for text in numbers) >= results.total()
    if mostly or len(numbers) >= max(10, 2 * (len(results) - len(numbers))):
        return column
    return replace(column, kind="category")


def cell_units(series: pl.Series) -> list[str]:
    """Return the units that follow a sample of the numbers, the commonest first.

    A word that is not known is a unit if it follows several numbers. Where many other words do
    too, the cells are codes, stages or addresses, and have no unit.
    """
    if series.dtype.is_numeric():
        return []
    spellings, numbers = Counter[str](), defaultdict(set)
    texts, codes = factorize(sample(series))
    for text, count in zip(texts, np.bincount(codes).tolist(), strict=False):
        if (result := cells.read_result(normalised(text))) and result[1]:
            spellings[result[1]] += count
            numbers[unit_key(result[1])].add(result[0])

    def is_unit(word: str) -> bool:
        is_learned = len(word) > 1 and word.isalpha() and len(numbers[unit_key(word)]) > 2
        return is_learned or is_known(word) or word.casefold() in units.FLAG_UNITS

    found = [word for word, _ in spellings.most_common() if is_unit(word)]
    if sum(spellings[word] for word in found) < 0.9 * spellings.total():
        return []
    found = units.distinct_units(found)
    return [] if len(found) > 1 and len(texts) <= _FEW_ANSWERS + 1 else found


def bare_numbers_differ(series: pl.Series, unit: str) -> bool:
    """Say whether the numbers without a unit seem to be in another than the rest, which have it."""
    results = [cells.read_result(normalised(text)) for text in sample(series).cast(pl.String)]
    marked, bare = [], []
    for value, own in filter(None, results):
        if unit_key(own) == unit_key(unit):
            marked.append(value)
        else:
            bare.append(value)
    if units.is_age(series.name) and len(bare) > len(marked):
        return unit_key(unit) != "year" and units.header_unit(series.name) is None
    if min(len(marked), len(bare)) < FEWEST:
        return False
    lower, upper = sorted([marked, bare], key=np.median)
    is_apart = np.quantile(lower, 0.75) < np.quantile(upper, 0.25)
    return bool(is_apart and 0 < 2 * np.median(lower) <= np.median(upper))


def ranges_as_dates(texts: Collection[str]) -> list[str]:
    """Return the dates among ranges such as `0-2`. A spreadsheet takes `2-4` for a day."""
    dated = [text for text in texts if dates.may_be_a_range(text)]
    ranges = (text for text in texts if text not in dated and cells.RANGE.fullmatch(text))
    return dated if 0 < len(dated) <= _MOST_RANGES and any(ranges) else []


def sample(series: pl.Series) -> pl.Series:
    """Return cells that are not null, from all parts of the column."""
    step = len(series) // _SAMPLE + 1
    spread = series.gather_every(step) if step > 1 else series
    spread = spread.drop_nulls() if spread.has_nulls() else spread
    if len(spread) >= min(_SAMPLE / 4, series.count()):
        return spread
    return series.drop_nulls().gather_every(series.count() // _SAMPLE + 1)


def sample_numbers(series: pl.Series) -> Floats:
    """Return the `sample` of a numeric column, by the quicker way unless it is sparse."""
    numbers: Floats = series.cast(pl.Float64).to_numpy()[:: len(series) // _SAMPLE + 1]
    if len(series) >= _SAMPLE and np.count_nonzero(~np.isnan(numbers)) < _SAMPLE / 4:
        numbers = sample(series).cast(pl.Float64).to_numpy()
    return numbers[~np.isnan(numbers)]


def sample_counts(series: pl.Series) -> Counter[str]:
    """Count a sample of the cells that are not blank."""
    texts, codes = factorize(dates.as_days(sample(series)))
    counts = Counter[str]()
    for text, count in zip(
        map(key, texts), np.bincount(codes, minlength=len(texts)).tolist(), strict=True
    ):
        if text not in BLANKS:
            counts[text] += count
    return counts


def best_scale(column: Column, counts: Counter[str]) -> tuple[Column, float]:
    """Return `column` as a grade, and the share of cells on its scale if they span two grades."""
    options = []
    for graded in (
        replace(column, kind="grade", scale="dipstick"),
        replace(column, kind="grade", scale="amount"),
    ):
        reader = cells.grade_reader(str(graded.scale))
        grades = {reader(text) for text in counts if not text.isdigit() or text == "0"} - {None}
        options.append((graded, _share(counts, reader) if len(grades) > 1 else 0.0))
    return max(options, key=lambda option: option[1])


def is_follow_up(series: pl.Series) -> bool:
    return bool(_FOLLOW_UP.search(header_words(series.name))) and series.n_unique() > 3


def may_be_a_date(series: pl.Series) -> bool:
    """A year has two digits at least, and bare numbers are dates only if the header says so."""
    if series.dtype == pl.String:
        return any(re.search(r"\d\d", text) for text in set(sample(series).to_list()))
    return not series.dtype.is_numeric() or _names_a_date(series.name)


def _names_a_date(name: str) -> bool:
    return bool(_DATE.search(header_words(name)))


def _holds_dates(name: str, counts: Counter[str]) -> bool:
    """Bare numbers, such as 20190403 or Excel's 43558, are dates only if the header says so."""
    named = _names_a_date(name)

    def reader(text: str) -> tuple[float] | None:
        bare = text.replace(".", "", 1).isdigit()
        return dates.read_date(text, None) if named or not bare else None

    return _share(counts, reader) >= 0.5


def _share(counts: Counter[str], reader: cells.Reader) -> float:
    read = sum(count for text, count in counts.items() if reader(text) is not None)
    return read / max(1, counts.total())
