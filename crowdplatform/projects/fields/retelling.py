"""Bringing a long feed in line with labels that were renamed, merged or moved.

Each settled result that now reads otherwise gets a new event. Finding them all would hold the lock
for minutes in a large project, so a background job goes through the feed in steps.
"""

from collections.abc import Sequence

from django.db.models import QuerySet

from crowdplatform import sql
from crowdplatform.projects import feed
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.steps import Steps

#: With up to this many settled questions, the edit itself brings the feed in line.
MOST_AT_ONCE = 1_000


def put_off(project: Project) -> QuerySet[Question]:
    """Leave a long feed to the job, and return the questions that the edit must see to itself.

    The project is locked, and the caller saves it.
    """
    every = Question.objects.visible(project)
    if project.settled_count <= MOST_AT_ONCE:
        return every
    project.unchecked_events = project.last_settlement
    return every.filter(known__isnull=False)


def due() -> QuerySet[Project]:
    return Project.objects.filter(unchecked_events__gt=0)


def rows(project: Project) -> int:
    return project.unchecked_events


def run(project_id: int) -> None:
    left = due().filter(pk=project_id).values_list("unchecked_events", flat=True).first()
    Steps(project_id).write(range(left or 0), _check_the_latest)


def _check_the_latest(project: Project, step: Sequence[int]) -> None:
    """Check as many events as the step is long. Another edit may have added to them meanwhile."""
    last, shortfall = project.unchecked_events, project.shortfall
    project.unchecked_events = max(last - len(step), 0)
    events = project.settlements.filter(number__gt=project.unchecked_events, number__lte=last)
    questions = Question.objects.filter(pk__in=list(events.values_list("question", flat=True)))
    project.shortfall -= counters.shortfall_of(project, questions)
    feed.follow_fields(project, questions)
    project.shortfall += counters.shortfall_of(project, questions)
    if project.shortfall > shortfall:
        ending.reconsider(project)
    sql.update(project, "unchecked_events", "shortfall", "state", "ending")
