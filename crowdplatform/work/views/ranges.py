"""Sending a stored file, whole or in part. Players seek by `Range`, which Django ignores."""

import re
from typing import Any

from django.db.models.fields.files import FieldFile
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase

#: A player asks for all the rest and then reads at playing speed, which would tie up a thread.
#: Given less, it asks again.
LONGEST_RANGE = 4 * 2**20
_RANGE = re.compile(r"bytes=([0-9]{0,18})-([0-9]{0,18})")
_PASSIVE_TYPE = re.compile(r"(image|audio|video)/[\w.-]+")  # No `+xml`: an SVG can hold script.


def serve(request: HttpRequest, stored: FieldFile, content_type: str) -> HttpResponseBase:
    try:
        file = stored.storage.open(stored.name or "")
    except FileNotFoundError:
        raise Http404 from None
    if not _PASSIVE_TYPE.fullmatch(content_type):
        content_type = "application/octet-stream"
    response: HttpResponseBase
    span = _span(request.headers.get("Range", ""), file.size)
    if span is None:
        response = FileResponse(file, content_type=content_type)
        # The stored name would let workers recognise a gold question, as would an ETag.
        del response["Content-Disposition"]
    else:
        with file:
            response = _part(file, span[:LONGEST_RANGE], content_type)
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, max-age=3600"
    return response


def _span(header: str, size: int) -> range | None:
    """Return the bytes asked for, or None for a header that is to be ignored, such as several
    ranges.
    """
    match = _RANGE.fullmatch(header.strip())
    if not match or not any(match.groups()):
        return None
    first, last = match.groups()
    if not first:
        return range(max(0, size - int(last)), size)
    if last and int(last) < int(first):
        return None
    return range(int(first), min(int(last) + 1, size) if last else size)


def _part(file: Any, span: range, content_type: str) -> HttpResponse:
    if not span:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    if hasattr(file, "obj"):
        # On S3, seeking would first download the whole object.
        body = file.obj.get(Range=f"bytes={span[0]}-{span[-1]}")["Body"].read()
    else:
        file.seek(span[0])
        body = file.read(len(span))
    headers = {"Content-Range": f"bytes {span[0]}-{span[-1]}/{file.size}"}
    return HttpResponse(body, content_type, status=206, headers=headers)
