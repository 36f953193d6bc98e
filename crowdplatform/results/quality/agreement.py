"""How far a project's workers agree, worked out on request from a bounded number of answers."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from django.db.models import BigIntegerField, Count, Q, QuerySet, Sum
from django.db.models.functions import Cast
from django.template.defaultfilters import pluralize

from assignment import POLICIES
from assignment.agreement.figures import Agreement, measure
from crowdplatform import sql
from crowdplatform.projects.models import Field, Project, Question, Worker
from crowdplatform.projects.money import answer_counts
from crowdplatform.projects.people import linking
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence

#: Beyond either of these, a sample of the questions stands for the project.
MOST_ANSWERS, MOST_QUESTIONS = 100_000, 30_000
# Fibonacci hashing spreads the sample evenly, and draws the same one on every request.
_GOLDEN, _HASHES = 2_654_435_769, 2**32


@dataclass(frozen=True)
class Overlap:
    """The questions that two or more people have answered, or a sample. None is withdrawn."""

    project: Project
    evidence: Evidence
    #: How many the whole project has, and how many with a lone answer, which tell nothing.
    questions: int
    lone: int
    is_sample: bool

    @classmethod
    def of(cls, project: Project) -> Self:
        answered = _counted(project).filter(given__gt=0)
        count, lone, answers = answered.aggregate(
            count=Count("*"), lone=Count("pk", filter=Q(given=1)), answers=Sum("given", default=0)
        ).values()
        version = project.created_at, project.revision, project.last_answer, project.arm
        evidence = _drawn(project, version, shared := count - lone, answers - lone)
        return cls(project, evidence, shared, lone, len(evidence.numbers) < shared)

    def agreement(self, field: Field) -> Agreement:
        """Return a field's agreement.

        Gold counts towards it, and models and left-out workers do not.
        """
        evidence = FieldEvidence.of(self.evidence, field)
        return measure(evidence.everything.take(~evidence.is_left_out), field.task.levels_of)

    def workers(self, agreement: Agreement) -> dict[int, Worker]:
        """Return the workers who are in the agreement's pairs, by number."""
        numbers = {number for pair in agreement.pairs for number in (pair.first, pair.second)}
        return {worker.number: worker for worker in self.project.workers.filter(number__in=numbers)}

    @cached_property
    def answered_twice(self) -> int:
        return sum(map(linking.answered_twice, self.project.workers.exclude(linked_to=None)))

    def caveats(self, agreement: Agreement) -> list[str]:
        """Return what a reader should know before quoting the figures."""
        if not agreement.questions:
            return []
        notes = []
        policies = self.project.compare or [self.project.policy]
        if self.project.last_answer and not all(POLICIES[name].is_blind for name in policies):
            notes.append(
                "The policy chose who answered what. Where it favoured reliable workers, agreement "
                "is higher than among workers chosen at random. No figure corrects for that."
            )
        if agreement.balanced:
            notes.append(
                "Questions with more answers weigh more in alpha, which biases it if they were "
                f"asked again for being doubtful. Alpha of the first {agreement.answers_each} "
                "answers weighs all questions alike."
            )
        if self.lone:
            notes.append(
                f"Questions with only one answer ({self.lone:,}) do not count. Unless chance "
                "decided which were asked again, the figures do not hold for them."
            )
        if twice := self.answered_twice:
            notes.append(
                f"In {twice:,} case{pluralize(twice)} one person answered a question both here and "
                "as an imported worker. They count as two people, which raises agreement."
            )
        if self.is_sample:
            notes.append(
                f"The figures are from an even sample of {len(self.evidence.numbers):,} of the "
                f"{self.questions:,} questions that have two or more answers."
            )
        return notes


def _counted(project: Project) -> QuerySet:
    questions = Question.objects.not_withdrawn(project)
    return questions.annotate(given=answer_counts.with_incomplete(project))


@lru_cache(maxsize=2)
def _drawn(project: Project, version: object, shared: int, answers: int) -> Evidence:
    """Read the answers, and keep them for the other fields and pages until something changes.

    After an import the counts catch up under one `version`, which shows in the totals.
    """
    excess = max(answers / MOST_ANSWERS, shared / MOST_QUESTIONS, 1)
    drawn = _counted(project).alias(hash=Cast("number", BigIntegerField()) * _GOLDEN % _HASHES)
    drawn = drawn.filter(given__gt=1, hash__lt=int(_HASHES / excess))
    # Listed first, since an answer that arrives between two queries would change the set.
    ids = list(drawn.values_list("pk", flat=True)[:MOST_QUESTIONS])
    return Evidence.of_questions(project, Question.objects.filter(pk__in=sql.listed(ids)))
