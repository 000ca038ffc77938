"""Decides which rows are cases."""

import operator
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from evorisk.arrays import Flags
from evorisk.columns.column import Column
from evorisk.columns.hints import Hints
from evorisk.columns.inference import outline, with_cells_checked
from evorisk.columns.reading import Reading, key, read_cells
from evorisk.errors import InputError, NotFoundError, Option, listed, suggestion
from evorisk.outcomes.timing import Timing

YES = frozenset({"1", "true", "yes", "y", "positive", "pos", "+", "是", "阳性"})
NO = frozenset({"0", "false", "no", "n", "negative", "neg", "-", "否", "阴性"})
_HEALTHY = NO | {"healthy", "normal", "control", "well", "none", "alive", "benign", "正常"}
MOST_LABELS = 10  # With more values, a label that looks like a rule is taken for one.
_POSITIVE, _NEGATIVE = Option("positive"), Option("negative")
_RULE = re.compile(r"(>=|<=|[<>≤≥]) ?(-?\d+(?:[.,]\d+)?)")
_COMPARISONS = {
    ">": operator.gt,
    "<": operator.lt,
    ">=": operator.ge,
    "≥": operator.ge,
    "<=": operator.le,
    "≤": operator.le,
}


@dataclass(frozen=True)
class Outcome:
    """The column that holds the outcome, and the labels or the one rule that mean the disease."""

    column: str
    positive: tuple[str, ...]
    negative: tuple[str, ...]
    timing: Timing | None = None

    @property
    def title(self) -> str:
        """What follows "Risk of"."""
        return f"{self.column} within {self.timing.span}" if self.timing else self.column

    def __str__(self) -> str:
        within = f" within {self.timing.span}" if self.timing else ""
        if not self.negative:
            return f"{self.column} {self.positive[0]}{within}"
        if self.timing:
            rivals = self.timing.competing
            before = f", and before {listed(rivals)}" if rivals else ""
            return f"{self.column} is {listed(self.positive)}{within}{before}"
        return f"{self.column} is {listed(self.positive)}, against {listed(self.negative)}"


@dataclass(frozen=True)
class Labels:
    """Each row's outcome. Rows that are `blank` or `other` ("don't know") have none."""

    outcome: Outcome
    cases: Flags
    blank: Flags
    other: Flags

    @property
    def known(self) -> Flags:
        return ~(self.blank | self.other)

    @property
    def known_cases(self) -> Flags:
        """`cases`, on the rows that have an outcome."""
        return self.cases[self.known]


def plain_positives(labels: Iterable[str]) -> list[str]:
    """Return the labels that say yes, if all the others say no."""
    labels = list(labels)
    plain = all(key(label) in YES | NO for label in labels)
    return [label for label in labels if plain and key(label) in YES]


def evident_positive(labels: Sequence[str]) -> str | None:
    """Return the disease among two labels, if the other one plainly means healthy."""
    if sorted(map(key, labels)) == ["-1", "1"]:
        return next(label for label in labels if key(label) == "1")
    others = [label for label in labels if key(label) not in _HEALTHY]
    return others[0] if len(others) == 1 else None


