"""Taking imported rows out of a locked project, whose questions and workers number without gaps.

The rows become those of an unfinished import: unseen at once, and deleted later in short steps.
"""

import numpy as np
from django.db.models import F, QuerySet

from crowdplatform.projects import feed
from crowdplatform.projects.models import (
    Answer,
    AuditDesign,
    AuditLabel,
    Hit,
    Project,
    Question,
    Settlement,
    Skip,
    Worker,
)
from crowdplatform.projects.models.people import STAGED_WORKERS
from crowdplatform.projects.money import answer_counts
from crowdplatform.projects.packing import pack, unpack

#: Stands in a closed HIT for a question that is no more.
GONE = -1
# Rows move by way of numbers that are out of use, since uniqueness is checked row by row.
_ASIDE = 2**29


def remove_answers(project: Project, batch: int) -> None:
    """Remove an import's answers, and the imported workers and models who then have none."""
    answers = Answer.objects.filter(project=project, number=None, batch=batch)
    resting_on_them = Question.objects.filter(pk__in=answers.values("question"), is_open=True)
    feed.take_back(project, resting_on_them, Settlement.Reason.REOPENED)
    answering = project.workers.filter(pk__in=answers.values("worker"))
    answering.update(answer_count=F("answer_count") - answer_counts.count_by(answers, "worker"))
    if answering.filter(answer_count=0).update(number=F("number") + STAGED_WORKERS):
        _close_gaps(project)
    answers.update(batch=project.last_batch + 1)
    answer_counts.recount(project, answer_counts.answered_by(project, project.last_batch + 1))


def remove_questions(project: Project, numbers: range) -> None:
    """Remove a run of questions. No unsent HIT may hold these or any later ones."""
    every, count = Question.objects.filter(project=project), project.question_count
    removed = every.filter(number__gte=numbers.start, number__lt=numbers.stop)
    feed.take_back(project, removed, Settlement.Reason.DELETED)
    remove_skips(project, removed)
    AuditLabel.objects.filter(question__in=removed).delete()
    project.guarantee_labels.filter(question__in=removed).delete()
    project.deleted_count -= removed.filter(deleted_at__isnull=False).count()
    removed.update(
        number=F("number") + 2 * _ASIDE, role=Question.Role.WITHDRAWN, is_open=False, known=None
    )
    every.filter(number__gte=numbers.stop, number__lt=count).update(number=F("number") + _ASIDE)
    later = every.filter(number__gte=_ASIDE, number__lt=2 * _ASIDE)
    later.update(number=F("number") - _ASIDE - len(numbers))
    project.question_count -= len(numbers)

    for design in AuditDesign.objects.filter(project=project):
        gone, arrays = slice(numbers.start, numbers.stop), unpack(design.strata)
        design.strata = pack({name: np.delete(array, gone) for name, array in arrays.items()})
        design.save()
    hits = Hit.objects.filter(project=project)
    stored = hits.values_list("pk", "questions", "released").iterator()
    for pk, *lists in [hit for hit in stored if max(hit[1]) >= numbers.start]:
        questions, released = ([_renumbered(n, numbers) for n in each] for each in lists)
        hits.filter(pk=pk).update(questions=questions, released=released)


def _renumbered(number: int, removed: range) -> int:
    return GONE if number in removed else number - len(removed) * (number >= removed.stop)


def remove_skips(project: Project, questions: QuerySet[Question]) -> None:
    skips = Skip.objects.filter(question__in=questions)
    project.workers.filter(pk__in=skips.values("worker")).update(
        skip_count=F("skip_count") - answer_counts.count_by(skips, "worker")
    )
    skips.delete()


def _close_gaps(project: Project) -> None:
    """Renumber the workers from 0. The lowest moves first, so each moves to a free number."""
    numbered = project.workers.order_by("number").values_list("pk", "number")
    for wanted, (pk, number) in enumerate(list(numbered)):
        if number != wanted:
            Worker.objects.filter(pk=pk).update(number=wanted)
