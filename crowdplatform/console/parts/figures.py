"""How the console writes its figures."""

import math
from decimal import Decimal
from typing import Any

from assignment.metrics import METRIC_TYPES

NOT_DEFINED = "not defined"


def metric_title(metric: str) -> str:
    return METRIC_TYPES[metric].title


def percent(share: float | None, digits: int = 0) -> str:
    """Return a share as a percentage that is never rounded to all or nothing: 0.998 is ">99%"."""
    if share is None:
        return NOT_DEFINED
    step = 10 ** -(digits + 2)
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{digits}%}"
    if 0 < share <= step / 2:
        return f"<{step:.{digits}%}"
    return f"{share:.{digits}%}"


def cost(amount: Decimal) -> str:
    """Return what a language model costs, with a second digit even for a fraction of a cent."""
    return f"{amount:,.{max(2, 1 - amount.adjusted()) if amount else 2}f}"


def points(difference: float) -> str:
    """Write a difference between two shares, in percentage points."""
    return f"{100 * difference:z.1f}".replace("-", "−")


def coefficient(value: float | None) -> str:
    return NOT_DEFINED if value is None else f"{value:z.2f}".replace("-", "−")


def duration(seconds: float | None) -> str:
    if seconds is None:
        return NOT_DEFINED
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 6000 else f"{seconds / 3600:,.1f} h"


def compact(value: float) -> str:
    """Return a number in the short form that suits an axis: 0.25, 500, 20k or 1.5M."""
    for size, suffix in ((1e9, "B"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{suffix}"
    return f"{value:g}"


def interval(figure: Any, places: int = 0) -> str:
    """Return a figure's `low` and `high` as "76% to 80%", with the digits that tell them apart.

    It is empty for a figure that is exact, as after an audit of every result.
    """
    given = figure if isinstance(figure, dict) else {"low": figure.low, "high": figure.high}
    if math.isclose(given["low"], given["high"], abs_tol=1e-6):
        return ""
    ends = ((percent(given["low"], n), percent(given["high"], n)) for n in range(places, 6))
    low, high = next(pair for pair in ends if pair[0] != pair[1])
    return f"{low}\N{NO-BREAK SPACE}to\N{NO-BREAK SPACE}{high}"
