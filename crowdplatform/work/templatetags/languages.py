"""Template tags for the language of workers' pages."""

from typing import Any

from django import template
from django.conf import settings
from django.urls import reverse
from django.utils import translation
from django.utils.html import format_html

from crowdplatform.accounts.pages import languages

register = template.Library()


@register.filter
def language_tag(language: str) -> str:
    """Return a language as HTML spells it, such as `en-GB` or `zh-Hans`."""
    return translation.to_locale(language).replace("_", "-")


@register.inclusion_tag("language_menu.html", takes_context=True)
def language_menu(context: template.Context) -> dict[str, Any]:
    """Return the menu of languages, which is empty in the admin and on an error page with no
    request.
    """
    request = context.get("request")
    if request is None or not languages.is_translated(request):
        return {}
    return {
        "query": request.GET,
        "languages": settings.LANGUAGES,
        "current": translation.get_language(),
    }


@register.simple_tag
def script_translations() -> str:
    """Return the script tag for the translations that `work/text.js` reads. English needs none."""
    if translation.get_language() == settings.LANGUAGE_CODE:
        return ""
    return format_html('<script src="{}"></script>', reverse("work:translations"))
