"""The rate limits on signing in, signing up and resetting a password.

A whole office can share one address, so an address alone never shuts anyone out.
"""

import hashlib
import ipaddress
import sys
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from crowdplatform.accounts.models import Allowance, User
from crowdplatform.accounts.rate_limits import allowances
from crowdplatform.accounts.rate_limits.allowances import Limit

GUESSES = 10
#: From an address with this many recent failures, each name gets fewer guesses.
SUSPECT_FAILURES = 50
SUSPECT_GUESSES = 3
GUESSES_FROM_ANYWHERE = 100
SIGN_UPS_A_BROWSER = 10
SIGN_UPS_AN_ADDRESS = 300
RESETS_A_BROWSER = 10
RESETS_A_MAILBOX = 3

_COOKIE = "known_browser"
_COOKIE_AGE = timedelta(days=365)


def on_sign_in(request: HttpRequest, username: str) -> list[Limit]:
    """Return the limits on an attempt to sign in.

    Guesses count against the present password, so setting a new one lifts a lockout. A browser that
    has signed in under this name has guesses that no stranger can use up.
    """
    name, address = username.casefold(), _address(request)
    hashed = User.objects.filter(username=username).values_list("password", flat=True).first() or ""
    if request.get_signed_cookie(_COOKIE, None, salt=name, max_age=_COOKIE_AGE):
        return [Limit(("known browser", name, hashed), GUESSES, 15)]
    failures = Limit(("failures", address), sys.maxsize, 15)
    guesses = SUSPECT_GUESSES if allowances.used(failures) >= SUSPECT_FAILURES else GUESSES
    return [
        Limit(("guesses", name, hashed, address), guesses, 15),
        Limit(("guesses", name, hashed), GUESSES_FROM_ANYWHERE, 60),
        failures,
    ]


def remember_browser(request: HttpRequest, response: HttpResponse, username: str) -> None:
    response.set_signed_cookie(
        _COOKIE,
        _browser(request),
        salt=username.casefold(),
        max_age=_COOKIE_AGE,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def on_sign_up(request: HttpRequest, invitation: str) -> list[Limit]:
    """Return the limits on an attempt to sign up.

    Sign-ups count for each invitation, so a link that is abused can be replaced.
    """
    return [
        Limit(("sign-ups", _browser(request)), SIGN_UPS_A_BROWSER, 60),
        Limit(("sign-ups", invitation, _address(request)), SIGN_UPS_AN_ADDRESS, 60),
    ]


def on_reset(request: HttpRequest, email: str) -> list[Limit]:
    """Return the limits on asking for a password reset.

    A stranger who uses up a mailbox's resets locks nobody out, since its owner has been sent links
    that work.
    """
    return [
        Limit(("resets from", _browser(request)), RESETS_A_BROWSER, 60),
        Limit(("resets to", email.casefold()), RESETS_A_MAILBOX, 60),
    ]


def forget(user: User) -> None:
    """Delete the counts that are kept by an account's name or email address.

    Those kept by a network address too end within the hour, and cannot be traced to the name once
    the password's hash is gone.
    """
    name = user.username.casefold()
    subjects = [
        ("known browser", name, user.password),
        ("guesses", name, user.password),
        ("resets to", user.email.casefold()),
    ]
    Allowance.objects.filter(key__in=[Limit(who, 0, 0).key for who in subjects]).delete()


def _browser(request: HttpRequest) -> str:
    """Name a browser by its CSRF cookie or, since signing in replaces that, by our own cookie."""
    remembered = request.COOKIES.get(_COOKIE, "").partition(":")[0]
    csrf_cookie = request.COOKIES.get(settings.CSRF_COOKIE_NAME, "")
    return remembered or hashlib.sha256(csrf_cookie.encode()).hexdigest()[:32]


def _address(request: HttpRequest) -> str:
    text = request.META.get("REMOTE_ADDR", "")
    try:
        address = ipaddress.IPv6Address(text)
    except ValueError:
        return text
    # One IPv6 subscriber has a whole /64.
    return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
