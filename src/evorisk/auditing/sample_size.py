"""Finds a table that has too few cases for its candidate inputs."""

import math
from collections.abc import Iterator

from evorisk.arrays import Flags
from evorisk.auditing.findings import Finding
from evorisk.columns.column import Column
from evorisk.errors import Option

_SHRINKAGE = 0.9
_ASSUMED_FIT = 0.15  # Nagelkerke's R-squared, the cautious choice where none is known
_MARGIN = 0.05


def too_few_cases(columns: tuple[Column, ...], cases: Flags) -> Iterator[Finding]:
    parameters = sum(
        len(column.quantities) + len(column.levels) - (column.fill_level is not None)
        for column in columns
    )
    if (needed := rows_needed(parameters, float(cases.mean()))) > len(cases):
        parts = (
            f"There are too few cases for {parameters} candidate inputs: Riley's criteria ask for "
            f"{needed:,} rows with {round(needed * cases.mean()):,} cases, and a search needs "
            "more. Narrow the columns with ",
            Option("use"),
            ".",
        )
        yield Finding.of("warning", "sample size", (), parts)


def rows_needed(parameters: int, prevalence: float) -> int:
    """Return the rows for at most 10% shrinkage, and an overall risk known to within 0.05.

    These are the criteria of Riley and others (2019). At the assumed fit, their criterion on
    optimism always asks for less than that on shrinkage.
    """
    log_likelihood = prevalence * math.log(prevalence) + (1 - prevalence) * math.log1p(-prevalence)
    cox_snell = _ASSUMED_FIT * (1 - math.exp(2 * log_likelihood))
    for_shrinkage = parameters / ((_SHRINKAGE - 1) * math.log(1 - cox_snell / _SHRINKAGE))
    for_overall_risk = (1.96 / _MARGIN) ** 2 * prevalence * (1 - prevalence)
    return math.ceil(max(for_shrinkage, for_overall_risk))
