"""Every figure of the report, with each row's influence on it."""

from evorisk.arrays import Floats
from evorisk.metrics import calibration, discrimination, measures
from evorisk.metrics.held_out import HeldOut
from evorisk.metrics.intervals import Statistic


def ranking_statistics(rows: HeldOut, ranks: Floats) -> dict[str, Statistic]:
    found = {
        "auc": discrimination.auc(rows, ranks),
        "harrell_c": _harrell_c(rows, ranks),
        "average_precision": discrimination.average_precision(rows, ranks),
    }
    return {name: statistic for name, statistic in found.items() if statistic}


def statistics(rows: HeldOut, risks: Floats) -> dict[str, Statistic]:
    """Return every figure of the report that these rows can give."""
    line = calibration.line(rows, risks)
    further = {
        "harrell_c": _harrell_c(rows, risks),
        "average_precision": discrimination.average_precision(rows, risks),
        "calibration_intercept": calibration.intercept(rows, risks),
        "calibration_slope": line[1] if line else None,
    }
    return measures.statistics(rows, risks) | {name: s for name, s in further.items() if s}


def _harrell_c(rows: HeldOut, risks: Floats) -> Statistic | None:
    if rows.follow_up is None:
        return None
    from evorisk.metrics.concordance import harrell_c  # Only this needs Numba.

    return harrell_c(rows, risks)
