"""Round numbers to the few digits that a reader needs."""

import math
from collections.abc import Callable


def significant(value: float, digits: int) -> float:
    """Round `value` to `digits` significant digits."""
    return float(f"{value:.{digits - 1}e}") + 0.0  # Adding zero clears the sign of -0.0.


def readable(value: float, span: float, direction: Callable[[float], int] = round) -> float:
    """Round to two digits, or to more where they are needed to tell tenths of `span` apart.

    `direction` may be `math.floor` or `math.ceil`.

    >>> readable(1234.5, span=5000), readable(138.6, span=14), readable(1.0237, span=0.025)
    (1200.0, 139.0, 1.024)
    """
    if not (value and 0 < span < math.inf):
        return significant(value, 3)
    of_span = math.floor(math.log10(span)) - 1
    power = max(min(math.floor(math.log10(abs(value))) - 1, of_span), of_span - 4, -300)
    return float(f"{direction(round(value / 10.0**power, 6))}e{power}")


def rounded_risk(risk: float, digits: int = 3) -> float:
    """Keep `digits` digits of a risk, or one fewer of its complement near 1. Never give 0 or 1."""
    risk = min(max(risk, 1e-6), 1 - 1e-6)
    if risk < 0.9:
        return significant(risk, digits)
    return round(1 - significant(1 - risk, digits - 1), 15)
