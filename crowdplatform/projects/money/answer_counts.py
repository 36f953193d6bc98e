"""Each question's counts of answers, after a change to many answers at once.

They are counted anew, never adjusted, so it is safe to count twice or in any order.
"""

from collections.abc import Callable, Sequence

from django.db.models import Case, Count, F, IntegerField, OuterRef, QuerySet, Subquery, When
from django.db.models.functions import Coalesce

from crowdplatform import sql
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.projects.models.answers import AnswerQuerySet
from crowdplatform.projects.money import counters
from crowdplatform.projects.steps import Steps

#: Questions. Building a recount's queries takes about as long as counting this many.
_SMALLEST_RECOUNT = 600
#: For the log, from which `verify` knows why a question may lack money, or be past r_max.
NOW_INCOMPLETE = "Questions whose answers lack a required field go back to the crowd."
NOW_COMPLETE = "Answers that no longer lack a required field count for r_min and r_max."


def recount(project: Project, question_ids: Sequence[int] | QuerySet) -> None:
    """Count these questions' answers again, and update the locked project's unsaved shortfall."""
    questions = Question.objects.filter(pk__in=question_ids, number__lt=project.question_count)
    peoples = _peoples(project)
    project.shortfall -= counters.shortfall_of(project, questions)
    questions.update(
        answer_count=count_by(peoples, "question"),
        counted_answers=count_by(
            peoples.filter(worker__left_out=False).complete(project), "question"
        ),
    )
    project.shortfall += counters.shortfall_of(project, questions)


def with_incomplete(project: Project) -> Case | F:
    """Return a question's `counted_answers` plus those that only lack a field, as an expression.

    These are the answers on which its results rest.
    """
    if not project.needed_keys:  # No answer can be incomplete, and an index has the count.
        return F("counted_answers")
    return Case(
        When(counted_answers=F("answer_count"), then="counted_answers"),
        default=count_by(_peoples(project).filter(worker__left_out=False), "question"),
        output_field=IntegerField(),
    )


def _peoples(project: Project) -> AnswerQuerySet:
    shown = Answer.objects.filter(batch__lte=project.last_batch).consented()
    return shown.exclude(worker__kind=Worker.Kind.MODEL)


def recount_changed(project: Project, answer_ids: Sequence[int]) -> None:
    """Recount the questions of answers that have just gained or lost fields."""
    if project.needed_keys:
        recount(project, Answer.objects.filter(pk__in=answer_ids).values("question"))


def recount_in_steps(project: Project, batch: int, check: Callable[[Project], None]) -> None:
    """Recount the questions that an import has answered. The project must not be locked."""

    def write(project: Project, question_ids: Sequence[int]) -> None:
        recount(project, question_ids)
        sql.update(project, "shortfall")

    ids = answered_by(project, batch).values_list("question", flat=True)
    Steps(project.pk, check, _SMALLEST_RECOUNT).write(sorted(ids.distinct()), write)


def answered_by(project: Project, batch: int) -> QuerySet:
    """Return the ids of the questions to which people have an answer in this import."""
    answers = Answer.objects.filter(project=project, number=None, batch=batch)
    return answers.exclude(worker__kind=Worker.Kind.MODEL).values("question")


def count_by(rows: QuerySet, field: str) -> Coalesce:
    """Return a subquery that counts the rows whose `field` is the outer query's row."""
    own = rows.filter(**{field: OuterRef("pk")})
    return Coalesce(Subquery(own.values(field).annotate(count=Count("*")).values("count")), 0)
