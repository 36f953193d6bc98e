"""The OpenAPI schema, and a page to read and try it. Neither needs a token or another site."""

from functools import cache
from typing import Any

from django.http import HttpRequest, JsonResponse
from django.urls import get_script_prefix
from django.views.decorators.http import require_safe
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.generators import SchemaGenerator

from crowdplatform.api.access import TokenAuthentication


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": "The word `Token`, a space, and your token.",
        }


@cache
def build_schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)


@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    site = request.build_absolute_uri(get_script_prefix()).rstrip("/")
    return JsonResponse(build_schema() | {"servers": [{"url": site}]})
