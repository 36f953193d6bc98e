"""The IAB Tech Lab's taxonomies: `Unique ID`, `Parent`, `Name` and then the path, tier by tier."""

from crowdplatform.exchange.readers.labels.hierarchy import Entry
from crowdplatform.exchange.readers.mapping.columns import spelling


def read(rows: list[list[str]]) -> list[Entry] | None:
    """The tiers are read where there are any. Without them it is a table like any other."""
    for at, header in enumerate(rows[:5]):
        names = list(map(spelling, header))
        tiers = [place for place, name in enumerate(names) if name.rstrip("0123456789") == "tier"]
        if "uniqueid" in names and len(tiers) > 1:
            paths = ([cell for cell in cells[tiers[0] : tiers[-1] + 1] if cell] for cells in rows)
            return [Entry(row, path) for row, path in enumerate(paths, 1) if row > at + 1 and path]
    return None
