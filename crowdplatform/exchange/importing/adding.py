"""Adding rows that a caller holds in memory, in one transaction, before it returns.

A fault is a `ValidationError` under the row's index. While an import runs in the project, the
error has the code `busy`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.staging.answers import StagedAnswers
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.questions import StagedQuestions
from crowdplatform.exchange.importing.staging.stage import Stage, Tally, in_steps
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.questions import QuestionRow
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project


def add_questions(
    project: Project,
    actor: User,
    rows: Iterable[tuple[str, Mapping[str, str]]],
    hidden: Iterable[str] = (),
) -> Tally:
    """`rows` are (id, data). A blank id is made from the content."""
    numbered = (QuestionRow(at, name, dict(data)) for at, (name, data) in enumerate(rows))
    with _staging(project) as stage:
        questions = StagedQuestions(stage, dict.fromkeys(hidden, True))
        for step in in_steps(numbered):
            questions.add(step)
        stage.publish(stage.project, actor, f"Added {counted(questions.tally.added, 'questions')}.")
    return questions.tally


def add_answers(
    project: Project,
    actor: User,
    rows: Sequence[tuple[str, str, Values, float | None]],
    *,
    from_models: bool = False,
    distributions: Iterable[Mapping[str, float] | None] = (),
) -> Tally:
    """`rows` are (question's id, worker's or model's name, stored values, confidence)."""
    shares = iter(distributions)
    numbered = (
        AnswerRow(
            at,
            question,
            worker,
            "",
            confidence,
            is_model=from_models,
            distribution=next(shares, None),
        )
        for at, (question, worker, _, confidence) in enumerate(rows)
    )
    with _staging(project) as stage:
        answers = StagedAnswers(stage, Matcher(stage.project))
        for step in in_steps(numbered):
            given = [rows[row.row][2] for row in step]
            for each in given:
                values.recheck(stage.project, each)
            answers.add(step, given)
        what = counted(answers.tally.added, "predictions" if from_models else "answers")
        stage.publish(stage.project, actor, f"Imported {what}.")
    return answers.tally


@contextmanager
def _staging(project: Project) -> Iterator[Stage]:
    with locked(project.pk) as project:
        imports.check_none_running(project)
        try:
            yield Stage(project)
        except BadRow as fault:
            raise ValidationError({str(fault.row): fault.problem}) from None
