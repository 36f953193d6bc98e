"""The labelling page. Work, practice, quizzes, audits and previews all show the same one."""

import secrets
from functools import lru_cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.safestring import SafeString
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from crowdplatform.projects.models import Hit, Project
from crowdplatform.work import audits
from crowdplatform.work.assigning import handout
from crowdplatform.work.page import layout, suggestions
from crowdplatform.work.page.forms import CONFIDENCES, AnswersForm, Entered
from crowdplatform.work.page.layout import Layout
from crowdplatform.work.page.questionnaire import Questionnaire
from crowdplatform.work.views import study_page

#: Instructions up to this long stay in view; longer ones fold away after a worker's first HIT.
SHORT_INSTRUCTIONS = 240
#: The page itself loads this many questions' media, and its script keeps ahead from there.
PRELOADED = 3


def next_path(hit: Hit) -> str:
    return reverse(
        "work:audit" if hit.kind == Hit.Kind.AUDIT else "work:hit", args=[hit.project_id]
    )


def exit_path(hit: Hit) -> str:
    """Return where someone goes after giving the HIT back."""
    if hit.kind == Hit.Kind.AUDIT:
        return reverse("admin:dashboard", args=[hit.project_id])
    if hit.kind == Hit.Kind.QUIZ and hit.worker and hit.worker.participation_id:
        return next_path(hit)  # Their study is over, and that page has their code.
    return reverse("work:home")


def show_hit(
    request: HttpRequest, hit: Hit, form: AnswersForm | None = None, error: str = ""
) -> HttpResponse:
    action = reverse("work:submit", args=[hit.pk])
    removed = {key: bool(form and key in form.responses) for key in hit.removed}
    if removed and not hit.asked:
        context = {"project": hit.project, "action": action, "removed": removed}
        return render(request, "work/removed_hit.html", context)
    layouts = {
        key: layout.for_worker(hit.project, question, hit, key)
        for key, question in handout.asked(hit).items()
    }
    seconds_left = max(0, int((hit.expires_at - timezone.now()).total_seconds()))
    return show(
        request,
        hit.project,
        layouts,
        form,
        error=error,
        mode=hit.kind,
        tally=audits.tally(hit) if hit.kind == Hit.Kind.AUDIT else None,
        hit=hit,
        suggestions=suggestions.in_words(hit),
        worker=hit.worker,
        quota=study_page.quota_of(hit.worker),
        action=action,
        removed=removed,
        exit=exit_path(hit),
        # An audit's labels are taken however late they come.
        seconds_left=str(seconds_left) if hit.worker_id else "",
    )


def show(
    request: HttpRequest,
    project: Project,
    layouts: dict[str, Layout],
    form: AnswersForm | None,
    asked: Questionnaire | None = None,
    place: int = 1,
    total: int = 0,
    **context: Any,
) -> HttpResponse:
    """Render the page. Where it has some of `total` questions, `place` is that of its first."""
    asked = asked or Questionnaire.of(project, context.get("hit"))
    questions, language = [], get_language()
    heading = _("Question %(number)s of %(count)s")
    for position, (key, parts) in enumerate(layouts.items()):
        if form:
            controls = _controls(asked, key, form.entered[key])
        else:
            controls = SafeString(_blank_controls(asked, language).replace(_ANY_KEY, key))
        is_lazy, suggestion = position >= PRELOADED, context.get("suggestions", {}).get(key)
        title = heading % {"number": place + position, "count": total or len(layouts)}
        questions.append((title, key, parts, is_lazy, controls, suggestion))
    searched = [labels for labels in asked.catalogues if not labels.has_shortcuts]
    context |= {
        "project": project,
        "questions": questions,
        "conditions": asked.conditions,
        "has_labels": bool(asked.catalogues),
        "has_search": bool(searched),
        "is_one_tap": asked.controls(_ANY_KEY)[0].is_one_tap,
        "initials": "".join(sorted({key for labels in searched for key in labels.initials})),
        "folds_instructions": len(project.instructions) > SHORT_INSTRUCTIONS,
    }
    return render(request, "work/hit.html", context, status=400 if context["error"] else 200)


# Random, so that it is in no label's text and can only match where the template put it.
_ANY_KEY = secrets.token_hex(16)


@lru_cache(maxsize=32)
def _blank_controls(asked: Questionnaire, language: str) -> str:
    """Render empty controls.

    They are the same for every question, so they are cached by language.
    """
    return _controls(asked, _ANY_KEY, Entered(asked.controls(_ANY_KEY)))


def _controls(asked: Questionnaire, key: str, entered: Entered) -> SafeString:
    context = {
        "key": key,
        "entered": entered,
        "is_one_tap": entered.controls[0].is_one_tap,
        "confidences": CONFIDENCES.items() if asked.asks_confidence else (),
        "can_flag": asked.can_flag,
        "can_skip": asked.can_skip,
    }
    return render_to_string("work/controls.html", context)
