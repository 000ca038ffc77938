"""How the inputs of a new cohort differ from those that a model was fitted on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from evorisk.columns.column import FEWEST, Column
from evorisk.columns.encoding import counts_as_blank, level_codes, measured
from evorisk.columns.reading import Reading
from evorisk.models.screening import is_outside
from evorisk.studies.characteristics import standardised_difference

Moments = tuple[float, float]  # a mean and a standard deviation


@dataclass(frozen=True)
class Shift:
    """A measurement, or the share of rows that have a level or a blank.

    Attributes
    ----------
    fitted, here : None where there are too few values, or too few rows have the level.
    outside : for a measurement, the rows beyond its accepted range; None for a share.
    """

    name: str
    fitted: Moments | None
    here: Moments | None
    outside: int | None = None

    @property
    def difference(self) -> float | None:
        if self.fitted is None or self.here is None:
            return None
        means, spreads = zip(self.fitted, self.here, strict=True)
        return standardised_difference(means, [spread**2 for spread in spreads])


def shifts(readings: Mapping[Column, Reading]) -> list[Shift]:
    return [shift for column, reading in readings.items() for shift in _shifts(column, reading)]


def _shifts(column: Column, reading: Reading) -> Iterator[Shift]:
    for quantity, raw in zip(column.quantities, reading.values, strict=False):
        values = measured(quantity, raw)
        known = values[np.isfinite(values)].clip(*quantity.clamp)
        here = (float(known.mean()), float(known.std())) if len(known) >= FEWEST else None
        yield Shift(quantity.name, quantity.moments, here, int(is_outside(quantity, values).sum()))
    codes = level_codes(column, reading)
    levels = zip(column.levels, column.level_shares, strict=False)
    shares = [(level, share, codes == place) for place, (level, share) in enumerate(levels)]
    blank = counts_as_blank(column, reading, codes)
    if column.marks_blanks or blank.any():
        shares.append(("blank", column.blank_share, blank))
    for level, share, rows in shares:
        shown = not 0 < min(rows.sum(), (~rows).sum()) < FEWEST
        here = _binary(float(rows.mean())) if shown else None
        yield Shift(f"{column.name} = {level}", _binary(share), here)


def _binary(share: float) -> Moments:
    return share, (share * (1 - share)) ** 0.5
