"""ZIP files of any size."""

import io
import zipfile
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from crowdplatform.exchange.writers.text import CHUNK

CONTENT_TYPE = "application/zip"


class Entry(NamedTuple):
    name: str
    content: Iterable[bytes]
    #: Of Deflate. 0 suits what is compressed already.
    level: int = 1
    #: Whether it may pass 2 GB, which has to be declared before its first byte.
    is_huge: bool = False


class _Pipe(io.RawIOBase):
    """This holds what `zipfile` has written until it is sent."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def write(self, data: Any) -> int:
        self.pending += data
        return len(data)

    def drained(self) -> bytes:
        content = bytes(self.pending)
        self.pending.clear()
        return content


def write_zip(entries: Iterable[Entry]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry in entries:
            archive.compresslevel = entry.level
            with archive.open(entry.name, "w", force_zip64=entry.is_huge) as file:
                yield pipe.drained()  # A download begins before its first row is worked out.
                for chunk in entry.content:
                    file.write(chunk)
                    if len(pipe.pending) >= CHUNK:
                        yield pipe.drained()
    yield pipe.drained()
