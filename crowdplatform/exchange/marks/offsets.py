"""Converting between code points, which we count, and the UTF-16 units that browsers count."""

import re
from bisect import bisect_left
from collections.abc import Iterable

_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def in_utf_16(text: str, offsets: Iterable[int]) -> list[int]:
    wide = [found.start() for found in _TWO_UNITS.finditer(text)]
    return [offset + bisect_left(wide, offset) for offset in offsets]


def from_utf_16(text: str, offsets: Iterable[int]) -> list[int]:
    wide = [found.start() + before for before, found in enumerate(_TWO_UNITS.finditer(text))]
    return [offset - bisect_left(wide, offset) for offset in offsets]
