"""Receiving a request's files into one temporary file.

Django keeps a file open for each, and a process may usually open only about a thousand.
"""

import io
import logging
import tempfile
from contextlib import suppress
from functools import cached_property
from typing import IO, Any, NoReturn

from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler

logger = logging.getLogger(__name__)


class SharedFileHandler(FileUploadHandler):
    _fault: OSError | None = None

    @cached_property
    def _spool(self) -> "_Spool":
        return _Spool()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        # The rest of the request is still read, so that its sender gets to hear what went wrong.
        if not self._fault:
            try:
                self._spool.file.write(raw_data)
                self._spool.file.flush()
            except OSError as error:
                logger.error("An upload cannot be written to %s: %s", tempfile.gettempdir(), error)
                self._fault = error

    def file_complete(self, file_size: int) -> UploadedFile:
        if self._fault:
            return _Lost(self._fault, self.file_name, file_size)
        part = _Part(self._spool, self._spool.file.tell() - file_size, file_size)
        return UploadedFile(io.BufferedReader(part), self.file_name, self.content_type, file_size)


def no_room(cause: object) -> str:
    return (
        f"The site cannot store the upload ({cause}). Nothing was imported. Ask whoever runs the "
        "site to free some disk space, and then try again."
    )


class _Lost(UploadedFile):
    """A file that could not be kept. Whatever reads it is refused, with the cause."""

    def __init__(self, fault: OSError, name: str | None, size: int) -> None:
        super().__init__(io.BytesIO(), name, size=size)
        self._fault = fault

    def _refuse(self, *arguments: Any) -> NoReturn:
        raise ValidationError(no_room(self._fault.strerror), code="storage")

    open = read = seek = _refuse  # type: ignore[assignment]


class _Spool:
    """A temporary file that several uploads share. It closes when the last of them does."""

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
                with suppress(OSError):  # Closing writes again what a full disk refused.
                    self._spool.file.close()
        super().close()
