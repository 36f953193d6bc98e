"""A folder of text files: each is a question, and its path is its id."""

from collections import Counter
from collections.abc import Sequence

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean
from crowdplatform.exchange.readers.tables.table import GatheredTable, Layout, NumberedRows, Table
from crowdplatform.exchange.readers.uploads.source import Source, Text


def read_files(sources: Sequence[Source]) -> Table | None:
    if any(source.suffix != ".txt" for source in sources):
        return None
    whole = Source(f"{len(sources):,} text files", sum(s.size for s in sources), sources[0].open)
    whole.check_size(limits.TABLE_BYTES)

    def rows(counts: Counter[str]) -> NumberedRows:
        for number, source in enumerate(sorted(sources, key=lambda source: source.name), 1):
            if len(text := Text(source).head(limits.CELL_CHARACTERS + 1)) > limits.CELL_CHARACTERS:
                raise source.fault(f"It is longer than {limits.CELL_CHARACTERS:,} characters.")
            yield number, {"id": source.name, "text": clean(text)}

    table = GatheredTable(whole, rows)
    table.layout = Layout("a folder of text files")
    return table
