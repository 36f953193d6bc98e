"""The pages on which a worker looks over their recent answers, and corrects one."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Hit, Project
from crowdplatform.work import own_answers
from crowdplatform.work.assigning import handout
from crowdplatform.work.page import drawings, layout
from crowdplatform.work.page.forms import AnswersForm
from crowdplatform.work.page.layout import Layout
from crowdplatform.work.page.questionnaire import Questionnaire
from crowdplatform.work.training.feedback import in_words
from crowdplatform.work.views import hit_page

PAGE_SIZE = 20


@require_GET
@never_cache
def recent(request: HttpRequest, project_id: int) -> HttpResponse:
    worker = handout.worker_for(user_of(request), project_id)
    project = worker.project
    answers = own_answers.recent(project, worker).order_by("-pk")
    page = Paginator(answers, PAGE_SIZE).get_page(request.GET.get("page"))
    obstacles = own_answers.obstacles(project, worker, list(page))
    earlier = own_answers.earlier(list(page))
    rows = [
        _row(project, answer, [each.values for each in earlier[answer.pk]])
        | {"obstacle": obstacles.get(answer.question_id)}
        for answer in page
    ]
    context = {"project": project, "worker": worker, "page": page, "rows": rows}
    return render(request, "work/recent_answers.html", context)


def _row(project: Project, answer: Answer, earlier: list[Values]) -> dict[str, Any]:
    def lines(stored: Values) -> list[dict[str, Any]]:
        given = own_answers.as_shown(project, answer, stored)
        return [
            {
                "field": field,
                "words": in_words(field, given[key]),
                "drawing": drawings.of(field, shown, given[key]),
            }
            for key, field in project.fields.items()
            if key in given
        ]

    shown = _layout(project, answer)
    return {
        "answer": answer,
        "key": own_answers.key_of(answer),
        "layout": shown,
        "lines": lines(answer.values),
        "earlier": [lines(stored) for stored in reversed(earlier)],
    }


def _layout(project: Project, answer: Answer) -> Layout:
    question = own_answers.question_as_shown(project, answer)
    return layout.for_worker(
        project, question, own_answers.hit_of(answer), own_answers.key_of(answer)
    )


@require_http_methods(["GET", "POST"])
@never_cache
def correct(request: HttpRequest, hit_id: int, key: str) -> HttpResponse:
    hit = handout.hit_for(user_of(request), hit_id)
    back = reverse("work:recent", args=[hit.project_id])
    try:
        answer = own_answers.find(hit.project, hit, key)
    except ValidationError as refusal:
        messages.warning(request, " ".join(refusal.messages))
        return redirect(back)
    asked = replace(Questionnaire.of(hit.project, hit), can_flag=False, can_skip=False)
    is_sent, error = request.method == "POST", ""
    form = AnswersForm(asked, [key], request.POST if is_sent else _filled_in(asked, answer, key))
    if is_sent and not (error := _save(hit, key, form, answer)):
        messages.success(request, _("Your answer is saved."))
        return redirect(back)
    return hit_page.show(
        request,
        hit.project,
        {key: _layout(hit.project, answer)},
        form,
        asked,
        error=error,
        mode="correction",
        worker=hit.worker,
        action=request.path,
        exit=back,
    )


def _filled_in(asked: Questionnaire, answer: Answer, key: str) -> QueryDict:
    """Return what the page would post if the worker gave the same answer again."""
    posted, given = (
        QueryDict(mutable=True),
        own_answers.as_shown(asked.project, answer, answer.values),
    )
    for control in asked.controls(key):
        posted.setlist(control.name, list(control.show(given.get(control.field.key)).entries))
    if answer.confidence is not None:
        posted[f"confidence-{key}"] = f"{answer.confidence:g}"
    return posted


def _save(hit: Hit, key: str, form: AnswersForm, answer: Answer) -> str:
    """Store the correction, or return why not."""
    if (response := form.responses.get(key)) is None:
        return _("Nothing is saved yet. Look at your answer again.")
    confidence = response.confidence if hit.project.ask_confidence else answer.confidence
    try:
        own_answers.correct(hit, key, response.values or {}, confidence)
    except ValidationError as refusal:
        return " ".join(refusal.messages)
    return ""
