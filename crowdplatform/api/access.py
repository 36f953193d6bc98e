"""Who is calling, and how often they may."""

import time
from collections import Counter
from functools import lru_cache

from django.conf import settings
from rest_framework.authentication import BaseAuthentication
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle

from crowdplatform.accounts import tokens
from crowdplatform.accounts.models import User

STRANGER_RATE = 300


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        user = tokens.user_of(request.META.get("HTTP_AUTHORIZATION", ""))
        return (user, None) if user else None

    def authenticate_header(self, request: Request) -> str:
        return "Token"


class Throttle(BaseThrottle):
    """A limit on requests a minute, for each account or, with no valid token, for each address.

    Each process counts for itself, so the workers' routes wait for neither Redis nor a write.
    """

    def allow_request(self, request: Request, view: object) -> bool:
        if request.user.is_authenticated:
            caller, rate = str(request.user.pk), settings.API_RATE
        else:
            caller, rate = request.META.get("REMOTE_ADDR", ""), STRANGER_RATE
        requests = _requests_in(int(time.time() // 60))
        requests[caller] += 1
        return bool(requests[caller] <= rate)

    def wait(self) -> float:
        return 60 - time.time() % 60


@lru_cache(maxsize=1)
def _requests_in(minute: int) -> Counter[str]:
    return Counter()
