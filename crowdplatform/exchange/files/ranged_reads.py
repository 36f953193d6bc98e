"""Reading parts of an object on S3. The storage's own file would first download all of it."""

import io
import os
from collections.abc import Callable
from typing import Any

_FIRST_BLOCK, _LARGEST_BLOCK = 2**17, 2**23


class RangedFile(io.RawIOBase):
    """It fetches a block at a time, and blocks double for as long as it is read in order."""

    def __init__(self, size: int, fetch: Callable[[range], bytes]) -> None:
        self._size, self._fetch = size, fetch
        self._position = self._block_start = 0
        self._block = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        origin = {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self._size}[whence]
        if origin + offset < 0:
            raise OSError("Cannot seek before the start.")
        self._position = origin + offset
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        offset = self._position - self._block_start
        if not 0 <= offset < len(self._block):
            grown = 2 * len(self._block) if offset == len(self._block) else 0
            length = min(max(grown, _FIRST_BLOCK), _LARGEST_BLOCK)
            span = range(self._position, min(self._position + length, self._size))
            self._block, self._block_start, offset = self._fetch(span), span.start, 0
        part = self._block[offset : offset + len(buffer)]
        buffer[: len(part)] = part
        self._position += len(part)
        return len(part)
