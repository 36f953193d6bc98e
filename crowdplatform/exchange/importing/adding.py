"""Adding rows that a caller holds in memory, in one transaction, before it returns.

A fault is a `ValidationError` under the row's index. While an import runs in the project, the
error has the code `busy`.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import pair_check
from crowdplatform.exchange.importing.staging.answers import Distributions, StagedAnswers
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.questions import StagedQuestions
from crowdplatform.exchange.importing.staging.records import StagedRecords
from crowdplatform.exchange.importing.staging.stage import Stage, Tally, in_steps
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.questions import QuestionRow, Role, guess_roles
from crowdplatform.exchange.readers.records import RecordRow, tells
from crowdplatform.exchange.readers.tables.cells import flatten, parsed
from crowdplatform.exchange.readers.tables.table import GatheredTable
from crowdplatform.exchange.readers.uploads.bundle import Bundle
from crowdplatform.exchange.readers.uploads.source import BadRow, Source
from crowdplatform.exchange.wording import counted
from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from crowdplatform.projects.questions import batches
from crowdplatform.projects.records import editing


def add_questions(
    project: Project,
    actor: User,
    rows: Iterable[tuple[str, Mapping[str, str]]],
    hidden: Iterable[str] = (),
    shown: Iterable[str] = (),
) -> Tally:
    """Add questions to a project without a file.

    `rows` are (id, data). A blank id is made from the content. A new column that is named neither
    `hidden` nor `shown` is guessed, as a file's is.
    """
    numbered = [QuestionRow(at, name, dict(data)) for at, (name, data) in enumerate(rows)]
    chosen = dict.fromkeys(shown, False) | dict.fromkeys(hidden, True)
    with _staging(project) as stage:
        guessed = [name for name in _telling(stage, numbered) if name not in chosen]
        hiding = dict.fromkeys(guessed, True) | chosen
        _check_pairs(stage.project, numbered, hiding)
        questions = StagedQuestions(stage, hiding)
        if guessed:
            questions.tally.remarks.append(
                f"Hidden from workers, since it may give the answer away: {', '.join(guessed)}."
            )
        for step in in_steps(numbered):
            questions.add(step)
        stage.publish(stage.project, actor, f"Added {counted(questions.tally.added, 'questions')}.")
    return questions.tally


def add_records(
    project: Project,
    actor: User,
    rows: Iterable[tuple[str, Mapping[str, str], str]],
    hidden: Iterable[str] = (),
    shown: Iterable[str] = (),
) -> Tally:
    """Add records to a matching project without a file. `rows` are (id, data, side).

    A new column that is named neither `hidden` nor `shown` is guessed, as a file's is.
    """
    editing.check_matches(project)
    numbered = [RecordRow(at, name, dict(data), side) for at, (name, data, side) in enumerate(rows)]
    chosen = dict.fromkeys(shown, False) | dict.fromkeys(hidden, True)
    with _staging(project) as stage:
        guessed = [name for name in _telling_of_records(stage, numbered) if name not in chosen]
        records = StagedRecords(stage, dict.fromkeys(guessed, True) | chosen)
        if guessed:
            records.tally.remarks.append(
                "Neither shown nor compared, since it may give the answer away: "
                f"{', '.join(guessed)}."
            )
        for step in in_steps(numbered):
            records.add(step)
        records.publish(stage.project, actor, f"Added {counted(records.tally.added, 'records')}.")
    return records.tally


def _telling_of_records(stage: Stage, rows: list[RecordRow]) -> list[str]:
    """Return the new columns that would give away which records are the same."""
    known = {column["name"].casefold() for column in stage.project.columns}
    named = dict.fromkeys((row.side or "left", name) for row in rows for name in row.data)
    new = dict.fromkeys(name for side, name in named if f"{side}.{name}".casefold() not in known)
    return [name for name in new if tells(name, [row.data.get(name, "") for row in rows[:500]])]


def add_answers(
    project: Project,
    actor: User,
    rows: Sequence[tuple[str, str, Values, float | None]],
    *,
    from_models: bool = False,
    distributions: Sequence[Distributions] = (),
    replace: bool = False,
) -> Tally:
    """Add answers or predictions to a project without a file.

    `rows` are (question's id, worker's or model's name, stored values, confidence). With `replace`,
    a value takes the place of an imported one for the same field.
    """
    numbered = (
        AnswerRow(at, question, worker, "", confidence, is_model=from_models)
        for at, (question, worker, _, confidence) in enumerate(rows)
    )
    with _staging(project) as stage:
        stage.replaces = replace
        answers = StagedAnswers(stage, Matcher(stage.project))
        for step in in_steps(numbered):
            read = [(rows[r.row][2], distributions[r.row] if distributions else {}) for r in step]
            for given, _ in read:
                values.recheck(stage.project, given)
            answers.add(step, read)
        noun = "predictions" if from_models else "answers"
        stage.publish(stage.project, actor, f"Imported {counted(answers.tally.added, noun)}.")
        answers.corrections.publish(stage.project, actor, noun)
    if replaced := answers.corrections.replaced:
        answers.tally.remarks.append(
            f"{counted(replaced, noun)} replaced what was imported before."
        )
    return answers.tally


def _telling(stage: Stage, rows: list[QuestionRow]) -> list[str]:
    """Return the columns that could give the answer away, and so should be hidden.

    Only those that are new to the project, and that no field shows, are considered.
    """
    project = stage.project
    settled = {column["name"].casefold() for column in project.columns}
    settled |= {name.casefold() for f in project.fields.values() for name in f.type.columns()}
    if all(name.casefold() in settled for row in rows for name in row.data):
        return []
    wanted = Wanted(
        [cells.wanted for cells in stage.values.fields.values()],
        [c["name"] for c in project.columns],
    )
    telling = {
        name
        for name, role in guess_roles(_as_table(rows), wanted).items()
        if role in (Role.HIDDEN, Role.GOLD)
    }
    names = dict.fromkeys(
        name for row in rows for name in row.data if name.casefold() not in settled
    )
    return [
        name
        for name in names
        if any(each == name or each.startswith(f"{name}.") for each in telling)
    ]


def _check_pairs(project: Project, rows: list[QuestionRow], hiding: Mapping[str, bool]) -> None:
    shown = (name for row in rows for name in row.data if not hiding.get(name))
    if rows and pair_check.lacks_pairs(project, _as_table(rows), Bundle(), shown):
        raise ValidationError(pair_check.REFUSAL)


def _as_table(rows: list[QuestionRow]) -> GatheredTable:
    source = Source.from_bytes("The rows", b"")
    return GatheredTable(source, lambda _: ((0, _opened(row.data)) for row in rows))


def _opened(data: Mapping[str, str]) -> dict[str, str]:
    """Return the row as a file would have it, with a column for each part of an object."""
    return flatten(
        {name: (cell[:1] == "{" and parsed(cell)) or cell for name, cell in data.items()}
    )


@contextmanager
def _staging(project: Project) -> Iterator[Stage]:
    with locked(project.pk) as project:
        batches.check_none_running(project)
        try:
            yield Stage(project)
        except BadRow as fault:
            raise ValidationError({str(fault.row): fault.problem}) from None
