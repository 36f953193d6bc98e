"""What a first start needs: a turn alone with the database, and an administrator's account."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.files import locks
from django.db import connection

from crowdplatform import sql
from crowdplatform.accounts.models import User

#: This may be any number on which no other user of the database takes an advisory lock.
SET_UP_LOCK = 0x63726F7764


@dataclass(frozen=True)
class SignIn:
    username: str
    password: str
    role: str


@contextmanager
def alone() -> Iterator[None]:
    """Hold the lock on setting up the site.

    Web processes that start together take turns, so that only the first one migrates.
    """
    if connection.vendor == "sqlite":
        with (settings.DATA / "set-up.lock").open("wb") as file:
            locks.lock(file, locks.LOCK_EX)
            yield
    else:
        with sql.advisory_lock(SET_UP_LOCK):
            yield


def new_account(username: str, role: str, **flags: Any) -> tuple[User, SignIn]:
    # It has no capitals or look-alikes, because people type it from a terminal into a phone.
    letters = "abcdefghjkmnpqrstuvwxyz23456789"
    password = "-".join("".join(secrets.choice(letters) for _ in range(5)) for _ in range(3))
    user = User.objects.create_user(username, password=password, **flags)
    return user, SignIn(username, password, role)


def ensure_operator() -> list[SignIn]:
    """Make a superuser if the site has passwords and no superuser, and return its sign-in.

    Otherwise nobody could sign in to make one.
    """
    if not settings.PASSWORDS or User.objects.filter(is_superuser=True).exists():
        return []
    # Never promote an account that has the name already: anyone invited may have chosen it.
    taken = User.objects.filter(username__iexact="admin").exists()
    username = f"admin-{secrets.token_hex(2)}" if taken else "admin"
    return [new_account(username, "runs the site", is_staff=True, is_superuser=True)[1]]
