"""Making a box from a file's numbers."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from crowdplatform.exchange.marks.examples import Mark
from crowdplatform.upright import Size


def box(edges: Sequence[float], label: str, size: Size | None) -> Mark:
    """Return a mark from its left, top, right and bottom. Tools round, so they get one pixel."""
    (left, top, right, bottom), (width, height) = edges, size or (float("inf"),) * 2
    if not (-1 <= left < right <= width + 1 and -1 <= top < bottom <= height + 1):
        place = f"({left:g}, {top:g}) to ({right:g}, {bottom:g})"
        within = f", which is {width} × {height} pixels" if size else ""
        raise ValueError(f"A box from {place} does not fit the picture{within}.")
    x, y = round(max(left, 0), 2), round(max(top, 0), 2)
    sides = {"width": round(min(right, width) - x, 2), "height": round(min(bottom, height) - y, 2)}
    return {"x": x, "y": y, **sides, "label": label}


def numbers(given: Any, count: int, what: str) -> list[float]:
    """Return a list of so many numbers, which may be written as text, or say `what` is needed."""
    with suppress(TypeError, ValueError, OverflowError):
        found = list(map(float, given)) if isinstance(given, list) else []
        if len(found) == count and all(map(math.isfinite, found)):
            return found
    raise ValueError(f"{what} must be {count} numbers.")
