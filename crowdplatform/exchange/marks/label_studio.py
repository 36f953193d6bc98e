"""Label Studio's regions. A rectangle is in percentages of the picture, from the top left."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from crowdplatform.exchange.marks.boxes import box, numbers
from crowdplatform.exchange.marks.examples import Mark
from crowdplatform.exchange.marks.offsets import from_utf_16
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.tables.cells import as_cell, quoted, verbatim
from crowdplatform.upright import Size

#: A span's quote may have its line breaks written as a backslash and an n.
_SPACING = re.compile(r"\s|\\n")


def marks(
    region: Any, data: Mapping[str, str], wanted: Wanted, counts: Counter[str]
) -> list[Mark] | None:
    """Return a mark for each of a region's labels, or None if no field can take the region.

    `region` is a result's value with the picture's size, and `data` is its task's.
    """
    match region:
        case {"channel": _} | {"startOffset": _}:  # It is part of a recording, or of HTML.
            return None
        case {"start": int(), "end": int(), "labels": list(labels)} if to := wanted.marked("spans"):
            place = _span(region, verbatim(data.get(to.column, "")))
        case {"x": _, "y": _, "width": _, "height": _} if to := wanted.marked("boxes"):
            if not isinstance(labels := region.get("rectanglelabels", region.get("labels")), list):
                return None
            place = _box(region, wanted.picture_size(data.get(to.column, "")), counts)
        case _:
            return None
    return [place | {"label": as_cell(label)} for label in labels] or None


def _span(region: dict[str, Any], text: str) -> Mark:
    """Return a region's start and end in code points.

    Label Studio counted UTF-16 units up to 2021, and code points since. The quoted text tells
    which.
    """
    given, quote = [region["start"], region["end"]], region.get("text")
    if not (text and isinstance(quote, str)):
        return {"start": given[0], "end": given[1]}
    for start, end in (given, from_utf_16(text, given)):
        if _SPACING.sub("", text[start:end]) == _SPACING.sub("", quote):
            return {"start": start, "end": end}
    found = quoted(as_cell(text[given[0] : given[1]]))
    raise ValueError(f"The span {quoted(as_cell(quote))} points at {found}. Has the text changed?")


def _box(region: dict[str, Any], size: Size | None, counts: Counter[str]) -> Mark:
    """Return a region as a box in pixels.

    A rectangle turns clockwise about its top left corner. Percentages suit a picture that was
    resized, but not one that has another shape.
    """
    given = [*map(region.get, ("x", "y", "width", "height")), region.get("rotation") or 0]
    x, y, w, h, degrees = numbers(given, 5, "A box's x, y, width, height and rotation")
    stated = [region.get("original_width") or 0, region.get("original_height") or 0]
    across, down = numbers(stated, 2, "The original_width and original_height")
    width, height = size or (int(across), int(down))
    if min(width, height) <= 0:
        raise ValueError("A box is in percentages of a picture whose size is unknown. Upload it.")
    if not math.isclose(width * down, height * across, rel_tol=0.02):
        raise ValueError(
            f"A box was drawn on {across:g} × {down:g} pixels, but its picture is "
            f"{width} × {height} when upright."
        )
    x, y, w, h = x * width / 100, y * height / 100, w * width / 100, h * height / 100
    edges = [x, y, x + w, y + h]
    if degrees % 360:
        counts["Rotated boxes, each replaced by the upright box around it"] += 1
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        corners = [(x + a * cos - b * sin, y + a * sin + b * cos) for a in (0, w) for b in (0, h)]
        xs, ys = zip(*corners, strict=True)
        edges = [max(min(xs), 0), max(min(ys), 0), min(max(xs), width), min(max(ys), height)]
    return box(edges, "", (width, height))
