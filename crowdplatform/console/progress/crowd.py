"""The figures about a project's workers that the dashboard and the report share."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from statistics import median
from typing import Self

from django.db.models import Count

from crowdplatform.projects.models import Project, Worker

_COLUMNS = (
    *("pk", "kind", "linked_to", "left_out", "answers_withdrawn"),
    *("answer_count", "seconds_worked", "earned"),
)


@dataclass(frozen=True)
class Crowd:
    """The people whose answers the project holds. A linked imported worker is not a second person.

    Answers that were discarded, deleted or withdrawn count only in the time and the money.
    """

    size: int
    answers: int
    median_answers: float
    busiest_share: float
    imported: int
    imported_answers: int
    simulated: int
    left_out: int
    models: int
    seconds: float
    earned: Decimal

    @classmethod
    def of(cls, project: Project) -> Self:
        everyone = project.workers.filter(answer_count__gt=0).values_list(*_COLUMNS, named=True)
        discarded = dict(project.discarded.values_list("worker").annotate(Count("pk")))
        kept = {each.pk: each.answer_count - discarded.get(each.pk, 0) for each in everyone}
        answering = [each for each in everyone if kept[each.pk] and not each.answers_withdrawn]
        people = [each for each in answering if each.kind != Worker.Kind.MODEL]
        imported = [each for each in people if each.kind == Worker.Kind.IMPORTED]
        answers: Counter[int] = Counter()
        for each in people:
            answers[each.linked_to or each.pk] += kept[each.pk]
        return cls(
            size=len(answers),
            answers=answers.total(),
            median_answers=median(answers.values() or [0]),
            busiest_share=max(answers.values(), default=0) / max(answers.total(), 1),
            imported=len({each.linked_to or each.pk for each in imported}),
            imported_answers=sum(kept[each.pk] for each in imported),
            simulated=sum(each.kind == Worker.Kind.SIMULATED for each in people),
            left_out=sum(each.left_out for each in people),
            models=len(answering) - len(people),
            seconds=sum(each.seconds_worked for each in everyone),
            earned=sum((each.earned for each in everyone), Decimal(0)),
        )
