"""Which answers each arm has to some questions, and which of them one worker gave."""

import copy
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Count, QuerySet

from crowdplatform.prepared import Prepared
from crowdplatform.projects import selectors
from crowdplatform.projects.models import Answer, Hit, Project, Question, Worker

#: Stands for the arm of an answer that cost nothing, which every arm has.
EVERY_ARM = ""


class Stock:
    """It reads the questions that it is asked to `load`, and is exact under the project's lock."""

    def __init__(self, project: Project, worker: Worker | None = None) -> None:
        self._project, self._worker = project, worker
        self.questions: dict[int, Question] = {}
        #: By question number, the id of the worker's answer.
        self.stored: dict[int, int] = {}
        self._counts = Counter[tuple[str, int]]()
        self._have_stored: set[tuple[str, int]] = set()
        self._skipped: set[int] = set()
        #: The ids of the answers that lack a required field.
        self.partial: set[int] = set()

    def load(self, numbers: Iterable[int]) -> None:
        if missing := list({*numbers} - self.questions.keys()):
            self.add(selectors.questions(self._project.pk, missing))

    def add(self, questions: list[Question]) -> None:
        """Load questions that have been read already."""
        self.questions |= {question.number: question for question in questions}
        project, worker = self._project, self._worker
        if not (numbers := [question.number for question in questions if question.is_undecided]):
            return
        if worker and worker.skip_count:
            skips = worker.skips.filter(question__in=questions)
            self._skipped.update(skips.values_list("question__number", flat=True))
        rows = _answers(project.pk, numbers, project.last_batch)
        self.partial |= _partial_ids(project, questions)
        for number, answer_id, worker_id, kind, left_out, hit_kind, buyer in rows:
            key = buyer if hit_kind == Hit.Kind.WORK else EVERY_ARM, number
            is_whole = answer_id not in self.partial
            self._counts[key] += is_whole and not left_out and kind != Worker.Kind.MODEL
            if worker and worker_id == worker.pk:
                self.stored[number] = answer_id
                self._have_stored.add(key)

    def count(self, arm: str, number: int) -> int:
        """Return how many of the arm's answers to an open question count for r_min and r_max."""
        return self._counts[arm, number] + self._counts[EVERY_ARM, number]

    def is_for_sale(self, arm: str, number: int) -> bool:
        """Return whether the arm could get the worker's answer to an open question, new or stored.

        A stored answer that would not count for r_min must not be bought with r_min's money.
        """
        question = self.questions.get(number)
        if not (self._worker and question and question.is_undecided) or number in self._skipped:
            return False
        has_it = not self._have_stored.isdisjoint([(arm, number), (EVERY_ARM, number)])
        stored = self.stored.get(number)
        return not has_it and not (stored and (self._worker.left_out or stored in self.partial))

    def question(self, arm: str, number: int) -> Question:
        """Return a copy of the question that counts only the arm's answers."""
        seen = copy.copy(self.questions[number])
        seen.counted_answers = self.count(arm, number)
        return seen


def _partial_ids(project: Project, questions: list[Question]) -> set[int]:
    """Return the ids of the answers to these questions that are not complete."""
    if not project.needed_keys:
        return set()
    answers = Answer.objects.filter(question__in=questions)
    return set(answers.partial(project).values_list("pk", flat=True))


@Prepared
def _answers(project_id: int, numbers: list[int], batch: int) -> QuerySet[Answer, tuple[Any, ...]]:
    """An answer has a row for each arm that bought it, or one row if none did."""
    answers = Answer.objects.filter(
        question__project=project_id, question__number__in=numbers, batch__lte=batch
    )
    of_worker = "worker", "worker__kind", "worker__left_out"
    return answers.values_list("question__number", "pk", *of_worker, "hit__kind", "purchases__arm")


def answer_counts(project: Project, questions: Sequence[Any]) -> list[int]:
    """Return each question's `answer_count`, which in an arm's view is of the answers it sees."""
    if not project.arm:
        return [question.answer_count for question in questions]
    seen = Answer.objects.to(project, [question.pk for question in questions]).consented()
    by_people = seen.exclude(worker__kind=Worker.Kind.MODEL)
    counts = dict(by_people.values_list("question").annotate(n=Count("*")))
    return [counts.get(question.pk, 0) for question in questions]
