"""Sending requests, and deciding which may be sent again."""

import logging
import random
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar
from urllib.parse import parse_qsl, urlsplit

import requests
from urllib3.exceptions import ConnectTimeoutError, MaxRetryError, ProxyError

from crowdplatform.client.errors import ApiError, Error, Unreachable
from crowdplatform.client.replies import Json

logger = logging.getLogger("crowdplatform.client")

#: The site did nothing, and asks for patience: an import is running, or the caller is throttled.
_NOT_NOW = {409, 429}
#: It may or may not have acted.
_AWAY = {502, 503, 504}
_CUT_OFF = (requests.ConnectionError, requests.Timeout, requests.exceptions.ChunkedEncodingError)
_FIRST_PAUSE, _LONGEST_PAUSE, _CONNECT_SECONDS = 0.2, 5.0, 10
_PAGE = 1000
T = TypeVar("T")


class Connection:
    def __init__(self, url: str, token: str, timeout: float, retry_seconds: float) -> None:
        self.url, self.timeout, self.retry_seconds = url, timeout, retry_seconds
        self.session = requests.Session()
        # Not a plain header, which an entry in ~/.netrc would replace.
        self.session.auth = _Token(token)

    def call(self, method: str, route: str, *, safe: bool = False, **options: Any) -> Any:
        """Return the reply's JSON, or None if it has no body."""
        return self.send(method, route, _parsed, safe=safe, **options)

    def rows(self, route: str, **filters: Any) -> Iterator[Json]:
        """Yield every row of a list, reading it a page at a time."""
        query = {"limit": _PAGE} | filters
        while True:
            page = self.call("GET", route, params=query)
            yield from page["results"]
            if not page.get("next"):
                return
            # Only its query, since a site behind a proxy may not know its own address.
            query = dict(parse_qsl(urlsplit(page["next"]).query))

    def send(
        self,
        method: str,
        route: str,
        read: Callable[[requests.Response], T],
        *,
        safe: bool = False,
        **options: Any,
    ) -> T:
        """Send a request.

        One that may have been acted on is repeated only if it is a GET, or `safe`.
        """
        is_safe = safe or method == "GET"
        pause, deadline = _FIRST_PAUSE, None
        while True:
            wait = pause * random.uniform(0.5, 1)
            failure: Error
            try:
                with self._request(method, route, **options) as reply:
                    if (status := reply.status_code) < 300:
                        return read(reply)
                    failure = _refusal(reply)
                may_retry = status in _NOT_NOW or (is_safe and status in _AWAY)
                if (asked := reply.headers.get("Retry-After", "")).isdecimal():
                    wait = max(wait, int(asked))
            except requests.exceptions.SSLError as error:
                raise Unreachable(f"No secure connection to {self.url}: {error}") from error
            except _CUT_OFF as error:
                failure = _unreachable(self.url, error)
                may_retry = is_safe or not failure.may_have_acted
            deadline = deadline or time.monotonic() + self.retry_seconds
            if not may_retry or time.monotonic() + wait > deadline:
                raise failure
            logger.info("%s %s is sent again in %.1f s: %s", method, route, wait, failure)
            time.sleep(wait)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _request(self, method: str, route: str, **options: Any) -> requests.Response:
        if hasattr(options.get("data"), "seek"):
            options["data"].seek(0)
        return self.session.request(
            method,
            f"{self.url}/api/v1/{route.removeprefix('/')}",
            timeout=(_CONNECT_SECONDS, self.timeout),
            allow_redirects=False,  # A redirect would turn a POST into a GET.
            stream=True,
            **options,
        )


class _Token(requests.auth.AuthBase):
    def __init__(self, token: str) -> None:
        self._token = token

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Token {self._token}"
        return request


def _parsed(reply: requests.Response) -> Any:
    try:
        return reply.json() if reply.content else None
    except requests.JSONDecodeError:
        message = f"{reply.url} did not reply with JSON. Is that the site's address?"
        raise ApiError(message, reply.status_code) from None


def _refusal(reply: requests.Response) -> ApiError:
    try:
        fault = reply.json()["error"]
        return ApiError(fault["message"], reply.status_code, fault["code"], fault["fields"])
    except (requests.JSONDecodeError, KeyError, TypeError):
        moved = f" It points to {reply.headers['Location']}." if reply.is_redirect else ""
        message = f"{reply.url} replied {reply.status_code} {reply.reason}.{moved}"
        return ApiError(message, reply.status_code)


def _unreachable(url: str, error: requests.RequestException) -> Unreachable:
    if _could_not_connect(error):
        failure = Unreachable(f"{url} cannot be reached.", may_have_acted=False)
    else:
        failure = Unreachable(f"{url} did not reply. It may have acted on the request.")
    failure.__cause__ = error
    return failure


def _could_not_connect(error: requests.RequestException) -> bool:
    """Whether the request certainly never left this machine."""
    cause = error.args[0] if error.args else None
    if isinstance(cause, MaxRetryError):
        cause = cause.reason
    # urllib3 raises this too when a proxy took the request, and then dropped the connection.
    if isinstance(cause, ProxyError):
        cause = cause.original_error
    # A refused connection and an unknown host are subclasses of this one.
    return isinstance(cause, ConnectTimeoutError)
