"""Every form acts once, however often a double click or a reload sends it.

Django masks the CSRF token afresh for each page, so the token tells one copy of a page from
another, and no form needs a field of its own. The first request claims a row and stores its reply
there. A repeat waits for that reply and is sent it again, cookies included, since the browser
has thrown the first one away.
"""

import json
import time
from base64 import b64decode, b64encode, urlsafe_b64encode
from collections.abc import Callable
from datetime import timedelta
from typing import Any

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac

from crowdplatform.accounts.models import Submission

REMEMBERED = timedelta(hours=1)
WAIT_SECONDS = 30.0
_POLL_SECONDS = 0.05
_FORGOTTEN = "forgotten"
#: Together they tell one browser, and one sign-in, from another.
_BROWSER_COOKIES = (settings.CSRF_COOKIE_NAME, settings.SESSION_COOKIE_NAME)


def repeatable(view: Callable[..., Any]) -> Callable[..., Any]:
    """Spare a busy view the stored reply, where sending its form again is safe anyway."""
    view.is_repeatable = True  # type: ignore[attr-defined]
    return view


def forget_replies() -> None:
    """Erase every stored reply, since any may name someone. A repeat still does not act again."""
    Submission.objects.exclude(reply="").update(reply=_FORGOTTEN)


class ActOnceMiddleware:
    """Answer a repeated form with the reply to its first sending.

    This stands before the session's middleware, whose cookie is part of the reply, and before
    the CSRF check, which would refuse the repeat of a sign-in that has changed the token.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if form := getattr(request, "claimed_form", None):
            form.finish(response)
        return response

    def process_view(self, request: HttpRequest, view: Any, *_: Any) -> HttpResponse | None:
        is_exempt = getattr(view, "csrf_exempt", False) or getattr(view, "is_repeatable", False)
        if request.method != "POST" or is_exempt:
            return None
        if settings.CSRF_COOKIE_NAME not in request.COOKIES:
            return None
        if "csrfmiddlewaretoken" not in request.POST:
            return None
        form = SentForm(request)
        deadline = time.monotonic() + WAIT_SECONDS
        while time.monotonic() < deadline:
            reply = Submission.objects.filter(pk=form.key).values_list("reply", flat=True).first()
            if reply:
                return form.replay(reply)
            if reply is None and form.claim():
                request.claimed_form = form  # type: ignore[attr-defined]
                return None
            time.sleep(_POLL_SECONDS)
        return render(request, "409.html", status=409)


class SentForm:
    def __init__(self, request: HttpRequest) -> None:
        files = [(file.name, file.size) for _, sent in request.FILES.lists() for file in sent]
        content = json.dumps([request.get_full_path(), list(request.POST.lists()), files])
        self.key = _digest("key", content).hex()
        self._page = _digest("page", request.POST["csrfmiddlewaretoken"]).hex()
        self._browser = {name: request.COOKIES.get(name, "") for name in _BROWSER_COOKIES}
        # A reply may show a new API token. Only a repeat of the request can decrypt it.
        self._cipher = Fernet(urlsafe_b64encode(_digest("reply", content)))

    @transaction.atomic
    def claim(self) -> bool:
        Submission.objects.filter(created_at__lt=timezone.now() - REMEMBERED).delete()
        _, is_first = Submission.objects.get_or_create(pk=self.key, defaults={"page": self._page})
        if is_first:
            # Pause, resume and pause from one page are three acts: only its last can be repeated.
            Submission.objects.filter(page=self._page).exclude(reply="").delete()
        return is_first

    def finish(self, response: HttpResponseBase) -> None:
        """Store the reply. After a failure, give up the claim, so that another try can act."""
        claim = Submission.objects.filter(pk=self.key)
        if response.status_code >= 400 or not isinstance(response, HttpResponse):
            claim.delete()
            return
        cookies = response.cookies
        changed = {name: cookies[name].value for name in _BROWSER_COOKIES if name in cookies}
        reply = {
            "browsers": [self._browser, self._browser | changed],
            "status": response.status_code,
            "headers": dict(response.headers),
            "cookies": [cookie.OutputString() for cookie in cookies.values()],
            "content": b64encode(response.content).decode(),
        }
        claim.update(reply=self._cipher.encrypt(json.dumps(reply).encode()).decode())

    def replay(self, stored: str) -> HttpResponse:
        reply = None if stored == _FORGOTTEN else json.loads(self._cipher.decrypt(stored))
        # Or else another site could plant its own session here, by having a sign-in repeated.
        if reply is None or self._browser not in reply["browsers"]:
            raise PermissionDenied("That form has been sent already. Reload its page.")
        content = b64decode(reply["content"])
        response = HttpResponse(content, status=reply["status"], headers=reply["headers"])
        for cookie in reply["cookies"]:
            response.cookies.load(cookie)
        return response


def _digest(purpose: str, text: str) -> bytes:
    return salted_hmac(f"{__name__}.{purpose}", text, algorithm="sha256").digest()
