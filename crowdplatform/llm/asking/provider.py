"""Calling an OpenAI-compatible server with the `openai` library, which is slow to import.

The library's own retries are off. They would repeat a call that timed out, and so may have been
billed, where the cap cannot count it. And they slow only the one call that met a 429.
"""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

import httpx2
import openai

from crowdplatform.llm.asking.results import Completion, Failure, Result, Trouble
from crowdplatform.llm.endpoints import Endpoint

#: A local server may queue a request behind all the others that are under way.
TIMEOUT = httpx2.Timeout(300, connect=5)
_TOO_LONG = re.compile(
    r"context.?(length|size|window)|too (long|large)|too many tokens|max_model_len", re.IGNORECASE
)
_FILTERED = re.compile(r"content.?(filter|policy|management)|moderation|flagged", re.IGNORECASE)


class Provider:
    """One endpoint's client. Threads may share it."""

    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            # Given none, the library would send OPENAI_API_KEY to this server.
            api_key=endpoint.key or "none",
            max_retries=0,
            timeout=TIMEOUT,
            # Questions go to the host that the requester was shown, and to no other.
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        self._create = self._client.chat.completions.with_raw_response.create

    def close(self) -> None:
        self._client.close()

    def complete(self, body: Mapping[str, Any]) -> Result:
        try:
            reply = self._create(**body)
        except openai.APIStatusError as error:
            return self._refusal(error)
        except openai.APIConnectionError as error:
            host = self._endpoint.host
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                return Failure(Trouble.UNREACHABLE, f"{host} cannot be reached.")
            return Failure(Trouble.LOST, f"No reply came from {host}. {error.message}")
        return _completion(self._endpoint.without_key(reply.http_response.text))

    def _refusal(self, error: openai.APIStatusError) -> Failure:
        status, host = error.status_code, self._endpoint.host
        raw = self._endpoint.without_key(error.response.text)
        said = error.body.get("message") if isinstance(error.body, dict) else error.body
        said = self._endpoint.without_key(said if isinstance(said, str) else raw)
        detail = f"{host} replied {status}: {said[:300]}"
        # A 403 may also be about one question, or about the right to token probabilities.
        if status == 401 or (status == 403 and not (_FILTERED.search(raw) or "logprob" in raw)):
            # The body is left out, because providers quote a part of the key in it.
            return Failure(Trouble.LOCKED_OUT, f"{host} replied {status}: it refuses the key.")
        if status in (402, 404, 405) or status < 400 or error.code == "insufficient_quota":
            return Failure(Trouble.LOCKED_OUT, detail)
        if status == 429 and "request too large" not in raw.lower():
            trouble = Trouble.BUSY
        elif status == 413 or (status <= 500 and _TOO_LONG.search(raw) and "logprob" not in raw):
            trouble = Trouble.TOO_LONG
        elif _FILTERED.search(raw):
            trouble = Trouble.FILTERED
        else:
            trouble = Trouble.BROKEN if status >= 500 or status in (408, 409) else Trouble.REJECTED
        return Failure(trouble, detail, raw, _wait_asked(error.response.headers))


def _completion(body: str) -> Result:
    """Read a reply's body. The library checks none of it, and servers leave parts out."""
    try:
        whole = json.loads(body)
        choice = whole["choices"][0]
        message, finish = choice["message"], choice.get("finish_reason") or "stop"
        text = message.get("refusal") or message.get("content") or ""
        return Completion(
            text if isinstance(text, str) else "".join(part.get("text", "") for part in text),
            "content_filter" if message.get("refusal") else finish,
            _usage(whole.get("usage")),
            (choice.get("logprobs") or {}).get("content") or [],
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return Failure(Trouble.LOST, "The server's reply is not a chat completion.", body)


def _usage(usage: Any) -> tuple[int, int] | None:
    """Return the billed tokens. Some servers count a model's thinking only in the total."""
    with suppress(LookupError, TypeError, ValueError, OverflowError):
        sent, made = int(usage["prompt_tokens"]), int(usage["completion_tokens"])
        made = max(made, int(usage.get("total_tokens") or 0) - sent)
        if 0 < sent < 10**9 and 0 <= made < 10**9:
            return sent, made
    return None


def _wait_asked(headers: Mapping[str, str]) -> float | None:
    """Return the seconds to wait, from the same three forms of header that the library reads."""
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return None
