"""Taxonomies as their publishers lay them out. Each reader returns None for other rows."""

import re

from crowdplatform.exchange.readers.labels.hierarchy import Entry
from crowdplatform.exchange.readers.mapping.columns import spelling
from taxonomy.names import SEPARATOR

_NUMBERED = re.compile(r"\d+ - (.+)")
_VERSION = re.compile(r"#.*version", re.IGNORECASE)


def _google(rows: list[list[str]]) -> list[Entry] | None:
    """Read Google's product taxonomy, or return None.

    It has lines such as `20 - Animals > Birds` below a comment, or is a sheet of the same.
    """
    filled = {
        number: list(filter(None, cells)) for number, cells in enumerate(rows, 1) if any(cells)
    }
    first = next(iter(filled), 0)
    if has_version := bool(filled and _VERSION.match(filled[first][0])):
        del filled[first]
    paths = {number: _path(cells) for number, cells in filled.items()}
    if has_version:  # It also comes without the ids.
        paths = {n: path or SEPARATOR.join(filled[n]).split(SEPARATOR) for n, path in paths.items()}
    # `1 - Poor` and `2 - Fair` are the names of a scale. Here every branch has a row of its own.
    listed = set(map(tuple, paths.values()))
    is_tree = any(len(path) > 1 for path in listed) and all(
        p[:-1] in listed for p in listed if p[1:]
    )
    if not all(listed) or not (has_version or is_tree):
        return None
    return [Entry(number, path) for number, path in paths.items()]


def _path(cells: list[str]) -> list[str]:
    if len(cells) > 1:
        return cells[1:] if cells[0].isdigit() else []
    return found[1].split(SEPARATOR) if (found := _NUMBERED.fullmatch(cells[0])) else []


def _iab(rows: list[list[str]]) -> list[Entry] | None:
    """Read a taxonomy of the IAB Tech Lab, or return None.

    Its columns are `Unique ID`, `Parent`, `Name` and then the path, tier by tier.
    """
    for at, header in enumerate(rows[:5]):
        names = list(map(spelling, header))
        tiers = [place for place, name in enumerate(names) if name.rstrip("0123456789") == "tier"]
        if "uniqueid" in names and len(tiers) > 1:
            paths = ([cell for cell in cells[tiers[0] : tiers[-1] + 1] if cell] for cells in rows)
            return [Entry(row, path) for row, path in enumerate(paths, 1) if row > at + 1 and path]
    return None


TAXONOMIES = (_google, _iab)
