"""Uploaded files."""

import mimetypes

from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_safe

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.models import Media, Question
from crowdplatform.projects.questions import content
from crowdplatform.work.assigning import handout
from crowdplatform.work.views import ranges
from taxonomy.models import Example


@require_safe
def of_hit(request: HttpRequest, hit_id: int, key: str, position: int) -> HttpResponseBase:
    hit = handout.hit_for(user_of(request), hit_id)
    number = dict(zip(hit.keys, hit.questions, strict=True)).get(key)
    if number is None or not hit.may_be_seen(timezone.now()):
        raise Http404
    question = get_object_or_404(Question.objects.of(hit.project), number=number)
    if hit.is_swapped(number):
        question = content.swapped(hit.project, question)
    parts = content.parts(hit.project, question)
    if position >= len(parts) or parts[position].media_id is None:
        raise Http404
    media = get_object_or_404(Media, project=hit.project, pk=parts[position].media_id)
    return ranges.serve(request, media.file, media.content_type)


@require_safe
def original(request: HttpRequest, media_id: int) -> HttpResponseBase:
    media = get_object_or_404(Media, pk=media_id)
    return ranges.serve(request, media.file, media.content_type)


@require_safe
def thumbnail(request: HttpRequest, media_id: int) -> HttpResponseBase:
    media = get_object_or_404(Media, pk=media_id)
    if not media.thumbnail:
        return ranges.serve(request, media.file, media.content_type)
    content_type, _ = mimetypes.guess_type(media.thumbnail.name or "", strict=False)
    return ranges.serve(request, media.thumbnail, content_type or "")


@require_safe
def example(request: HttpRequest, example_id: int) -> HttpResponseBase:
    picture = get_object_or_404(Example, pk=example_id)
    return ranges.serve(request, picture.file, picture.content_type)
