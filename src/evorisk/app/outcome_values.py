"""The values of an outcome's column, and the meaning that a user gives to each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from evorisk.columns.reading import plain_numbers
from evorisk.errors import InputError, Option, listed
from evorisk.outcomes.labels import MOST_LABELS, evident_positive, plain_positives
from evorisk.workflows.previews import value_counts

SIDES = ("positive", "negative", "competing")
_ILL, _WELL = Option("positive"), Option("negative")


@dataclass(frozen=True)
class Values:
    """`counts` has the commonest first. `meanings` has the one of `SIDES` that a value is in."""

    column: str
    counts: dict[str, int]
    meanings: dict[str, str]

    @classmethod
    def of(cls, table: pl.DataFrame, options: Mapping[str, Any]) -> "Values | None":
        if (column := options.get("target")) not in table.columns:
            return None
        counts = value_counts(table[column])
        chosen = {v: side for side in SIDES for v in options.get(side, ()) if v in counts}
        return cls(column, counts, chosen or _evident_meanings(list(counts)))

    @property
    def is_measured(self) -> bool:
        """Whether the disease is more likely to be told by a limit than by labels."""
        return len(plain_numbers(self.counts)) > MOST_LABELS

    def check(self, options: Mapping[str, Any]) -> None:
        """Refuse meanings that a command would not follow, since it fills in what seems implied."""
        positive, negative = options.get("positive", ()), options.get("negative", ())
        if self.is_measured and len(positive) == 1 and positive[0] not in self.counts:
            return
        if not (positive and negative):
            raise InputError("Mark at least one value as ", _ILL, " and one as ", _WELL, ".")
        labels = [value for value in self.counts if self.meanings.get(value) != "competing"]
        if yes := plain_positives(labels):
            for alike in (yes, [label for label in labels if label not in yes]):
                if len({self.meanings.get(label) for label in alike}) > 1:
                    raise InputError(
                        f"{listed(alike)} say the same, so mark them all as ",
                        _ILL,
                        " or all as ",
                        _WELL,
                        ".",
                    )


def _evident_meanings(values: list[str]) -> dict[str, str]:
    ill = plain_positives(values)
    if not ill and len(values) == 2 and (one := evident_positive(values)):
        ill = [one]
    return {value: "positive" if value in ill else "negative" for value in values} if ill else {}
