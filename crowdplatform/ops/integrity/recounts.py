"""Every stored counter, counted again from the facts. Each check yields what differs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from decimal import Decimal

from django.db.models import Count, F, Q, QuerySet

from crowdplatform.exchange.models import Import
from crowdplatform.ops.integrity.invariants import spending
from crowdplatform.projects.models import (
    Answer,
    Hit,
    Payout,
    PayoutLine,
    Project,
    Question,
    Skip,
    Worker,
)
from crowdplatform.projects.money import counters


def project_counters(project: Project) -> Iterator[str]:
    yield from _differences(
        "The project",
        project,
        question_count=Question.objects.numbered(project).count(),
        deleted_count=_tombstones(project).count(),
        discarded_count=project.discarded.count(),
        spent=spending(project),
        shortfall=counters.count_shortfall(project),
        gold_count=counters.count_gold(project),
    )


def question_counters(project: Project) -> Iterator[str]:
    if project.imports.filter(state=Import.State.RUNNING, footprint__isnull=False).exists():
        return  # It is bringing these up to date.
    models = list(project.workers.filter(kind=Worker.Kind.MODEL).values_list("pk", flat=True))
    withdrawn = list(project.workers.filter(answers_withdrawn=True).values_list("pk", flat=True))
    peoples = Q(answers__batch__lte=project.last_batch) & ~Q(answers__worker__in=models + withdrawn)
    questions = Question.objects.of(project).only("name", "answer_count", "counted_answers")
    left_out = list(project.workers.filter(left_out=True).values_list("pk", flat=True))
    counts = peoples & ~Q(answers__worker__in=left_out)
    if keys := project.needed_keys:
        counts &= Q(answers__values__has_keys=keys)
    recounted = questions.annotate(
        given=Count("answers", filter=peoples),
        counted=Count("answers", filter=counts),
    )
    wrong = recounted.exclude(answer_count=F("given"), counted_answers=F("counted"))
    for question in wrong.iterator():
        facts = {"answer_count": question.given, "counted_answers": question.counted}
        yield from _differences(f"Question “{question}”", question, **facts)


def worker_counters(project: Project) -> Iterator[str]:
    answers: dict[int, int] = defaultdict(int)
    earned: dict[int, Decimal] = defaultdict(Decimal)
    paid: dict[int, Decimal] = defaultdict(Decimal)
    quizzed: Counter[int] = Counter()
    for given in (Answer.objects.of(project), project.discarded.all()):
        for worker_id, price, count in given.values_list("worker", "price").annotate(n=Count("*")):
            answers[worker_id] += count
            earned[worker_id] += price * count
        in_quizzes = given.filter(hit__kind=Hit.Kind.QUIZ)
        quizzed.update(dict(in_quizzes.values_list("worker").annotate(n=Count("*"))))
    for line in PayoutLine.objects.filter(payout__project=project, payout__state=Payout.State.PAID):
        paid[line.worker_id] += line.amount
    skips = (
        Skip.objects.filter(worker__project=project).values_list("worker").annotate(n=Count("*"))
    )
    skipped = dict(skips)
    for worker in project.workers.all():
        yield from _differences(
            f"Worker “{worker}”",
            worker,
            answer_count=answers[worker.pk],
            quiz_count=quizzed[worker.pk],
            skip_count=skipped.get(worker.pk, 0),
            earned=earned[worker.pk],
            paid=paid[worker.pk],
        )


def payout_totals(project: Project) -> Iterator[str]:
    for payout in project.payouts.prefetch_related("lines"):
        total = sum(line.amount for line in payout.lines.all())
        yield from _differences(str(payout), payout, total=total)


def tombstones_are_empty(project: Project) -> Iterator[str]:
    empty = Q(data={}, media={}, role=Question.Role.WITHDRAWN, answers__isnull=True)
    for number in _tombstones(project).filter(~empty).values_list("number", flat=True).distinct():
        yield f"Question number {number} was deleted, but something of it is left."


def _tombstones(project: Project) -> QuerySet[Question]:
    return Question.objects.numbered(project).filter(deleted_at__isnull=False)


def _differences(subject: str, row: object, **facts: object) -> Iterator[str]:
    for counter, fact in facts.items():
        if (stored := getattr(row, counter)) != fact:
            yield f"{subject} has {counter} {stored}, but the facts give {fact}."


CHECKS = [project_counters, question_counters, worker_counters, payout_totals, tombstones_are_empty]
