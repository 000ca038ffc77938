"""Decimal marks and thousands separators, which belong to a file and not to a model."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from typing import cast

import numpy as np
import polars as pl

from evorisk.errors import InputError, Option
from evorisk.runtime.by_column import each_column
from evorisk.tables.spelling import BLANKS, find_key

_GAP = r" '’\x{a0}\x{202f}"
_EXACT = 2.0**53  # Floats hold every whole number below this.
CODE_LIST = r"[1-9]\d?(, ?[1-9]\d?)+"  # such as the answers to "tick all that apply"
_MOST_CODE = 30
_CELL = pl.col("cell")
# A flag or a unit is set aside while the number is respelled.
_PARTS = (
    r"^(?<before>[*!↑↓]+ ?|[HL] )?(?<cell>[^\p{L}]*?\d(?:[eE][-+]?\d+)?)"
    r"(?<after>(?: ?[\p{L}%‰°*!↑↓(\[×]| ?/\p{L}| 10[\^*]).{0,24})?$"
)


def _pattern(decimal: str, group: str) -> str:
    """Match a number, a limit or a range that is written with these marks."""
    number = rf"(\d+|[1-9]\d{{0,2}}([{group}{_GAP}]\d{{3}})+)([{decimal}]\d+)?([eE][-+]?\d+)?"
    return rf"^[-+−<>≤≥= ]*{number}( ?[-–~] ?{number})?$"


_FITS = {
    ".": _CELL.str.contains(_pattern(".", ",")),
    ",": _CELL.str.contains(_pattern(",", ".")),
}
_RESPELLED = {
    ".": _CELL.str.replace_all(f"[,{_GAP}]", ""),
    ",": _CELL.str.replace_all(f"[.{_GAP}]", "").str.replace_all(",", ".", literal=True),
}
_EITHER = _FITS["."] & _FITS[","] & _CELL.str.contains("[.,]")
_MARKS = rf",|\d[{_GAP}]\d|\..*\."
_IRREGULAR = (_FITS["."] | _FITS[","]) & _CELL.str.contains(_MARKS)


def decode_numbers(
    table: pl.DataFrame,
    decimal: str | None = None,
    text: Collection[str] = (),
    *,
    semicolons: bool = False,
) -> pl.DataFrame:
    """Respell numbers with a plain decimal point, and convert columns that hold nothing else.

    Columns named in `text` stay as they are. A cell such as `1,234` is read as its column's other
    cells suggest, or else as `decimal` or the table's other cells do. If none does, it stays text.
    """
    texts = [s for s in table if s.dtype == pl.String and not find_key(s.name, text)]
    typed = _converted(texts)
    result = table.with_columns(typed)
    words = [series for series in typed if series.dtype == pl.String]
    if decimal == "," or semicolons or _has_irregular_numbers(words):
        worded = {series.name for series in words}
        texts = [s for s in texts if s.name in worded or s.str.contains(".", literal=True).any()]
        distinct = each_column(_distinct, texts, table.height, pl.thread_pool_size())
        cells = {series.name: found for series, found in zip(texts, distinct, strict=True)}
        votes = {name: _votes(found) for name, found in cells.items()}
        lists = [name for name in cells if _is_code_list(cells[name], ".")]
        overall = _table_mark(table, [votes[n] for n in votes if n not in lists], semicolons)
        if overall is None:
            overall = _table_mark(table, votes.values(), semicolons)
        respelled = []
        for series in texts:
            if _is_code_list(cells[series.name], decimal or overall):
                continue
            mark = _majority(votes[series.name]) or decimal or overall
            if semicolons and not mark and len(unsure := cells[series.name].filter(_EITHER)):
                raise ambiguous_number(series.name, unsure["cell"].sort()[0])
            respelled.append(_respelled(series, cells[series.name], mark))
        result = result.with_columns(_converted(respelled))
    return result


def ambiguous_number(column: str, cell: str) -> InputError:
    return InputError(
        f'In column "{column}", "{cell}" may have a decimal mark or a thousands separator. '
        "Give the table's decimal mark: ",
        Option("decimal", "."),
        " or ",
        Option("decimal", ","),
        ".",
        column=column,
    )


def _has_irregular_numbers(words: list[pl.Series]) -> bool:
    """Look at all the columns at once, and first for the marks that any such number has."""
    if not words:
        return False
    cells = pl.concat(words, rechunk=False)
    marked = cells.filter(cells.str.contains(_MARKS))
    return not (marked.is_empty() or _distinct(marked).filter(_IRREGULAR).is_empty())


def _distinct(series: pl.Series) -> pl.DataFrame:
    originals = series.unique().drop_nulls()
    parts = originals.str.strip_chars().str.extract_groups(_PARTS).struct.unnest()
    return parts.with_columns(original=originals).fill_null("")


def _votes(cells: pl.DataFrame) -> Counter[str]:
    """Count the cells that only one decimal mark can explain."""
    point, comma = _FITS["."], _FITS[","]
    return Counter(
        {".": cells.filter(point & ~comma).height, ",": cells.filter(comma & ~point).height}
    )


def _is_code_list(cells: pl.DataFrame, mark: str | None) -> bool:
    """Say whether commas part small codes: `1,3` where decimals have points, or `1,3,4`."""
    texts = cells["original"].str.strip_chars()
    lists = texts.filter(texts.str.contains(r"^\d+[.,]"))
    if not len(lists) or not lists.str.contains(f"^{CODE_LIST}$").all():
        return False
    codes = [list(map(int, text.split(","))) for text in lists]
    bare = texts.cast(pl.Int64, strict=False).drop_nulls().to_list()
    are_codes = all(len(set(each)) == len(each) and max(each) <= _MOST_CODE for each in codes)
    is_plain = mark == "." or any(len(each) > 2 for each in codes)
    return are_codes and is_plain and sum(code > _MOST_CODE for code in bare) <= 2


def _majority(votes: Counter[str]) -> str | None:
    return None if votes["."] == votes[","] else max(votes, key=votes.__getitem__)


def _table_mark(table: pl.DataFrame, votes: Iterable[Counter[str]], semicolons: bool) -> str | None:
    """Return the mark that most columns show. One column of `1,3` may be a list of codes."""
    columns = Counter(mark for cells in votes if (mark := _majority(cells)))
    columns["."] += sum(series.dtype.is_float() for series in table)
    mark = _majority(columns)
    return None if mark == "," and columns[","] < 2 and not semicolons else mark


def _respelled(series: pl.Series, cells: pl.DataFrame, mark: str | None) -> pl.Series:
    either = pl.when(_EITHER).then(_RESPELLED[mark] if mark else _CELL)
    plain = either.when(_FITS["."]).then(_RESPELLED["."]).when(_FITS[","]).then(_RESPELLED[","])
    changes = cells.with_columns(plain=plain).filter(pl.col("plain") != _CELL)
    changes = changes.with_columns(plain=pl.concat_str("before", "plain", "after"))
    return series.replace(changes["original"], changes["plain"]) if changes.height else series


def _converted(texts: list[pl.Series]) -> list[pl.Series]:
    return [series if _starts_with_words(series) else _as_numbers(series) for series in texts]


def _starts_with_words(series: pl.Series) -> bool:
    """This spares a column of text the attempt to convert all of it."""
    cells = {cell.strip().lower() for cell in series.head(20).to_list() if cell}
    try:
        for cell in cells - BLANKS:
            float(cell)
    except ValueError:
        return True
    return False


def _floats(cells: pl.Series) -> pl.Series | None:
    """Convert `cells`, if all are plain numbers or blanks."""
    floats = cells.cast(pl.Float64, strict=False)
    if floats.null_count() == cells.null_count():
        return floats
    others = cells.filter(floats.is_null()).drop_nulls().unique().str.strip_chars()
    padded = others.cast(pl.Float64, strict=False).is_not_null()
    if not (padded | others.str.to_lowercase().is_in(BLANKS)).all():
        return None
    return cells.str.strip_chars().cast(pl.Float64, strict=False) if padded.any() else floats


def _as_numbers(original: pl.Series) -> pl.Series:
    """Return the column as numbers if that loses nothing, such as the zeros of `007`."""
    if (floats := _floats(original)) is None:
        return original
    numbers = narrowed(floats).alias(original.name)
    if numbers.dtype.is_float() and is_exact(numbers):
        return numbers
    if original.str.contains(r"^\s*0\d").any():
        return original
    if numbers.dtype.is_integer() or original.str.contains(r"[.eE]|(?i)inf").any():
        return numbers
    integers = original.str.strip_chars().cast(pl.Int64, strict=False)
    return integers if integers.null_count() == numbers.null_count() else original


def is_exact(floats: pl.Series) -> bool:
    """Say whether no number is so large that a float may have lost its last digits."""
    return all(abs(cast("float", end or 0)) < _EXACT for end in (floats.min(), floats.max()))


def narrowed(floats: pl.Series) -> pl.Series:
    """Make NaN blank, and make whole numbers integers."""
    if math.isnan(floats.sum()):
        floats = floats.fill_nan(None)
    for part in (floats.slice(0, 1_000), floats):
        values = part.to_numpy()  # A blank becomes NaN, which fails both tests.
        if ((np.floor(values) < values) | (np.abs(values) >= _EXACT)).any():
            return floats
    return floats.cast(pl.Int64)
