"""The pages on which a worker learns: the practice round, and their feedback."""

from dataclasses import replace

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_safe

from crowdplatform.accounts.views import user_of
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Media, Question, Worker
from crowdplatform.projects.questions import content
from crowdplatform.work.assigning import handout
from crowdplatform.work.page import layout
from crowdplatform.work.page.forms import AnswersForm
from crowdplatform.work.page.questionnaire import Questionnaire
from crowdplatform.work.training import feedback, practice
from crowdplatform.work.views import hit_page, ranges

_KEY = "practice"


@require_GET
@never_cache
def next_practice(request: HttpRequest, project_id: int) -> HttpResponse:
    worker = handout.worker_for(user_of(request), project_id)
    if question := practice.untried(worker.project, worker).first():
        return redirect("work:try", project_id, question.pk)
    return redirect("work:hit", project_id)


@require_http_methods(["GET", "POST"])
@never_cache
def try_question(request: HttpRequest, project_id: int, question_id: int) -> HttpResponse:
    worker = handout.worker_for(user_of(request), project_id)
    project, form = worker.project, None
    asked = replace(Questionnaire.of(project), asks_confidence=False, can_flag=False)
    try:
        if request.method == "POST":
            form = AnswersForm(asked, [_KEY], request.POST)
            if not form.error:
                given = form.responses[_KEY].values or {}
                return _verdict(
                    request, worker, practice.attempt(worker, question_id, given), given
                )
        question = practice.show(worker, question_id)
    except Question.DoesNotExist:  # The round has changed since the page was drawn.
        return redirect("work:practice", project_id)
    if not form and worker.tries.filter(question=question).exists():
        return _verdict(request, worker, question, None)
    total, left = practice.questions(project, worker).count(), practice.untried(project, worker)
    return hit_page.show(
        request,
        project,
        {_KEY: layout.for_lesson(project, question)},
        form,
        asked,
        error=form.error if form else "",
        mode="practice",
        worker=worker,
        action=request.path,
        place=total - left.exclude(pk=question.pk).count(),
        total=total,
    )


def _verdict(
    request: HttpRequest, worker: Worker, question: Question, given: Values | None
) -> HttpResponse:
    """Show how a try went. Its values are not stored, so a reload shows the right answer alone."""
    context = {
        "project": worker.project,
        "example": feedback.Example(worker.project, question, given or {}),
        "has_answered": bool(given),
        "left": practice.untried(worker.project, worker).count(),
    }
    return render(request, "work/practice_verdict.html", context)


@require_GET
@never_cache
def read_feedback(request: HttpRequest, project_id: int) -> HttpResponse:
    worker = handout.worker_for(user_of(request), project_id)
    project, notes = worker.project, feedback.read_notes(worker)
    noted = {note.feedback.question_id for note in notes}
    matches = feedback.standing(project, worker) if project.show_standing else {}
    context = {
        "project": project,
        "worker": worker,
        "notes": notes,
        "mistakes": [e for e in feedback.read_mistakes(worker) if e.question.pk not in noted],
        "standing": [
            (project.fields[key], None if match is None else round(100 * match))
            for key, match in matches.items()
        ],
        "step": feedback.BLOCK,
        "tries": worker.tries.count(),
        "right_tries": worker.tries.filter(is_right=True).count(),
        "can_practise": practice.untried(project, worker).exists(),
    }
    return render(request, "work/feedback.html", context)


@require_safe
def media(
    request: HttpRequest, project_id: int, question_id: int, position: int
) -> HttpResponseBase:
    worker = handout.worker_for(user_of(request), project_id)
    question = get_object_or_404(feedback.revealed_to(worker.project, worker), pk=question_id)
    parts = content.parts(worker.project, question)
    if position >= len(parts) or parts[position].media_id is None:
        raise Http404
    file = get_object_or_404(Media, project=project_id, pk=parts[position].media_id)
    return ranges.serve(request, file.file, file.content_type)
