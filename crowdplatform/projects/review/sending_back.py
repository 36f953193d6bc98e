"""Questions that a reviewer wants more answers to. They are handed out first.

This only chooses where the budget goes: r_max, and the money that r_min needs, hold as ever.
"""

from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects import feed, history
from crowdplatform.projects.models import Project, Question, Settlement
from crowdplatform.projects.money import counters
from crowdplatform.projects.money.ledger import Ledger

USUAL, MOST = 2, 10


def waiting(project: Project) -> QuerySet[Question]:
    return _sent(project).filter(counted_answers__lt=F("wanted_answers"), is_open=True)


def obstacle(project: Project, question: Question) -> str:
    """Return why the question can get no more answers, or an empty string if it can."""
    if project.state == Project.State.FINISHED:
        return "The project is finished, so it gets no more answers."
    if project.compare:
        return "While policies are compared, only they choose which questions get more answers."
    if project.r_max is not None and question.counted_answers >= project.r_max:
        return f"It has as many answers as a question may: {project.r_max:,}."
    is_funded = question.counted_answers < project.r_min
    if not (is_funded or Ledger.read(project, timezone.now()).spare(1)):
        return "The budget has nothing to spare for more answers."
    return ""


def ask(project: Project, actor: User, question: Question, more: int) -> None:
    """Ask the crowd for more answers. The question must have been read under the project's lock."""
    if not 1 <= more <= MOST:
        raise ValidationError({"answers": f"Ask for 1 to {MOST} more answers."})
    if reason := obstacle(project, question):
        raise ValidationError(reason)
    if project.r_max is not None:
        more = min(more, project.r_max - question.counted_answers)
    _want(project, question, question.counted_answers + more)
    message = f"Sent “{question}” back for {more} more answer{'s' * (more > 1)}."
    history.log(project, actor, message)


def cancel(project: Project, actor: User, question: Question) -> None:
    """Stop asking for more answers, under the lock. Those already given or handed out stay."""
    _want(project, question, None)
    history.log(project, actor, f"Stopped asking for more answers to “{question}”.")


def _sent(project: Project) -> QuerySet[Question]:
    return Question.objects.visible(project).filter(wanted_answers__isnull=False)


def _want(project: Project, question: Question, answers: int | None) -> None:
    row = Question.objects.filter(pk=question.pk)
    row.update(wanted_answers=answers)
    if answers:
        feed.take_back(project, row, Settlement.Reason.REOPENED)
    project.has_sent_back = answers is not None or _sent(project).exists()
    counters.recount(project)
    counters.save_revised(project)
