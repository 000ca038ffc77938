"""The files of SPSS, Stata and SAS."""

import io
import re
from collections.abc import Mapping
from typing import Any

import polars as pl

from evorisk.errors import InputError
from evorisk.tables import charsets, epochs, layout, limits
from evorisk.tables.answers import means_no_answer
from evorisk.tables.spelling import spelled, tidy

_READERS: dict[str, tuple[str, epochs.Formats]] = {
    ".dta": ("read_dta", epochs.STATA),
    ".sas7bdat": ("read_sas7bdat", epochs.SAS),
    ".sav": ("read_sav", epochs.SPSS),
    ".xpt": ("read_xport", epochs.SAS),
    ".zsav": ("read_sav", epochs.SPSS),
}
SUFFIXES = tuple(_READERS)
_UNICODE_STATA = re.compile(rb"<stata_dta><header><release>(?!117)")
_EVERY_BYTE = "iso8859-1"  # Gives each byte a character, so that the bytes can be had again.
_CODE = re.compile(r"-\d+|9+\d|66+|77+|88+")
_RARE = 0.05


def read_statistical(data: bytes, suffix: str, encoding: str | None) -> layout.Sheet:
    """Return the table, with its dates, with labels for its categories and missing codes blank."""
    is_silent = suffix == ".xpt" or (suffix == ".dta" and not _UNICODE_STATA.match(data))
    table, about = _read(data, suffix, encoding or (_EVERY_BYTE if is_silent else None))
    text = _all_text(table, about)
    if is_silent and encoding is None and not text.isascii():
        encoding = charsets.encoding_of(text.encode(_EVERY_BYTE, "ignore"))
        table, about = _read(data, suffix, encoding)
    columns = []
    for series in table:
        labels = about.variable_value_labels.get(series.name, {})
        shown_as = about.original_variable_types.get(series.name) or ""
        if series.dtype.is_numeric() and (unit := epochs.unit_of(shown_as, _READERS[suffix][1])):
            codes = [code for code in labels if not isinstance(code, str)]
            columns.append(unit(series.cast(pl.Float64).replace(codes, None)).alias(series.name))
        else:
            columns.append(_labelled(series, labels) if labels else series)
    return layout.Sheet(
        pl.DataFrame(columns),
        labels={
            name: tidy(label)
            for name, label in about.column_names_to_labels.items()
            if label and label.strip()
        },
        encoding=charsets.stated((encoding or about.file_encoding or "utf-8").lower(), text),
    )


def _read(data: bytes, suffix: str, encoding: str | None) -> tuple[pl.DataFrame, Any]:
    import pyreadstat

    read = getattr(pyreadstat, _READERS[suffix][0])
    name = encoding and encoding.removesuffix("-sig").replace("_", "-")  # as iconv spells it
    options = {"encoding": name, "disable_datetime_conversion": True}
    try:
        _, about = read(io.BytesIO(data), metadataonly=True, output_format="dict", **options)
        limits.check_shape(about.number_rows or 0, about.number_columns)
        table, about = read(io.BytesIO(data), output_format="polars", **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if re.search("encoding|character set", str(error)):
            raise UnicodeError(error) from error
        raise InputError(f"it cannot be read as a {suffix} file ({error}).") from error
    return table, about


def _all_text(table: pl.DataFrame, about: Any) -> str:
    """Return the file's names, labels and distinct words, a line each."""
    texts = [*table.columns, *about.column_labels]
    texts += [label for labels in about.variable_value_labels.values() for label in labels.values()]
    for series in table:
        if series.dtype == pl.String:
            texts += series.unique(maintain_order=True).to_list()
    return "\n".join(filter(None, texts))


def _labelled(series: pl.Series, labels: Mapping[Any, str]) -> pl.Series:
    """Give a category its words. A scale or a measurement with a few labels keeps its numbers."""
    values = series.unique().drop_nulls().to_list()
    labels = {code: label for code, label in labels.items() if label.strip()}
    unlabelled = [value for value in values if value not in labels]
    if not series.dtype.is_numeric() or not unlabelled or _is_category(series, labels, unlabelled):
        return _as_words(series, labels)
    labels = {value: labels[value] for value in values if value in labels}
    series = series.replace([code for code in labels if means_no_answer(labels[code])], None)
    # A code far from the measurements, such as 666 for "too high to read", is no measurement.
    low, high = min(unlabelled), max(unlabelled)
    reach = max(high - low, 3)
    is_positive = low >= 0 and any(value % 1 for value in unlabelled)
    least = 0 if is_positive else low - reach
    apart = {
        code: label
        for code, label in labels.items()
        if _CODE.fullmatch(spelled(code))
        and spelled(code) not in label
        and not least <= code <= high + reach
        and not means_no_answer(label)
    }
    return _as_words(series, apart) if apart else series


def _is_category(series: pl.Series, labels: Mapping[Any, str], unlabelled: list[float]) -> bool:
    """Say whether the codes without labels are strays, and not the middle of a scale."""
    answers = {
        code
        for code, label in labels.items()
        if not (isinstance(code, str) or means_no_answer(label) or _CODE.fullmatch(spelled(code)))
    }
    if len(answers) < max(2, len(unlabelled)) or any(value % 1 for value in unlabelled):
        return False
    adjacent = [code for code in answers if {code - 1, code + 1} & answers]
    if 2 * len(adjacent) > len(answers) and len(unlabelled) < len(answers):
        return True
    return series.is_in(unlabelled).sum() < _RARE * series.count()


def _as_words(series: pl.Series, labels: Mapping[Any, str]) -> pl.Series:
    words = [None if code is None else labels.get(code, spelled(code)) for code in series]
    return pl.Series(series.name, words, pl.String)
