"""What every format holds: texts or pictures, each with its marks in their public form."""

import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import IO, Any, NamedTuple

from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.exchange.writers.text import CHUNK
from crowdplatform.upright import Size

Mark = dict[str, Any]
#: It goes beside the formats that have no place for a question's id, or for its exact text.
QUESTIONS = "questions.jsonl"


class Example(NamedTuple):
    id: str
    #: It counts from 1, and is the same in every download.
    number: int
    #: The text, or the picture's file name or URL.
    content: str
    marks: list[Mark]
    #: A picture's upright size and its file. One at a URL has neither.
    size: Size | None = None
    picture: bytes = b""


#: It is given the examples, the labels in their order, and a counter for what it cannot say.
Writer = Callable[[Iterable[Example], Sequence[str], Counter[str]], Iterator[Entry]]


def json_line(record: object) -> bytes:
    return f"{json.dumps(record, ensure_ascii=False)}\n".encode()


def spool() -> IO[bytes]:
    """Return a file for a list that is made while other files are sent."""
    return tempfile.TemporaryFile()


def spooled(file: IO[bytes]) -> Iterator[bytes]:
    file.seek(0)
    yield from iter(partial(file.read, CHUNK), b"")


def sized(examples: Iterable[Example], counts: Counter[str]) -> Iterator[tuple[Example, Size]]:
    for example in examples:
        if example.size:
            yield example, example.size
        else:
            counts["Pictures left out, since they are at a URL and their size is unknown"] += 1
