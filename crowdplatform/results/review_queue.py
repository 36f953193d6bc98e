"""The review queue: the open questions whose results are in doubt, most doubtful first."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from django.db import models
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from assignment.content.verdicts import NOBODY, REQUESTER
from assignment.quality import review
from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question, Review, Skip
from crowdplatform.projects.review import auditing, reviews
from crowdplatform.results.reading import Results

#: A result is in the queue below this confidence, or from this share of answers against it.
SURE, DISSENT = 0.9, 0.33
#: The queue is counted no further.
LONGEST = 1000
_STEP = 2000


class Concern(models.TextChoices):
    FLAGGED = "flagged", "Flagged as broken"
    UNSURE = "unsure", "The model is unsure"
    DISAGREEMENT = "disagreement", "Workers disagree"
    CONTENT = "content", "At odds with its content"


class Queue:
    """One reviewer's queue.

    It is ranked outside the lock, and rechecked when a question is taken.
    """

    def __init__(self, project: Project, reviewer: User) -> None:
        self.project, self.reviewer = project, reviewer
        self._results = [Results(project, field) for field in project.inferred_fields]
        self._concerns = {each: np.zeros(project.question_count, bool) for each in Concern}
        self._help = self._with_flags(self._doubt())

    def take(self) -> Review | None:
        """Return the reviewer's hold, or else hold the first free question.

        An empty queue gives None.
        """
        own = reviews.held(self.project).filter(reviewer=self.reviewer)
        for pk in [*own.values_list("question", flat=True), *self.waiting]:
            if not (seen := Question.objects.of(self.project).filter(pk=pk).first()):
                continue
            shown = self._shown(seen)
            with locked(self.project.pk) as project:
                # Their other tab may have come first.
                if (taken := own.first()) and taken.question_id != pk:
                    return taken
                question = _reviewable(project, self.reviewer).filter(pk=pk).first()
                if question and (held := reviews.hold(project, self.reviewer, question, shown)):
                    return held
                own.delete()
        return None

    @cached_property
    def waiting(self) -> list[int]:
        """The ids of the first `LONGEST` questions or so, the reviewer's own among them."""
        found: list[int] = []
        for numbers in self._ranked():
            questions = _reviewable(self.project, self.reviewer)
            questions = questions.filter(number__in=sql.listed(numbers))
            ids = dict(questions.values_list("number", "pk"))
            found += [ids[number] for number in numbers if number in ids]
            if len(found) > LONGEST:
                break
        return found

    def length(self, held: Review | None) -> int:
        """Return the queue's length with the question that the reviewer holds, counted up to
        `LONGEST`.
        """
        return min(max(len(self.waiting), 1 if held else 0), LONGEST)

    def concerns(self, question: Question) -> list[Concern]:
        number = question.number
        return [each for each, holds in self._concerns.items() if holds[number : number + 1].any()]

    def _ranked(self) -> Iterator[list[int]]:
        numbers = np.flatnonzero(np.any(list(self._concerns.values()), axis=0))
        worth = self._help[numbers]
        # The first step is nearly always enough, and needs no sort of all the rest.
        bar = np.partition(worth, -_STEP)[-_STEP] if len(worth) > _STEP else -np.inf
        for part in (worth >= bar, worth < bar):
            ranked = numbers[part][np.argsort(-worth[part], kind="stable")]
            for start in range(0, len(ranked), _STEP):
                yield ranked[start : start + _STEP].tolist()

    def _doubt(self) -> NDArray:
        """By question number, the weighted share of its fields that are expected to be wrong."""
        total = np.zeros(self.project.question_count)
        weighed = [results for results in self._results if results.field.weight > 0]
        for results in weighed:
            (_, confidence), (decider, is_disputed) = results.overview(), results.origins()
            dissent, is_inferred = results.dissent(), (decider != NOBODY) & (decider != REQUESTER)
            self._concerns[Concern.UNSURE] |= is_inferred & (confidence < SURE)
            self._concerns[Concern.DISAGREEMENT] |= is_inferred & (dissent >= DISSENT)
            self._concerns[Concern.CONTENT] |= is_inferred & is_disputed
            doubt = review.doubt(confidence, dissent, is_disputed)
            doubt *= results.field.weight / sum(each.field.weight for each in weighed)
            np.add(total, doubt, out=total, where=is_inferred)
        return total

    def _with_flags(self, doubt: NDArray) -> NDArray:
        flags = Skip.objects.filter(
            worker__project=self.project,
            worker__left_out=False,
            flagged=True,
            question__number__lt=len(doubt),
        )
        rows = flags.values_list("question__number", "question__counted_answers")
        numbers, answers, count = np.array(rows.annotate(Count("pk")), int).reshape(-1, 3).T
        self._concerns[Concern.FLAGGED][numbers] = True
        doubt[numbers] = review.with_flags(doubt[numbers], count, answers)
        return doubt

    def _shown(self, question: Question) -> Values:
        shown = {}
        for results in self._results:
            kind = results.field.type
            if (stored := results.of([question]).stored(0)) is not None:
                # A number is made final as it was read, without further decimals.
                is_number = kind.is_ordered
                shown[results.field.key] = kind.clean(kind.text(stored)) if is_number else stored
        return shown | (question.known or {})


def _reviewable(project: Project, reviewer: User) -> QuerySet[Question]:
    """Open questions that this reviewer may be given, whatever their results."""
    its = Review.objects.filter(question=OuterRef("pk"))
    is_held = Q(state=Review.State.HELD, expires_at__gt=timezone.now()) & ~Q(reviewer=reviewer)
    is_skipped = Q(state=Review.State.SKIPPED, reviewer=reviewer)
    # It stays open if the reviewer left a field to the crowd.
    was_decided = Exists(its.filter(state__in=[Review.State.ACCEPTED, Review.State.CORRECTED]))
    questions = Question.objects.visible(project).filter(
        Q(known__isnull=True) | ~was_decided,
        ~Exists(its.filter(is_held | is_skipped)),
        # Whoever saw its result here could not audit it blind.
        ~Exists(project.audit_labels.filter(auditing.WAITING, question=OuterRef("pk"))),
        is_open=True,
    )
    if project.state == Project.State.FINISHED:
        return questions
    # The answers that are still due may well remove the doubt.
    is_flagged = Exists(Skip.objects.filter(question=OuterRef("pk"), flagged=True))
    return questions.filter(
        Q(counted_answers__gte=project.r_min) | is_flagged,
        Q(wanted_answers=None) | Q(counted_answers__gte=F("wanted_answers")),
    )
