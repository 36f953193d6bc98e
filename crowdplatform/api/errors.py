"""One shape for every refusal: `{"error": {"code", "message", "fields"}}`."""

import logging
from collections.abc import Iterator
from typing import Any

from django.core import exceptions as django_errors
from django.db import InterfaceError, OperationalError
from django.http import Http404
from rest_framework import exceptions, serializers, views
from rest_framework.response import Response

from assignment import InputError
from crowdplatform.exchange.readers.uploads.source import BadFile

logger = logging.getLogger(__name__)

MAX_FAULTS = 20
CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    409: "busy",
    413: "too_large",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
    503: "unavailable",
}
_WHOLE = ("non_field_errors", django_errors.NON_FIELD_ERRORS)


class Fault(serializers.Serializer):
    code = serializers.ChoiceField(list(CODES.values()))
    message = serializers.CharField(help_text="For people. Its wording may change.")
    fields = serializers.DictField(  # type: ignore[assignment]
        child=serializers.ListField(child=serializers.CharField()),
        help_text="Reasons by field, such as `answers.2.label`; empty if no field is at fault.",
    )


class Error(serializers.Serializer):
    error = Fault()


class Busy(exceptions.APIException):
    status_code = 409


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = "The request is too large. Send it in parts, or as a file to `imports/`."


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The site cannot reach its database or its files. Try again shortly."


def handle(error: Exception, context: dict[str, Any]) -> Response:
    refusal = _as_refusal(error)
    response = views.exception_handler(refusal, context)
    assert response is not None
    faults = list(_flatten(refusal.detail))[:MAX_FAULTS]
    fields: dict[str, list[str]] = {}
    for field, reason in faults:
        if field:
            fields.setdefault(field, []).append(reason)
    message = " ".join(f"{field}: {reason}" if field else reason for field, reason in faults[:3])
    response.data = {
        "error": {"code": CODES[refusal.status_code], "message": message, "fields": fields}
    }
    return response


def _as_refusal(error: Exception) -> exceptions.APIException:
    match error:
        case exceptions.APIException():
            return error
        case django_errors.ValidationError(code="busy"):
            return Busy(error.messages)
        case django_errors.ValidationError():
            return exceptions.ValidationError(serializers.as_serializer_error(error))
        case InputError() | BadFile():
            return exceptions.ValidationError(str(error))
        case Http404() | django_errors.ObjectDoesNotExist():
            return exceptions.NotFound()
        case (
            django_errors.RequestDataTooBig()
            | django_errors.TooManyFilesSent()
            | django_errors.TooManyFieldsSent()
        ):
            return TooLarge()
    logger.error("An API request failed", exc_info=error)
    if isinstance(error, OperationalError | InterfaceError | OSError):
        return Unavailable()
    return exceptions.APIException()


def _flatten(detail: object, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    if isinstance(detail, dict):
        for key, inner in detail.items():
            yield from _flatten(inner, path if key in _WHOLE else (*path, str(key)))
    elif isinstance(detail, list):
        for index, inner in enumerate(detail):
            yield from _flatten(inner, path if isinstance(inner, str) else (*path, str(index)))
    else:
        yield ".".join(path), str(detail)
