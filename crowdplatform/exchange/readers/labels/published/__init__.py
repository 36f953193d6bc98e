"""Taxonomies as their publishers lay them out. A new one is a module and a line in `TAXONOMIES`.

Its reader gets the file's rows of cells, and returns None unless they are its own.
"""

from collections.abc import Callable, Sequence

from crowdplatform.exchange.readers.labels.hierarchy import Entry
from crowdplatform.exchange.readers.labels.published import google, iab

TAXONOMIES: Sequence[Callable[[list[list[str]]], list[Entry] | None]] = (google.read, iab.read)
