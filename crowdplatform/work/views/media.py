"""Uploaded files, each for those who may see it and nobody else."""

import mimetypes

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from crowdplatform.projects import content
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.work.views import access, ranges
from taxonomy.models import Example


@require_safe
def of_hit(request: HttpRequest, hit_id: int, key: str, position: int) -> HttpResponseBase:
    user = access.viewer(request)
    hit = access.hit_or_404(user, hit_id)
    number = dict(zip(hit.keys, hit.questions, strict=True)).get(key)
    if number is None or not access.may_see(user, hit):
        raise Http404
    question = get_object_or_404(Question.objects.of(hit.project), number=number)
    parts = content.parts(hit.project, question)
    if position >= len(parts) or parts[position].media_id is None:
        raise Http404
    media = get_object_or_404(Media, project=hit.project, pk=parts[position].media_id)
    return ranges.serve(request, media.file, media.content_type)


@require_safe
def original(request: HttpRequest, media_id: int) -> HttpResponseBase:
    media = _managed(request, media_id)
    return ranges.serve(request, media.file, media.content_type)


@require_safe
def thumbnail(request: HttpRequest, media_id: int) -> HttpResponseBase:
    media = _managed(request, media_id)
    if not media.thumbnail:
        return ranges.serve(request, media.file, media.content_type)
    content_type, _ = mimetypes.guess_type(media.thumbnail.name or "", strict=False)
    return ranges.serve(request, media.thumbnail, content_type or "")


@require_safe
def example(request: HttpRequest, example_id: int) -> HttpResponseBase:
    taxonomies = access.projects_open_to(access.viewer(request)).values("taxonomy")
    picture = get_object_or_404(Example, pk=example_id, label__taxonomy__in=taxonomies)
    return ranges.serve(request, picture.file, picture.content_type)


def _managed(request: HttpRequest, media_id: int) -> Media:
    projects = Project.objects.managed_by(access.viewer(request))
    return get_object_or_404(Media, pk=media_id, project__in=projects)
