"""Which character parts a text file's columns, if any does."""

import csv
import io
from itertools import islice

from crowdplatform.exchange.readers.mapping import columns
from crowdplatform.exchange.readers.tables.header import SAMPLE_ROWS, extent, find_header

SEPARATORS = "\t;,|"


def split(sample: str, separator: str) -> list[list[str]]:
    """The first rows, read without complaint."""
    lines = ("\n" if line.startswith("```") else line for line in io.StringIO(sample))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[cell.strip() for cell in row] for row in islice(reader, SAMPLE_ROWS)]


def find_separator(sample: str) -> str:
    """`csv.Sniffer` is misled by titles, by one-column files and by `1;red, round`."""
    return max(SEPARATORS, key=lambda separator: _plausibility(sample, separator))


def _plausibility(sample: str, separator: str) -> tuple[int, bool, bool, int]:
    """How much the sample looks like a table when split at `separator`; larger is likelier."""
    rows = split(sample, separator)
    if not any(map(any, rows)):
        return 0, False, False, 0
    at = find_header(rows)
    header = rows[at]
    width = extent(header)
    body = [row for row in rows[at + 1 :] if any(row)]
    # Many programs leave off the empty cells at the end of a row.
    fitting = sum(extent(row) <= len(header) and len(row) >= min(width, 2) for row in body)
    familiar = columns.count_familiar(header)
    # Below a one-column file's name, `red, round` is a phrase and not a header.
    phrase = at > 0 and width > 1 and not familiar and f"{separator} ".join(header) in sample
    named = familiar + (familiar > 0 and width > 1)
    return named, not phrase, fitting >= 0.6 * len(body), width


def is_plain_lines(sample: str, separator: str, *, is_txt: bool) -> bool:
    """Whether this is a list with no header, whose commas and quotes belong to its sentences."""
    rows = [row for row in split(sample, separator) if any(row)]
    if not rows or columns.count_familiar(top := rows[find_header(rows)]):
        return False
    if extent(top) == 1:
        return is_txt or (len(top[0].split()) > 2 and '"' not in sample)
    is_punctuation = separator in ",;" and sample.count(separator) == sample.count(f"{separator} ")
    is_ragged = len({len(row) for row in rows}) > 1
    if is_txt and separator != "\t":
        return is_punctuation or (is_ragged and any(" " in cell for cell in top))
    return is_punctuation and '"' not in sample and " " in top[0] and is_ragged
