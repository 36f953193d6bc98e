"""The file `classifier.zip`: a card in JSON and in words, and arrays of numbers in NumPy's format.

Reading one runs nothing from it, unpacks nothing to disk, and takes memory only for what it holds.
"""

import io
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from assignment.arrays import Arrays
from crowdplatform.classifier import card as cards
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.uploads.archive import open_archive
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.writers.archive import Entry, write_zip

#: Raise it when an earlier release could no longer read the file, and go on reading the old ones.
FORMAT = 1
CARD = "card.json"
MOST_BYTES = 300 * limits.MB
DAMAGED = "It is damaged. Download it again from the project's Learning page."


def write(card: dict[str, Any], arrays: Arrays) -> Iterator[bytes]:
    entries = [
        Entry("README.md", [cards.in_words(card).encode()]),
        Entry(CARD, [json.dumps(card, ensure_ascii=False, indent=2).encode()]),
    ]
    for name, array in arrays.items():
        np.save(buffer := io.BytesIO(), np.array(array, order="C"), allow_pickle=False)
        entries.append(Entry(f"arrays/{name}.npy", [buffer.getvalue()]))
    return write_zip(entries)


def read(source: Source) -> tuple[dict[str, Any], Arrays]:
    """Return the card and the arrays, or raise `BadFile`."""
    with open_archive(source) as entries:
        if sum(entry.size for entry in entries) > MOST_BYTES:
            raise source.fault(f"A classifier holds at most {MOST_BYTES // limits.MB} MB.")
        # A ZIP that was unpacked and made again has its files in a folder.
        found = min(
            (e for e in entries if f"/{e.name}".endswith(f"/{CARD}")), key=_length, default=None
        )
        if found is None:
            raise source.fault(
                f"This is not a classifier: it has no {CARD}. Download one from a project's "
                "Learning page."
            )
        folder = f"{found.name.removesuffix(CARD)}arrays/"
        contents = {
            entry.name.removeprefix(folder).removesuffix(".npy"): entry.head(entry.size)
            for entry in entries
            if entry.name.startswith(folder) and entry.name.endswith(".npy")
        }
        text = found.head(found.size)
    try:
        card = json.loads(text)
        is_newer = card["format"] > FORMAT
        arrays = {} if is_newer else {name: _numbers(each) for name, each in contents.items()}
    except (KeyError, RecursionError, TypeError, ValueError):
        raise source.fault(DAMAGED) from None
    if is_newer:
        raise source.fault("It was made by a later release. Upgrade crowdplatform to read it.")
    return card, arrays


def _length(entry: Source) -> int:
    return len(entry.name)


def _numbers(content: bytes) -> NDArray:
    """Return a `.npy` file's array. `np.load` would set aside whatever size its header claimed."""
    npy.read_magic(file := io.BytesIO(content))
    shape, is_by_column, dtype = npy.read_array_header_1_0(file)
    if is_by_column or dtype.kind not in "fiub":
        raise ValueError("An array holds something other than rows of numbers.")
    array = np.frombuffer(content, dtype, offset=file.tell()).reshape(shape)
    if not np.isfinite(array).all():
        raise ValueError("An array holds NaN or infinity.")
    return array
