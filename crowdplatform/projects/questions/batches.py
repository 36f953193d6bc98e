"""An import's rows are written unseen, in many short transactions, and then appear in one.

One rule hides them: a staged row is numbered past the last that the project shows.
"""

from collections.abc import Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import checks, ending
from crowdplatform.projects.models import Answer, Project, Question, Record, Worker
from crowdplatform.projects.models.people import STAGED_WORKERS
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.questions import content
from crowdplatform.projects.steps import Steps


def publish(
    project: Project,
    actor: User | None,
    *,
    question_count: int,
    columns: Sequence[dict[str, Any]] = (),
    message: str,
    counts_later: bool = False,
) -> None:
    """Show the staged rows of the locked project. `question_count` is its new total.

    Counting a million answers would hold the lock for seconds. With `counts_later`, the caller
    sees to it, and until then the project only keeps back more money than r_min needs.
    """
    adds_questions = question_count > project.question_count
    if adds_questions and project.match:
        raise ValidationError("This project makes its own questions. Add records to it instead.")
    # A draft's budget is checked when it starts.
    checks_budget = adds_questions and project.state != Project.State.DRAFT
    project.question_count = question_count
    project.last_batch += 1
    project.columns = content.merge_columns(project.columns, columns)
    project.columns = content.with_secrets_hidden(project)
    if checks_budget or not counts_later:
        answer_counts.recount(project, answer_counts.answered_by(project, project.last_batch))
    history.log(project, actor, message)
    if adds_questions:
        counters.recount(project)
        checks.check_settings(project)
        if checks_budget:
            checks.check_budget(project)
        ending.reconsider(project)
    else:
        ending.finish_if_done(project)
    counters.save_revised(project, only_added=True)


def check_none_running(project: Project) -> None:
    """Refuse a change to questions or answers while an import may have staged more of them."""
    if project.imports.filter(state="running").exists():
        raise ValidationError("An import is running. Try again when it has ended.", "busy")


def staged(project: Project) -> list[QuerySet]:
    """Return the rows that an import has staged, in an order in which they can be deleted."""
    return [
        Answer.objects.filter(project=project, number=None, batch__gt=project.last_batch),
        Question.objects.filter(project=project, number__gte=project.question_count),
        Record.objects.filter(project=project, number__gte=project.record_count),
        # Far past the last, since people go on joining meanwhile.
        Worker._base_manager.filter(project=project, number__gte=STAGED_WORKERS),
    ]


def discard(project: Project, steps: Steps) -> None:
    """Clear what a failed or crashed import staged. Only the one running import may call this."""
    for rows in staged(Project.objects.get(pk=project.pk)):
        steps.delete(rows)
