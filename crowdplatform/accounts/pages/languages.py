"""Which language a request is answered in. The admin and the API are always in English."""

from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.utils import translation
from django.utils.cache import patch_vary_headers

#: Any page takes `?language=es`, so a requester can put it in an invitation link.
PARAMETER = "language"
_REMEMBERED = timedelta(days=365)
_ENGLISH_ONLY = ("/admin/", "/api/")


def is_translated(request: HttpRequest) -> bool:
    return not request.path_info.startswith(_ENGLISH_ONLY)


class LanguageMiddleware:
    """The language that the visitor chose, or else the one that their browser asks for.

    Django's own middleware would translate the admin and the API too, and half of each at that.
    """

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not is_translated(request):
            return self.get_response(request)
        if request.method == "GET" and (chosen := _chosen(request)):
            return _remember(request, chosen)
        language = translation.get_language_from_request(request)
        with translation.override(language):
            response = self.get_response(request)
        if response.get("Content-Type", "").startswith("text/"):
            response.headers.setdefault("Content-Language", language)
            patch_vary_headers(response, ["Accept-Language", "Cookie"])
        return response


def _chosen(request: HttpRequest) -> str | None:
    try:
        return translation.get_supported_language_variant(request.GET[PARAMETER].lower())
    except LookupError:  # There is no such parameter, or no such language.
        return None


def _remember(request: HttpRequest, language: str) -> HttpResponseBase:
    """Remember the chosen language, and redirect to the same page.

    The parameter is dropped, so that going back to this page does not undo a later choice.
    """
    query = request.GET.copy()
    del query[PARAMETER]
    # With its host, since a path that begins with two slashes would name another site.
    page = request.build_absolute_uri("?").removesuffix("?")
    response = HttpResponseRedirect(f"{page}?{query.urlencode()}" if query else page)
    response.set_cookie(
        settings.LANGUAGE_COOKIE_NAME,
        language,
        max_age=_REMEMBERED,
        path=settings.SESSION_COOKIE_PATH,
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
    return response
