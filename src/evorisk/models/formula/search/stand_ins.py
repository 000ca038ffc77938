"""Columns that a formula reads only to estimate the blanks of a strong measurement.

Without one, a blank waist would score the mean, and an obese patient would look safe. A stand-in
counts against the cap. If the formula is full, it takes the place of the weakest line, provided
that it would be missed more than that line.
"""

from collections.abc import Sequence
from typing import NamedTuple

from evorisk.expressions.programs import inputs_of, variable
from evorisk.learning.fills import Filler
from evorisk.models.formula.constraints import Constraints
from evorisk.models.formula.search.regression import Part, Regression
from evorisk.models.formula.search.stepwise import Stepwise

_STRONG = 0.3  # a curve's standard deviation, in log odds
_CLOSELY = 0.64  # the share of a measurement that a stand-in must explain
_BLANK_IN_USE = 0.2  # the share of patients who may lack a measurement, once the formula is in use


class _StandIn(NamedTuple):
    """An input, the share of a measurement that it explains, and the columns that it reads."""

    source: int
    share: float
    columns: int


def reserve_stand_ins(search: Stepwise, filler: Filler) -> list[int]:
    """Make room in the search's formula for stand-ins that cost nothing, and return them."""
    penalties, constraints, sources = search.penalties, search.penalties.constraints, []
    for part in search.regression.parts:
        regression = search.regression
        if part not in regression.parts:
            continue
        used = regression.columns | penalties.reserved
        closest = _closest(_stand_ins(regression, constraints, part, filler), used)
        if not closest or penalties.price(used | closest.columns) > penalties.price(used):
            continue
        reserved = penalties.reserved | closest.columns & ~used
        if (regression.columns | reserved).bit_count() > constraints.max_columns:
            weakest = search.weakest(regression)[:1]
            if regression.wald(weakest) < _BLANK_IN_USE * closest.share * regression.wald([part]):
                regression = regression.changed(weakest)
        if (regression.columns | reserved).bit_count() <= constraints.max_columns:
            search.regression, penalties.reserved = regression, reserved
            sources.append(closest.source)
    return sources


def stand_ins_within(search: Stepwise, shorter: Regression, filler: Filler) -> list[int]:
    """Return stand-ins for a part of the search's formula, from the columns of the whole."""
    constraints, sources = search.penalties.constraints, []
    whole = search.regression.columns | search.penalties.reserved
    for part in shorter.parts:
        possible = _stand_ins(shorter, constraints, part, filler)
        if closest := _closest([s for s in possible if not s.columns & ~whole], shorter.columns):
            sources.append(closest.source)
    return sources


def _closest(stand_ins: Sequence[_StandIn], used: int) -> _StandIn | None:
    """Return the one that explains the most, unless one of them is among the `used` columns."""
    if all(stand_in.columns & ~used for stand_in in stand_ins):
        return max(stand_ins, key=lambda stand_in: stand_in.share, default=None)
    return None


def _stand_ins(
    regression: Regression, constraints: Constraints, part: Part, filler: Filler
) -> list[_StandIn]:
    """List the inputs that could stand in for a part's."""
    candidate = part.candidate
    if not candidate or candidate.kind == "category":
        return []
    if regression.scores_of(part).std() < _STRONG:
        return []
    index = inputs_of(candidate.programs[0])[0]
    lines = {source: filler.estimate(index, source) for source in constraints.inputs}
    return [
        _StandIn(source, share, constraints.columns_of([variable(source)]))
        for source, (share, line) in lines.items()
        if line and share > _CLOSELY and constraints.allows_estimate(index, line)
    ]
