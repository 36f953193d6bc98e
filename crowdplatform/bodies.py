"""Refusing an oversized request by its stated length, before any of it is parsed."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest, HttpResponse, HttpResponseBase

#: The most that anyone but a requester may send. A HIT's answers need a small part of it.
SMALL_BODY_BYTES = 4 * 2**20


def is_small(request: HttpRequest) -> bool:
    length = request.META.get("CONTENT_LENGTH", "")
    return not str(length).isdecimal() or int(length) <= SMALL_BODY_BYTES


class BodyLimitMiddleware:
    """Only a requester may post a large form. The API's parsers apply the same rule to tokens.

    It stands before every middleware that reads a form.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        is_api = getattr(getattr(view, "cls", None), "applies_access_rule", False)
        if is_small(request) or is_api or getattr(request.user, "is_requester", False):
            return None
        reason = f"The request is over {SMALL_BODY_BYTES // 2**20} MiB. Sign in, or send less."
        return HttpResponse(reason, status=413, content_type="text/plain")
