"""Drawing the audit's sample, and the unpaid HITs in which requesters label blind."""

from datetime import timedelta
from typing import NamedTuple

import numpy as np
from django.core.exceptions import ValidationError
from django.utils import timezone
from numpy.typing import NDArray

from assignment.content.verdicts import NOBODY
from assignment.quality import sampling
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.fields import sides
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import AuditLabel, Hit, Project, Question
from crowdplatform.projects.review import auditing
from crowdplatform.projects.size import rows
from crowdplatform.results.quality import guarantees
from crowdplatform.results.quality.measuring import as_labels
from crowdplatform.results.reading import Results
from crowdplatform.results.refit.catching_up import SMALL

MAX_SIZE = 2000
_SMALLEST_HIT = 10


def draw(project: Project, actor: User, size: int = 100) -> int:
    """Add up to `size` questions to the sample, and return how many were added.

    Open questions that the audit does not cover yet join it, and are drawn first until they have
    their share. The sample is labelled in the order drawn, so half an audit is a fair sample too.
    """
    if not 1 <= size <= MAX_SIZE:
        raise ValidationError({"size": f"Draw from 1 to {MAX_SIZE:,} questions at a time."})
    read = Project.objects.get(pk=project.pk)
    result, guess = _results_and_guesses(read)
    with locked(project.pk) as project:
        if project.numbering != read.numbering:
            raise ValidationError("An import has just been undone. Draw again.")
        questions = Question.objects.visible(project)
        added = (0, project.question_count - read.question_count)  # Since the results were read.
        admitted = np.ones(project.question_count, bool)
        closed = questions.filter(is_open=False)
        admitted[list(closed.values_list("number", flat=True))] = False
        admitted[Question.objects.deleted_numbers(project)] = False
        strata, sample = sampling.draw(
            read.main_field.task.audited_task.scoring,
            np.pad(result, added, constant_values=-1),
            np.pad(guess, added),
            size,
            np.random.default_rng(),
            strata=auditing.strata(project),
            drawn=np.array(project.audit_labels.values_list("question__number", flat=True), int),
            admitted=admitted,
        )
        if not (numbers := sample.tolist()):
            raise ValidationError("There are no more questions to audit.")
        ids = dict(questions.filter(number__in=numbers).values_list("number", "pk"))
        AuditLabel.objects.bulk_create(
            AuditLabel(project=project, question_id=ids[number]) for number in numbers
        )
        auditing.store_design(project, strata)
        history.log(project, actor, f"Drew {len(numbers):,} questions to audit.")
    return len(numbers)


def _results_and_guesses(project: Project) -> tuple[NDArray, NDArray]:
    """Return the main field's results as the audit sees them, and a guess at each one's mark.

    The strata that are made from these serve the other fields too. The overview is enough to guess
    from, and is quick to read even in a large project.
    """
    task, results = project.main_field.task, Results.for_download(project)
    (result, confidence), (decider, _) = results.overview(), results.origins()
    beliefs = as_labels(task, result, confidence, decider != NOBODY)
    return beliefs.result, task.audited_task.scoring.guess_marks(beliefs)


def next_hit(project: Project, auditor: User) -> Hit | None:
    """Serve the audit's sample, and then what the guarantees need. None means that all is done."""
    if hit := _take(project, auditor, []):
        return hit
    read = Project.objects.get(pk=project.pk)
    queue = guarantees.queue(read)
    return _take(read, auditor, queue) if queue else None


class Tally(NamedTuple):
    """How far the blind labelling has come, for the head of its HITs."""

    #: `audit` or `guarantee`.
    purpose: str
    done: int
    #: A guarantee's is an estimate, and is 0 where it would take too long to work out.
    left: int


def tally(hit: Hit) -> Tally:
    project = hit.project
    if not is_for_guarantee(hit):
        sample = auditing.progress(project)
        return Tally("audit", sample.done, sample.waiting)
    is_small = rows(project) <= SMALL
    standings = (status.standing for status in guarantees.statuses(project)) if is_small else ()
    left = sum(standing.to_label for standing in standings)
    return Tally("guarantee", project.guarantee_labels.count(), left)


def is_for_guarantee(hit: Hit) -> bool:
    """Say whether a blind HIT asks about questions that the audit did not draw."""
    drawn = hit.project.audit_labels.filter(question__number__in=hit.questions)
    return hit.project.guarantees.exists() and drawn.count() < len(hit.questions)


def _take(read: Project, auditor: User, queue: list[int]) -> Hit | None:
    """Give the auditor a HIT. `queue` has the numbers of the questions that a guarantee needs."""
    with locked(read.pk) as project:
        now, size = timezone.now(), max(project.hit_size, _SMALLEST_HIT)
        audits = Hit.objects.holding(project, now).filter(kind=Hit.Kind.AUDIT)
        if hit := next((hit for hit in audits.filter(auditor=auditor) if hit.asked), None):
            return hit
        waiting = project.audit_labels.filter(auditing.WAITING).order_by("pk")
        numbers = list(waiting.values_list("question__number", flat=True)[:size])
        if queue and not numbers and project.numbering == read.numbering:
            # Colleagues share the work. What one of them holds is served last.
            held = {number for hit in audits for number in hit.questions}
            gone = set(Question.objects.deleted_numbers(project))
            queue = [number for number in queue if number not in gone]
            numbers = ([number for number in queue if number not in held] or queue)[:size]
        if not numbers:
            return None
        return Hit.objects.create(
            shuffled=sides.are_shuffled(project),
            project=project,
            auditor=auditor,
            kind=Hit.Kind.AUDIT,
            questions=numbers,
            created_at=now,
            expires_at=now + timedelta(days=1),
        )
