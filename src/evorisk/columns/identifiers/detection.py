"""Tells IDs, names and addresses from measurements.

No list of headers can be complete, so the cells are judged too: by their form, by how they are
spread (see `numbering`), and by whether rows that share one look like one person's (`agreement`).
"""

from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import cast

import numpy as np
import polars as pl

from evorisk.arrays import Flags, Floats
from evorisk.columns.column import Column, Kind
from evorisk.columns.identifiers import headers
from evorisk.columns.identifiers.agreement import ONE_PERSON, Agreement, Comparison
from evorisk.columns.identifiers.headers import says
from evorisk.columns.identifiers.numbering import Certainty, Numbering
from evorisk.columns.kinds import guess_kind, is_follow_up, sample, sample_numbers
from evorisk.columns.ordering import in_order, value_counts
from evorisk.columns.reading import read_cells
from evorisk.tables.spelling import BLANKS

_EMAIL = r"^\S+@\S+\.\S+$"
_CODE = r"^[^\s@]*\d[^\s@]*$"
# A key has no word in it, as a login has, unless it is hexadecimal.
_KEY = r"^(?:\p{L}{0,4}[-_/.]?\d[-_/.\d]*)+\p{L}{0,4}$|^[-0-9a-fA-F]{16,}$"
_PHONE = r"^(\+\d|\(?\d{3}\)?[- ]\d{3}[- ]\d{4}$|\d{3}-\d{2}-\d{4}$)"  # or a social security number
_NAME = r"^((\p{Lu}[\p{L}'.-]*,? ?){1,4}|\p{Han}{2,4})$"
_PADDED = r"^0\d{3,}$|^\d{16,}$"
_FEW_VALUES, _FEWEST_PATIENTS, _MANY_VALUES = 5, 8, 20
_MOST_VISITS = 50  # on average


@dataclass(frozen=True)
class Identifier:
    """A column that tells people or rows apart.

    Attributes
    ----------
    repeats : the share of its cells that an earlier row has too.
    links_visits : whether rows that share a cell look like one person's.
    is_code : whether it is a number or a code, and no name, address or other personal detail.
    """

    name: str
    certainty: Certainty
    repeats: float
    links_visits: bool
    is_code: bool


def find_identifiers(
    table: pl.DataFrame,
    cases: Flags | None = None,
    wanted: Container[str] = (),
    *,
    knows_patients: bool = False,
) -> list[Identifier]:
    """Judge each column that is not `wanted` as a predictor.

    Until something is known to tell the patients apart, any column that does so is suspect.
    """
    comparison = Comparison([*table, *([] if cases is None else [pl.Series(cases)])])
    candidates = [
        _Candidate(series, partial(comparison.agreement, own=place))
        for place, series in enumerate(table)
        if series.name not in wanted
    ]
    found = {c: c.as_identifier(certainty) for c in candidates if (certainty := c.certainty())}
    if not (knows_patients or any(each.links_visits for each in found.values())):
        suspects = (c for c in candidates if c not in found and c.tells_patients_apart())
        found |= {candidate: candidate.as_identifier("likely") for candidate in suspects}
    return [found[candidate] for candidate in candidates if candidate in found]


def patient_column(identifiers: Iterable[Identifier]) -> str | None:
    """Return the identifier by which rows most likely belong together."""

    def unlikeliness(found: Identifier) -> tuple[bool, ...]:
        is_patient = says(headers.PATIENT, found.name)
        # A slip can repeat a sample's number, and two people can share a name.
        repeats = found.repeats >= 0.01 and found.is_code
        links = found.links_visits or (is_patient and repeats)
        return not links, not is_patient, not repeats, not found.is_code

    own = [
        found
        for found in identifiers
        if found.links_visits or (found.certainty == "sure" and not _is_shared(found))
    ]
    return min(own, key=unlikeliness).name if own else None


def _is_shared(found: Identifier) -> bool:
    is_coarse = found.repeats > 1 - 1 / _MOST_VISITS and not says(headers.PATIENT, found.name)
    return is_coarse or says(headers.SHARED, found.name)


