"""Telling the requests of the labelling page's script from those of the browser itself."""

from django.http import HttpRequest


def is_from_script(request: HttpRequest) -> bool:
    """Whether `sending.js` made the request. It wants the next page in the reply."""
    return request.META.get("HTTP_PREFER") == "return=representation"
