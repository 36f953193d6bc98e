"""Waitress keeps a large request on disk, and hangs up if that fails. Here it says why."""

import io
import json
import logging
import tempfile
from contextlib import suppress
from typing import Any

from waitress.parser import HTTPRequestParser
from waitress.utilities import Error

from crowdplatform.exchange.files.uploads import no_room

logger = logging.getLogger(__name__)


class _NoRoom(Error):
    def to_response(self, ident: str | None = None) -> tuple[str, list[tuple[str, str]], bytes]:
        """The reply has the shape of the API's errors, which the upload page reads too."""
        reply = {"error": {"code": "unavailable", "message": self.body, "fields": {}}}
        headers = [("Content-Type", "application/json")]
        return "503 Service Unavailable", headers, json.dumps(reply).encode()


class _Body:
    """A request's body. After a fault the rest is dropped, since a browser must send it all."""

    def __init__(self, buffer: Any) -> None:
        self.buffer = buffer
        self.fault: OSError | None = None

    def append(self, data: bytes) -> None:
        try:
            if not self.fault:
                self.buffer.append(data)
        except OSError as error:
            logger.error("A request cannot be written to %s: %s", tempfile.gettempdir(), error)
            self.fault = error

    def close(self) -> None:
        with suppress(OSError):  # Closing writes again what the disk refused.
            self.buffer.close()

    def getfile(self) -> Any:
        return io.BytesIO() if self.fault else self.buffer.getfile()

    def __len__(self) -> int:
        return len(self.buffer)


class Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            self.body_rcv.buf = _Body(self.body_rcv.buf)

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if self.completed and self.body_rcv is not None and (fault := self.body_rcv.buf.fault):
            self.error = _NoRoom(no_room(fault.strerror))
        return consumed
