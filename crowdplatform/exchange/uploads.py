"""Receiving a request's files into one temporary file.

Django keeps a file open for each, and a process may usually open only about a thousand.
"""

import io
import tempfile
from functools import cached_property
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler


class SharedFileHandler(FileUploadHandler):
    @cached_property
    def _spool(self) -> "_Spool":
        return _Spool()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self._spool.file.write(raw_data)

    def file_complete(self, file_size: int) -> UploadedFile:
        part = _Part(self._spool, self._spool.file.tell() - file_size, file_size)
        return UploadedFile(io.BufferedReader(part), self.file_name, self.content_type, file_size)


class _Spool:
    """It closes with the last of its parts."""

    def __init__(self) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115
        self.parts = 0


class _Part(io.RawIOBase):
    def __init__(self, spool: _Spool, start: int, size: int) -> None:
        self._spool, self._start, self._size, self._at = spool, start, size, 0
        spool.parts += 1

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._at = max(offset + (0, self._at, self._size)[whence], 0)
        return self._at

    def readinto(self, buffer: Any) -> int:
        self._spool.file.seek(self._start + self._at)
        content = self._spool.file.read(max(min(len(buffer), self._size - self._at), 0))
        buffer[: len(content)] = content
        self._at += len(content)
        return len(content)

    def close(self) -> None:
        if not self.closed:
            self._spool.parts -= 1
            if not self._spool.parts:
                self._spool.file.close()
        super().close()
