"""Noting which results the requester has taken, and letting go of them when they ask."""

from collections.abc import Iterator
from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Max, Min
from django.dispatch import Signal
from numpy.typing import NDArray

from crowdplatform.accounts.models import User
from crowdplatform.learning import progress
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.review import auditing
from crowdplatform.results import snapshots
from crowdplatform.results.delivered import clusters, holding
from crowdplatform.results.models import Delivered, DeliveredPage
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import summary
from crowdplatform.results.refit.catching_up import catch_up

#: With `project`. A receiver in a layer above returns True while it has more labels to bring.
is_at_work = Signal()


class Status(NamedTuple):
    #: When the results that are held were last delivered, or None.
    delivered_at: datetime | None
    #: How many of them an update would change, as of the latest refit. Each field's counts.
    outdated: int


def status(project: Project) -> Status:
    if not (delivered := holding.in_force(project)):
        return Status(None, 0)
    outdated = sum(figures.outdated for figures in summary.read_all(project).values())
    return Status(delivered.created_at, outdated)


def note_taken(project: Project) -> None:
    """Note that the requester is taking the results away, as they stand after `catch_up`.

    A finished project's are final. Any other's are provisional: see `holding.review_provisional`.
    Results that are still being worked out are not noted at all.
    """
    if project.arm:
        return
    current = snapshots.in_force(project).filter(snapshots.MAY_STAND, revision=project.revision)
    covered = current.values_list("last_answer", flat=True).first()
    if covered is None or progress.read(project).state == progress.State.ENCODING:
        return
    is_final = (
        project.state == Project.State.FINISHED
        and covered == project.last_answer
        and summary.read(project).answers > 0
        and not any(is_busy for _, is_busy in is_at_work.send(None, project=project))
    )
    if project.match and not is_final:  # Its first clusters are too poor to keep unasked.
        return
    noted = project.delivered.filter(
        is_whole=True, revision=project.revision, last_answer=project.last_answer
    )
    if not noted.filter(is_final__gte=is_final).exists():
        _record(project, is_final)


def keep(project: Project, actor: User) -> None:
    """Hold the results as they stand, whatever state the project is in."""
    catch_up(project)
    if not (project.question_count and _record(project, is_final=True)):
        raise ValidationError("There are no results to keep, or they have just changed.")
    with locked(project.pk) as project:
        history.log(project, actor, "Kept the results as they stand.")
        counters.save_revised(project)


def update(project: Project, actor: User) -> None:
    """Let every result follow the model again, until results are next delivered."""
    with locked(project.pk) as project:
        if project.delivered.all().delete()[0]:
            history.log(project, actor, "Updated the delivered results.")
            counters.save_revised(project)


def _record(project: Project, is_final: bool) -> bool:
    """Store the results as a delivery, and return False if the project changed meanwhile.

    They are written a page at a time, and readers ignore them until the delivery `is_whole`.
    """
    holding.review_provisional(project)
    # An answer that these results do not cover has a higher id, and releases its question.
    last_id = Answer.objects.aggregate(last=Max("pk", default=0))["last"]
    pages = list(clusters.pages(project)) if project.match else _pages(project, _counted(project))
    if not pages:  # There are no clusters yet.
        return False
    later = Answer.objects.filter(project=project, number__gt=project.last_answer)
    last_id = later.aggregate(first=Min("pk", default=last_id + 1))["first"] - 1
    delivered = Delivered(
        project=project,
        is_final=is_final,
        revision=project.revision,
        last_answer=project.last_answer,
        last_answer_id=last_id,
        question_count=project.question_count,
        audited=auditing.done(project).count(),
    )
    with locked(project.pk):
        delivered.save()
    own = project.delivered.filter(pk=delivered.pk)
    for page in pages:
        with locked(project.pk):
            if not own.exists():  # A later delivery, or an update, has taken its place.
                return False
            page.delivered = delivered
            page.save()
    with locked(project.pk) as current:
        if current.revision != project.revision or not own.update(is_whole=True):
            own.delete()
            return False
        earlier = project.delivered.filter(pk__lt=delivered.pk)
        (earlier if is_final else earlier.exclude(is_final=True)).delete()
    return True


def _counted(project: Project) -> NDArray:
    questions = Question.objects.numbered(project).order_by("number")
    counts = questions.values_list(answer_counts.with_incomplete(project), flat=True)
    return np.fromiter(counts.iterator(20_000), "i4")


def _pages(project: Project, counted: NDArray) -> Iterator[DeliveredPage]:
    for field in project.inferred_fields:
        place = {"field": field.key, "basis": holding.basis(project, field)}
        for first, told in Results(project, field).pages():
            results = holding.to_page(told, counted[first : first + len(told)])
            yield DeliveredPage(number=first // snapshots.PAGE, results=results, **place)