def label_rows(
    series: pl.Series,
    positive: Sequence[str] = (),
    negative: Sequence[str] = (),
    hints: Hints | None = None,
) -> Labels:
    """Read the outcome column. `positive` holds labels, or one rule such as `>=7.5`."""
    name, hints = series.name, hints or Hints()
    missing_codes = tuple(hints.missing.get(name, ()))
    reading = read_cells(Column(name, "category", missing_codes=missing_codes), series)
    words = sorted(reading.words, key=key)
    rule = _RULE.fullmatch(key(positive[0])) if len(positive) == 1 else None
    if rule and (len(words) > MOST_LABELS or rule[0] not in map(key, words)):
        if negative:
            raise InputError(
                _NEGATIVE,
                " cannot be used with a rule in ",
                _POSITIVE,
                ". Leave it out.",
                column=name,
            )
        reading = _measured(series, hints)
        cases = _COMPARISONS[rule[1]](reading.values[0], float(rule[2].replace(",", ".")))
        outcome = Outcome(name, (f"{rule[1]} {rule[2]}",), ())
        labels = Labels(outcome, cases, reading.blank, reading.codes >= 0)
    else:
        outcome = _sides(name, words, positive, negative)
        cases, healthy = (
            np.isin(reading.codes, [reading.words.index(word) for word in side])
            for side in (outcome.positive, outcome.negative)
        )
        labels = Labels(outcome, cases, reading.blank, ~(cases | healthy | reading.blank))
    if not 0 < labels.cases.sum() < labels.known.sum():
        which = "every" if labels.cases.any() else "no"
        raise InputError(
            f"With {outcome}, {which} row is a case. Check ", _POSITIVE, ".", column=name
        )
    return labels


def _measured(series: pl.Series, hints: Hints) -> Reading:
    """Read it as any measurement is, so that neither a 999 nor another unit makes a case."""
    column = outline(series, replace(hints, kinds={series.name: "number"}), wanted=True)
    return with_cells_checked(column, series.to_frame(), {}, hints)[1]


def sides_in(series: pl.Series, fitted: Outcome) -> tuple[Sequence[str], Sequence[str]]:
    """Return a model's positive and negative labels, as far as another table has them.

    If it has other words for a plain yes and no, none is returned, since those need no naming.
    """
    present = set(map(key, read_cells(Column(series.name, "category"), series).words))
    sides = [[x for x in side if key(x) in present] for side in (fitted.positive, fitted.negative)]
    if all(sides):
        return sides[0], sides[1]
    plain = plain_positives([*fitted.positive, *fitted.negative]) == list(fitted.positive)
    return ((), ()) if plain else (fitted.positive, fitted.negative)


def _sides(
    name: str, words: list[str], positive: Sequence[str], negative: Sequence[str]
) -> Outcome:
    if len(words) < 2:
        holds = f"has only the value {listed(words)}" if words else "is blank"
        raise InputError(
            f'The outcome "{name}" {holds}. A model needs both cases and non-cases.', column=name
        )
    values = f'The outcome "{name}" has the values {listed(words)}.'
    ill = _matched(name, positive, words, _POSITIVE)
    well = _matched(name, negative, words, _NEGATIVE)
    if not ill and not (ill := plain_positives(words)):
        raise InputError(
            f"{values} Say which is the disease with ",
            _POSITIVE,
            ': a label, or a rule such as ">=7.5".',
            column=name,
        )
    if not well:
        well = [word for word in words if word not in ill]
        if len(well) > 1 and not plain_positives(words):
            raise InputError(
                f"{values} Say which mean healthy with ",
                _NEGATIVE,
                ", once for each. Rows with any other value are left out.",
                column=name,
            )
    if both := [word for word in ill if word in well]:
        raise InputError(
            f"{listed(both)} cannot be both ", _POSITIVE, " and ", _NEGATIVE, ".", column=name
        )
    if not well:
        raise InputError(
            f"{values} All are ", _POSITIVE, ", so no row is left to be healthy.", column=name
        )
    return Outcome(name, tuple(ill), tuple(well))


def _matched(name: str, labels: Sequence[str], words: list[str], option: Option) -> list[str]:
    """Find `labels` among `words`. In a column of yes and no, `yes` also finds `y`."""
    keys = {key(word): word for word in words}
    wanted: set[str] = set()
    for label in labels:
        if key(label) not in keys:
            hint = suggestion(label, words)
            raise NotFoundError(
                option, f': the outcome has no value "{label}". {hint}', column=name
            )
        alike = (YES if key(label) in YES else NO) if plain_positives(words) else {key(label)}
        wanted |= alike
    return [word for text, word in keys.items() if text in wanted]
