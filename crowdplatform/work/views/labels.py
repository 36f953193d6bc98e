"""Looking labels up: as JSON for the picker, and as a page that needs no JavaScript."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import require_GET

from crowdplatform.projects.models import Field, Project
from crowdplatform.work.page import catalogue
from crowdplatform.work.page.catalogue import Catalogue, Entry
from taxonomy import searching

LISTED = 60
_LONGEST_QUERY = 200


@dataclass(frozen=True)
class Listing:
    entries: list[Entry]
    total: int
    under: Entry | None = None


def _with_labels(project: Project) -> dict[str, Field]:
    return {key: field for key, field in project.fields.items() if field.type.has_labels}


def _field(request: HttpRequest, project: Project) -> Field:
    """Return the field that `?field=` names, or else the first that has labels."""
    fields = _with_labels(project)
    key = request.GET.get("field") or next(iter(fields), "")
    if key not in fields:
        raise Http404
    return fields[key]


def _look_up(request: HttpRequest, labels: Catalogue) -> Listing:
    """Return the matches for `?q=`, or else the labels `?under=` one, or else the top of the
    tree.
    """
    if query := request.GET.get("q", "").strip():
        return Listing(*labels.search(query[:_LONGEST_QUERY], LISTED))
    try:
        under = labels.entries[int(request.GET["under"])] if "under" in request.GET else None
    except (KeyError, ValueError):
        raise Http404 from None
    entries = under.children if under else labels.roots
    return Listing(entries, len(entries), under)


def _page(request: HttpRequest, listing: Listing) -> Page:
    return Paginator(listing.entries, LISTED).get_page(request.GET.get("page"))


@require_GET
@gzip_page
def as_json(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    labels = catalogue.of(project, _field(request, project))
    body: dict[str, Any]
    if "letters" in request.GET:
        body = searching.plain_letters()
    elif labels.is_small and not {"q", "under"} & set(request.GET):
        body = {"all": [_described(entry) for entry in labels.entries.values()]}
    else:
        listing = _look_up(request, labels)
        body = {
            "labels": [_described(entry) for entry in _page(request, listing)],
            "total": listing.total,
            "under": listing.under and _described(listing.under),
        }
    response = JsonResponse(body, json_dumps_params={"separators": (",", ":")})
    is_current = request.GET.get("v") == project.fields_version.hex
    patch_cache_control(response, private=True, max_age=86_400 if is_current else 0)
    return response


def _described(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "parent": entry.parent,
        "name": entry.name,
        "shown": entry.shown,
        "path": entry.path,
        "description": entry.description,
        "synonyms": entry.synonyms,
        "examples": [reverse("work:example", args=[example]) for example in entry.examples],
        "children": len(entry.children),
    }


@require_GET
def guide(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    if not (fields := _with_labels(project)):
        return render(request, "work/guide.html", {"project": project})
    field = _field(request, project)
    listing = _look_up(request, catalogue.of(project, field))
    context = {
        "project": project,
        "fields": fields.values(),
        "field": field,
        "listing": listing,
        "page": _page(request, listing),
        "query": request.GET.get("q", "").strip(),
    }
    return render(request, "work/guide.html", context)
