"""One POST. `http.client` follows no redirect and reads no proxy or `.netrc`, and it gives access
to the socket, which a deadline for the whole exchange needs."""

import socket
import ssl
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import NamedTuple

from django.core.exceptions import ValidationError

from crowdplatform.webhooks import addresses

DEADLINE_SECONDS: float = 15


class Outcome(NamedTuple):
    status: int | None = None
    #: Empty if the receiver took it.
    error: str = ""
    #: The seconds that the receiver asked us to wait.
    retry_after: int = 0


def post(url: str, headers: dict[str, str], body: bytes) -> Outcome:
    try:
        return _exchange(addresses.allowed(url), headers, body)
    except ValidationError:
        return Outcome(error="The site's operator no longer allows this host.")
    except TimeoutError:
        return Outcome(error=f"No reply within {DEADLINE_SECONDS} seconds.")
    except ssl.SSLCertVerificationError as error:
        return Outcome(error=f"Its certificate is not trusted: {error.verify_message}"[:200])
    except HTTPException:  # Its text would quote whatever the other side sent.
        return Outcome(error="The connection closed without an HTTP reply.")
    except OSError as error:
        return Outcome(error=f"The connection failed: {error.strerror or error}"[:200])


def _exchange(address: addresses.Address, headers: dict[str, str], body: bytes) -> Outcome:
    """Post a message and return how that went. The reply's body is never read."""
    kind = HTTPSConnection if address.is_secure else HTTPConnection
    is_late = threading.Event()
    with closing(kind(address.host, address.port, timeout=DEADLINE_SECONDS)) as connection:
        connection.connect()
        # The socket's timeout is for each read, so a reply that trickles in would outlast it.
        timer = threading.Timer(DEADLINE_SECONDS, _cut_off, [connection.sock, is_late])
        timer.daemon = True
        timer.start()
        try:
            connection.request("POST", address.target, body, headers)
            with connection.getresponse() as reply:
                return _outcome(reply.status, reply.getheader("retry-after", ""))
        finally:
            timer.cancel()
            if is_late.is_set():
                raise TimeoutError


def _cut_off(connected: socket.socket, is_late: threading.Event) -> None:
    is_late.set()
    with suppress(OSError):
        connected.shutdown(socket.SHUT_RDWR)


def _outcome(status: int, retry_after: str) -> Outcome:
    if 200 <= status < 300:
        return Outcome(status)
    if 300 <= status < 400:
        return Outcome(status, "It redirects, and redirects are not followed.")
    seconds = int(retry_after[:9]) if retry_after.isdecimal() else 0
    return Outcome(status, f"It replied with status {status}.", seconds)
