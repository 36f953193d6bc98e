"""Reading the operator's variables. A wrong one is refused by name, with what to write instead."""

import os
import re
import sys
import warnings
from collections.abc import Collection
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from django.core.exceptions import ImproperlyConfigured
from environ import Env

from crowdplatform import extras
from crowdplatform.accounts.sign_on.provider import Rule
from crowdplatform.llm.endpoints import DEFAULT, SIMULATED, Endpoint

_TRUE, _FALSE = ("1", "true", "yes", "on"), ("0", "false", "no", "off")
_HOST = re.compile(r"(?P<host>[\w-]{1,63}(\.[\w-]{1,63})*|\[[0-9a-f:]+\])(:(?P<port>\d{1,5}))?")


def text(name: str, default: str = "") -> str:
    """Return an environment variable's value, or the default.

    An empty variable counts as unset, since Compose and systemd pass an unset one that way.
    """
    return os.environ.get(name, "").strip() or default


def number(name: str, default: int, *, least: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < least:
        raise ImproperlyConfigured(f"{name} is {value!r}. Give a whole number from {least} up.")
    return int(value)


def choice(name: str, choices: Collection[str], default: str) -> str:
    value = text(name, default)
    if value.lower() not in choices:
        raise ImproperlyConfigured(f"{name} is {value!r}. Give one of {', '.join(choices)}.")
    return value.lower()


def cores() -> int:
    """Count the cores that this process may use, or all of them where the system does not say."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def switch(name: str, *, default: bool = False) -> bool:
    return choice(name, _TRUE + _FALSE, str(default)) in _TRUE


def rule(name: str) -> Rule | None:
    value = text(name)
    try:
        return Rule.parse(value) if value else None
    except ValueError:
        raise ImproperlyConfigured(
            f"{name} is {value!r}. Give claims with their values, such as groups=leads; sub=42."
        ) from None


def hosts(name: str) -> list[tuple[str, int | None]]:
    """Read a list of hosts that is parted by commas. Each host may have a port."""
    found = []
    for entry in filter(None, map(str.strip, text(name).lower().split(","))):
        if not (parts := _HOST.fullmatch(entry)):
            raise ImproperlyConfigured(
                f"{name} has {entry!r}. Give hosts parted by commas, each with or without a port, "
                "such as hooks.example.org, pipeline:8080."
            )
        found.append((parts["host"].strip("[]"), int(parts["port"]) if parts["port"] else None))
    return found


def time_zone(name: str) -> str:
    value = text(name, "UTC")
    try:
        return ZoneInfo(value).key
    except (KeyError, ValueError, OSError):
        raise ImproperlyConfigured(
            f"{name} is {value!r}. Give a time zone's name, such as Europe/London."
        ) from None


def database(name: str) -> dict[str, Any] | None:
    if not (url := _url(name, ("postgres", "postgresql", "sqlite"), "postgres://user@host/name")):
        return None
    # It warns of a URL that it cannot read, and the warning would show the password.
    with warnings.catch_warnings(action="ignore"):
        config = Env.db_url_config(url)
    if url.startswith("postgres"):
        _require("psycopg", "postgres", name)
    return config


def redis(name: str) -> str:
    return _url(name, ("redis", "rediss"), "redis://host:6379/0")


def web_address(name: str) -> str:
    return _url(name, ("https", "http"), "https://host/path")


def endpoints(prefix: str) -> dict[str, Endpoint]:
    """Read the endpoint `PREFIX_URL`, and any further ones such as `PREFIX_LOCAL_URL`."""
    found = {}
    for variable in sorted(os.environ, key=lambda name: (name != f"{prefix}_URL", name)):
        parts = re.fullmatch(rf"({prefix}(?:_(\w{{1,50}}))?)_URL", variable)
        if not (parts and (url := _url(variable, ("https", "http"), "http://host:8080/v1"))):
            continue
        name, key = (parts[2] or DEFAULT).lower(), text(f"{parts[1]}_KEY")
        if name == SIMULATED:
            raise ImproperlyConfigured(f"{variable} has the demo's name. Choose another.")
        if not (key.isascii() and key.isprintable()):
            raise ImproperlyConfigured(f"{parts[1]}_KEY has a character that no key can have.")
        models = tuple(filter(None, map(str.strip, text(f"{parts[1]}_MODELS").split(","))))
        found[name] = Endpoint(name, url.rstrip("/").removesuffix("/chat/completions"), key, models)
    return found


def mail(name: str) -> dict[str, Any] | None:
    url = _url(name, Env.EMAIL_SCHEMES, "smtp+tls://user:password@host:587")
    return Env.email_url_config(url) if url else None


def bucket(name: str) -> str:
    if value := text(name):
        _require("storages", "s3", name)
    return value


def _url(name: str, schemes: Collection[str], example: str) -> str:
    if not (value := text(name)):
        return ""
    try:
        url = urlsplit(value)
        # `port` raises where a password's `/`, `#` or `?` has cut the address short.
        is_sound = url.scheme in schemes and url.port != 0 and "://" in value
    except ValueError:
        is_sound = False
    if not is_sound:
        # The value is not shown, since it may hold a password.
        raise ImproperlyConfigured(
            f"{name} cannot be read. Write it as {example}, with any punctuation in a password "
            "percent-encoded, or unset it."
        )
    return value


def _require(module: str, extra: str, name: str) -> None:
    if not find_spec(module):
        raise ImproperlyConfigured(
            f"{name} needs the extra `{extra}`. Run: {extras.install_command(extra)}"
        )
