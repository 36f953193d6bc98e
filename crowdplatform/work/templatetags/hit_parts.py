"""The parts of the labelling page that every HIT repeats. They are slow to translate, so each is
rendered once for each language.
"""

import secrets
from functools import lru_cache
from urllib.parse import quote

from django import template
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.translation import get_language

from crowdplatform.accounts.models import User

register = template.Library()
# Random, so that each can only match where the template put it.
_BLANKS = {name: secrets.token_hex(16) for name in ("action", "back", "username")}


@register.simple_tag
def hit_warnings(user: User, action: str) -> SafeString:
    """Return the script's warnings, for a form that is sent to `action`."""
    text: str = _rendered(
        "work/warnings.html", get_language(), single_project=user.single_project, **_BLANKS
    )
    for name, value in {"action": action, "back": quote(action), "username": user.username}.items():
        text = text.replace(_BLANKS[name], escape(value))
    return SafeString(text)


@register.simple_tag
def hit_dialogs(**context: bool | str) -> SafeString:
    return _rendered("work/dialogs.html", get_language(), **context)


@lru_cache(maxsize=128)
def _rendered(name: str, language: str, **context: bool | str) -> SafeString:
    return render_to_string(name, context)
