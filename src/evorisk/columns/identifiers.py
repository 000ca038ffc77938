"""Tells IDs and names from measurements."""

import re

import numpy as np
import polars as pl

from evorisk.columns.kinds import guess_kind, header_words, sample, sample_counts

_OWNER = "patient|pat|pt|subject|subj|participant|person|case|record|study|sample|serial|rand|row"
_IDENTIFIER = re.compile(
    rf"\b(id|ids|identifier|seqn|mrn|ssn|uid|uuid|[ep]id|usubjid|unnamed|phone|telephone)\b"
    rf"|\b({_OWNER}|hospital|chart|card|visit|admission|nhs) ?(id|no|nr|num|number|code)\b"
    rf"|^({_OWNER}|no|nr|number|index)$|编号|序号|卡号|证号|病历号|住院号|体检号|电话"
)
_PERSON = re.compile(r"^((patient|first|last|full|given|family|sur) ?)?name$|姓名")
_CODE = re.compile(r"\S*\d\S*")
_FEW_LEVELS = 20


def holds_names(series: pl.Series) -> bool:
    return bool(_PERSON.search(header_words(series.name)))


def holds_identifiers(series: pl.Series) -> bool:
    """Say whether the header names an ID, or the cells could be nothing else."""
    if holds_names(series):
        return True
    present = sample(series)
    if present.dtype.is_numeric():
        numbers = present.cast(pl.Float64).drop_nans()
        if not len(numbers) or (numbers % 1 != 0).any():
            return False
    elif present.dtype not in (pl.String, pl.Categorical):
        return False
    if _IDENTIFIER.search(header_words(series.name)):
        return present.n_unique() > min(_FEW_LEVELS, len(present) / 2)
    if not present.dtype.is_numeric():
        return _are_codes(series)
    return numbers.is_unique().all() and _never_meet(
        series.cast(pl.Float64).drop_nulls().drop_nans()
    )


def _never_meet(numbers: pl.Series) -> bool:
    """Say whether whole numbers are all distinct, where measurements would often be equal."""
    if numbers.n_unique() < len(numbers):
        return False
    low, high = np.percentile(numbers.to_numpy(), [25, 75])
    pairs_by_chance = (len(numbers) / 2) ** 2 / (2 * (high - low + 1))
    return bool(pairs_by_chance > 10)


def _are_codes(texts: pl.Series) -> bool:
    """Say whether the cells are many different codes, such as `P-0417` or `00417`."""
    counts = sample_counts(texts)
    if len(counts) <= max(_FEW_LEVELS, counts.total() / 10) or not all(
        map(_CODE.fullmatch, counts)
    ):
        return False
    padded = sample(texts).cast(pl.String).str.contains(r"^0\d{3,}$|^\d{16,}$").any()
    kind = guess_kind(texts).kind
    return kind == "category" or (kind == "number" and padded)
