"""Lists come a page at a time. A cursor is a place in the order, so no page costs more than the
first, and rows that arrive meanwhile shift nothing."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.utils.urls import replace_query_param

from crowdplatform.projects.models.questions import QuestionQuerySet


class PageQuery(serializers.Serializer):
    cursor = serializers.RegexField(
        r"^[0-9]{1,15}$", required=False, help_text="Do not build one: follow `next`."
    )
    limit = serializers.IntegerField(min_value=1, max_value=1000, default=100)


@dataclass
class Page:
    results: list[Any]
    next: str | None


def cut(request: Request, query: dict[str, Any], rows: QuerySet, key: str = "pk") -> Page:
    """Return the page that the query asks for, in the order of `key`, which must be unique."""
    limit = query["limit"]
    found = list(rows.filter(**{f"{key}__gte": start(query)}).order_by(key)[: limit + 1])
    if len(found) <= limit:
        return Page(found, None)
    cursor = getattr(found[limit], key)
    return Page(found[:limit], replace_query_param(request.build_absolute_uri(), "cursor", cursor))


def cut_among(
    request: Request, query: dict[str, Any], rows: QuestionQuerySet, numbers: NDArray
) -> Page:
    """Return what `cut` does of the questions that have these sorted numbers."""
    numbers = numbers[np.searchsorted(numbers, start(query)) :][: query["limit"] + 1]
    found = rows.filter(number__in=numbers.tolist()).with_place()
    return cut(request, query, found, "place")


def start(query: dict[str, Any]) -> int:
    return int(query.get("cursor", 0))


def filters(query: dict[str, Any]) -> dict[str, Any]:
    others = {*PageQuery._declared_fields, "field"}
    return {name: value for name, value in query.items() if name not in others}


@cache
def page_of(item: type[serializers.Serializer]) -> type[serializers.Serializer]:
    fields = {"next": serializers.URLField(allow_null=True), "results": item(many=True)}
    return type(
        f"{item.__name__.removesuffix('Serializer')}Page", (serializers.Serializer,), fields
    )
