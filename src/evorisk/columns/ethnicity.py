"""Which columns tell a patient's ethnicity."""

import re

from evorisk.columns.column import Column
from evorisk.columns.identifiers.headers import says

_ETHNIC = re.compile(r"\b(race|racial|ethnic\w*)\b")


def is_ethnicity(column: Column) -> bool:
    """A table may also have a column of 0 and 1 for each group, such as `race_Asian`."""
    if column.measurement is None:
        return says(_ETHNIC, column.name)
    return column.measurement.key == "ethnicity"
