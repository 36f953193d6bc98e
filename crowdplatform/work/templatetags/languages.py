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
    """As HTML spells it: `en-GB`, `zh-Hans`."""
    return translation.to_locale(language).replace("_", "-")


@register.inclusion_tag("language_menu.html", takes_context=True)
def language_menu(context: template.Context) -> dict[str, Any]:
    """Empty in the admin, and on an error page that is drawn without a request."""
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
    """The catalogue that `work/text.js` reads. An English page needs none."""
    if translation.get_language() == settings.LANGUAGE_CODE:
        return ""
    return format_html('<script src="{}"></script>', reverse("work:translations"))