def key_columns(identifiers: Iterable[Identifier]) -> tuple[str, ...]:
    """Return the identifiers that may be carried into results, with the row's own first."""

    def unsuitability(found: Identifier) -> tuple[bool, ...]:
        return (
            says(headers.POSITION, found.name),
            found.repeats >= 0.01,
            not says(headers.PATIENT, found.name),
            not headers.names_a_key(found.name),
        )

    def is_own(found: Identifier) -> bool:
        return found.repeats < 0.1 or found.links_visits or says(headers.PATIENT, found.name)

    codes = [
        found
        for found in identifiers
        if found.certainty == "sure" and found.is_code and not headers.bars_a_key(found.name)
    ]
    codes = list(filter(is_own, codes))
    return tuple(found.name for found in sorted(codes, key=unsuitability))


class _Candidate:
    """One column, whose dearer evidence is gathered only if it is needed."""

    def __init__(self, series: pl.Series, compare: Callable[[pl.Series], Agreement]) -> None:
        self.series, self._compare = series, compare
        self.is_text = series.dtype in (pl.String, pl.Categorical)
        self.is_numeric = series.dtype.is_numeric()

    @cached_property
    def sample(self) -> pl.Series:
        """Some of the cells, of a column of text."""
        return sample(self.series).cast(pl.String).str.strip_chars()

    @cached_property
    def numbers(self) -> Floats:
        """Some of the cells, of a column of numbers."""
        return sample_numbers(self.series)

    @cached_property
    def cells(self) -> pl.Series:
        """The cells in the form in which they are compared, with null for a blank."""
        if not self.is_text:
            return self.series.fill_nan(None) if self.series.dtype.is_float() else self.series
        texts = self.series.cast(pl.String).str.strip_chars().str.to_lowercase()
        return texts.replace([*BLANKS, "-"], None)

    @cached_property
    def distinct(self) -> int:
        return self.cells.n_unique() - self.cells.has_nulls()

    @cached_property
    def numbering(self) -> Numbering | None:
        return _numbering(self.cells)

    @cached_property
    def agreement(self) -> Agreement:
        if self.distinct == self.cells.count():
            return Agreement([], 0, 1.0)
        return self._compare(self.cells)

    def certainty(self) -> Certainty | None:
        name = self.series.name
        if says(headers.NAME, name):
            return "sure"
        if not (self.is_text or (self.is_numeric and _are_whole(self.numbers))):
            return None
        cells = self.sample if self.is_text else pl.Series(self.numbers)
        if says(headers.PATIENT, name) or says(headers.IDENTIFIER, name):
            return "sure" if cells.n_unique() > min(_FEW_VALUES, len(cells) / 2) else None
        if self.is_text and self._share(_EMAIL) > 0.5:
            return "sure"
        if cells.n_unique() < _FEWEST_PATIENTS or self._is_named_a_measurement():
            return None
        return self._of_text() if self.is_text else self._of_numbers(self.numbering)

    def tells_patients_apart(self) -> bool:
        """Say whether numbers of any spread repeat beyond chance, and only within one person."""
        if not self.is_numeric:
            return False
        digits = next((d for d in (0, 2, 3, 4) if _are_whole(self.numbers * 10**d)), None)
        if digits is None or digits == 2 or self._is_named_a_measurement():
            return False
        numbering = _numbering(self.cells * 10.0**digits) if digits else self.numbering
        if numbering is None or not numbering.repeats_beyond_chance(is_whole=not digits):
            return False
        return self.agreement.columns_below(ONE_PERSON / 2) > 0

    def as_identifier(self, certainty: Certainty) -> Identifier:
        name, filled = self.series.name, self.series.count()
        if not (filled and (self.is_text or self.is_numeric)):
            return Identifier(name, certainty, 0.0, False, False)
        is_code = not self.is_text or self._share(_KEY) > 0.5 > self._share(_PHONE)
        if self.is_text and headers.names_a_key(name):
            is_code = self._share(f"{_CODE}|^[A-Z]{{1,8}}$") > 0.5
        return Identifier(
            name=name,
            certainty=certainty,
            repeats=1 - self.distinct / max(1, self.cells.count()),
            links_visits=self.agreement.columns_below(ONE_PERSON) > 0,
            is_code=is_code and not says(headers.NAME, name),
        )

    def _is_named_a_measurement(self) -> bool:
        if is_follow_up(self.series):
            return True
        return not self.is_text and (
            says(headers.MEASUREMENT, self.series.name) or guess_kind(self.series).kind == "date"
        )

    def _are_compound_codes(self, kind: Kind) -> bool:
        """Tell `02-001`, `157/21` and `T123456` from the ranges, pressures and words they mimic."""
        if kind == "pressure":
            high, low = read_cells(Column("", "pressure"), self.sample).values
            return bool(((high < 60) | (high > 300) | (low < 25) | (low > high)).mean() > 0.25)
        ends = self.sample.str.extract_groups(r"^(\d+)-(\d+)$").struct.unnest()
        low, high = ends.cast(pl.Float64).to_numpy().T
        is_odd = (low > high) | (high > 3 * low + 20) | (low >= 1_000)  # for a range
        is_serial = bool(is_odd.mean() > 0.5) or self._share(r"^\d+-0\d+$") > 0.2
        return kind == "number" and (is_serial or self._share(r"^\p{L}{1,3}-?\d{3,}$") > 0.02)

    def _share(self, pattern: str) -> float:
        return float(self.sample.str.contains(pattern).sum()) / max(1, len(self.sample))

    def _of_text(self) -> Certainty | None:
        kind = guess_kind(self.series).kind
        if self._are_compound_codes(kind):
            kind = "category"
        if kind == "number" and not self._share(_PADDED):
            numbers = self.cells.cast(pl.Int64, strict=False)
            return self._of_numbers(_numbering(numbers)) if self._share(r"^\d+$") > 0.9 else None
        if kind not in ("category", "number") or self.cells.count() > _MOST_VISITS * self.distinct:
            return None
        counts = self.sample.unique_counts()
        is_scattered = (
            len(counts) > _MANY_VALUES and (counts <= max(10, len(self.sample) / 20)).all()
        )
        if is_scattered and self._share(f"{_CODE}|{_NAME}") >= 0.9:
            return "sure"
        # A town agrees with its province, so one column is not enough to be sure.
        if agreeing := self.agreement.columns_below(ONE_PERSON):
            return "sure" if agreeing >= max(2, self.agreement.compared / 3) else "likely"
        # Where most cells are rare, the column is left out as free text.
        is_stored = 2 * counts.filter(counts >= _FEW_VALUES).sum() >= len(self.sample)
        is_sparse = self.cells.count() <= 10 * self.distinct
        return "likely" if is_scattered and is_stored and is_sparse else None

    def _of_numbers(self, numbering: Numbering | None) -> Certainty | None:
        if numbering is None or not (numbering.is_long or numbering.is_flat):
            return None
        if self.agreement.rows_per_value == 1:  # At most, duplicate rows share a value.
            return numbering.of_distinct()
        return numbering.of_repeated(self.agreement)


def _are_whole(numbers: Floats) -> bool:
    with np.errstate(invalid="ignore"):
        return bool(len(numbers) and np.abs(numbers - numbers.round()).max() < 1e-6)


def _numbering(numbers: pl.Series) -> Numbering | None:
    """Return None unless there are enough distinct numbers for patients to have one each."""
    if not numbers.count():
        return None
    least, most = cast("tuple[float, float]", (numbers.min(), numbers.max()))
    if not numbers.count() <= _MOST_VISITS * (most - least + 1) < np.inf:
        return None
    distinct, counts = value_counts(in_order(numbers.to_numpy()).round())
    is_enough = len(distinct) >= max(_FEWEST_PATIENTS, counts.sum() / _MOST_VISITS)
    return Numbering(distinct.astype(float), counts) if is_enough else None
