"""Tells IDs and names from measurements, and the patient's ID from the others."""

import re

import numpy as np
import polars as pl

from evorisk.columns.kinds import guess_kind, header_words, sample

_PERSON = "patient|pat|pt|subject|subj|participant|person|client|member|rand|chart|nhs"
_THING = "case|record|study|sample|serial|row|hospital|card|visit|admission"
_NUMBER = "id|no|nr|num|number|code"
_PATIENT = re.compile(
    rf"\b({_PERSON}) ?({_NUMBER})\b|^({_PERSON})$|\b(seqn|mrn|ssn|[ep]id|usubjid)\b"
    r"|证号|病历号|患者.?号"
)
_IDENTIFIER = re.compile(
    rf"\b(ids?|identifier|uu?id|unnamed|(tele)?phone|({_THING}) ?({_NUMBER}))\b"
    rf"|^({_THING}|no|nr|number|index)$|编号|序号|卡号|住院号|体检号|电话"
)
_SHARED = re.compile(r"doctor|physician|nurse|site|clinic|cent(er|re)|ward|phone|医生|电话")
_NAME = re.compile(
    rf"^(({_PERSON}|first|last|full|given|family|sur|fore)( s)? ?)?name( of .*({_PERSON}))?$"
    r"|^(nom|nombre|nome)$|姓名"
)
_CODE_OR_NAME = r"^(\S*\d\S*|(\p{Lu}[\p{L}'.-]*,? ?){1,4}|\p{Han}{2,4})$"
_PADDED = r"^0\d{3,}$|^\d{16,}$"
_FEW_VALUES = 5
_MOST_VISITS = 25  # on average


def holds_identifiers(series: pl.Series) -> bool:
    """Say whether the header names an ID, or the cells could be nothing else."""
    words, cells = header_words(series.name), sample(series)
    if _NAME.search(words):
        return True
    if series.dtype.is_numeric():
        cells = cells.cast(pl.Float64).drop_nans()
        if not len(cells) or (cells % 1 != 0).any():
            return False
    elif series.dtype not in (pl.String, pl.Categorical):
        return False
    if _PATIENT.search(words) or _IDENTIFIER.search(words):
        return cells.n_unique() > min(_FEW_VALUES, len(cells) / 2)
    if series.dtype.is_numeric():
        return cells.is_unique().all() and _never_meet(series.cast(pl.Float64))
    return _are_codes_or_names(series.cast(pl.String), cells.cast(pl.String))


def patient_ids(table: pl.DataFrame) -> pl.Series | None:
    """Return the identifier that most likely names the patient."""

    def unlikeliness(series: pl.Series) -> tuple[bool, bool, bool]:
        words = header_words(series.name)
        name = bool(_NAME.search(words))
        # Two people can share a name, and a slip can repeat a sample's number.
        repeats = 1 - series.drop_nulls().n_unique() / max(1, series.count())
        return not _PATIENT.search(words), repeats < (0.2 if name else 0.01), name

    found = [s for s in table if not _SHARED.search(header_words(s.name)) and holds_identifiers(s)]
    return min(found, key=unlikeliness, default=None)


def _never_meet(numbers: pl.Series) -> bool:
    """Say whether whole numbers are all distinct, where measurements would often be equal."""
    numbers = numbers.drop_nulls().drop_nans()
    if numbers.n_unique() < len(numbers):
        return False
    low, high = np.percentile(numbers.to_numpy(), [25, 75])
    pairs_by_chance = (len(numbers) / 2) ** 2 / (2 * (high - low + 1))
    return bool(pairs_by_chance > 10)


def _are_codes_or_names(series: pl.Series, cells: pl.Series) -> bool:
    """Say whether there are many cells such as `P-0417` or `Ann Lee`, and none is common."""
    if cells.n_unique() <= 20 or (cells.unique_counts() > len(cells) / 20).any():
        return False
    if cells.str.strip_chars().str.contains(_CODE_OR_NAME).sum() < 0.9 * len(cells):
        return False
    kind = guess_kind(series).kind
    textual = kind == "category" or (kind == "number" and cells.str.contains(_PADDED).any())
    return textual and series.count() <= _MOST_VISITS * series.n_unique()
