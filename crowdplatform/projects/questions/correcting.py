"""Correcting a question, and deleting questions for good."""

from collections.abc import Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.dispatch import Signal
from django.utils import timezone

from assignment.kinds.field import CELL_CHARACTERS
from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import batches, content, discarding, unused_media
from crowdplatform.projects.steps import Steps

# The layers above keep things of their own about a question. Both signals come under the lock.
#: With `project`, `questions` and `keeps_meaning`. The questions' vectors are then out of date.
content_changed = Signal()
#: With `project` and `question_ids`, while their answers are still there.
discarding_answers = Signal()


def correct(
    project: Project,
    actor: User,
    question: Question,
    cells: Mapping[str, str] | None = None,
    uploads: Mapping[str, Media] | None = None,
    *,
    keep_answers: bool,
) -> None:
    """Change the named columns. A file, or another text, takes the place of a column's upload.

    Unless its answers are kept, it starts afresh: see `discarding`.
    """
    cells, uploads = cells or {}, uploads or {}
    _check_cells(project, dict.fromkeys(uploads, "") | dict(cells))
    with locked(project.pk) as project:
        batches.check_none_running(project)
        if not (current := Question.objects.visible(project).filter(pk=question.pk).first()):
            raise ValidationError(f"“{question}” has been deleted.")
        changed = _change(project, current, cells, uploads)
        if changed and project.match:
            raise ValidationError(
                "This question is a pair of records. To correct one, delete it and add it again."
            )
        if not changed and keep_answers:
            return
        if keep_answers:
            against_question.check_answers_can_stay(project, changed)
        if changed:
            content_changed.send(
                None, project=project, questions=[current], keeps_meaning=keep_answers
            )
        message = f"Corrected {', '.join(changed)} of “{current}”." if changed else ""
        if not keep_answers:
            discarding_answers.send(None, project=project, question_ids=[current.pk])
            discarding.start_afresh(project, current)
            message += f" Discarded the answers to “{current}”."
        history.log(project, actor, message.strip())
        counters.recount(project)
        ending.reconsider(project)
        counters.save_revised(project)
    unused_media.delete(project.pk)


def delete(project: Project, actor: User, question_ids: Sequence[int]) -> int:
    """Return how many were deleted. If this is cut short, each question is whole or gone."""
    deleted: list[int] = []

    def step(project: Project, ids: Sequence[int]) -> None:
        if questions := list(Question.objects.visible(project).filter(pk__in=ids).defer("data")):
            delete_locked(project, actor, questions)
            deleted.extend(question.pk for question in questions)

    Steps(project.pk, batches.check_none_running).write(question_ids, step)
    unused_media.delete(project.pk)
    return len(deleted)


def _check_cells(project: Project, cells: Mapping[str, str]) -> None:
    names = [column["name"] for column in project.columns]
    for name, text in cells.items():
        if name not in names:
            raise ValidationError(f"There is no column “{name}”. Choose from {', '.join(names)}.")
        if len(text) > CELL_CHARACTERS:
            raise ValidationError(f"A value has at most {CELL_CHARACTERS:,} characters.")


def _change(
    project: Project, question: Question, cells: Mapping[str, str], uploads: Mapping[str, Media]
) -> list[str]:
    """Change the question's cells and files, and return the columns that changed."""
    changes = {name: text for name, text in cells.items() if text != question.data.get(name, "")}
    changes |= {name: media.name for name, media in uploads.items()}
    unused_media.release([question.media.pop(name) for name in changes if name in question.media])
    unused_media.keep(uploads.values())
    question.data |= changes
    question.media |= {name: media.pk for name, media in uploads.items()}
    if changes and not content.parts(project, question):
        raise ValidationError("That would leave workers nothing to see. Delete it instead.")
    question.save(update_fields=["data", "media"])
    return list(changes)


def delete_locked(project: Project, actor: User | None, questions: list[Question]) -> None:
    """Delete a few questions of the locked project, and save it."""
    ids = [question.pk for question in questions]
    rows = Question.objects.filter(pk__in=ids)
    message = f"Deleted “{questions[0]}”." if len(ids) == 1 else f"Deleted {len(ids):,} questions."
    if audited := project.audit_labels.filter(question__in=ids).count():
        message += f" The audit's sample lost {audited:,} question{'s' * (audited > 1)}."
    history.log(project, actor, message)

    project.shortfall -= counters.shortfall_of(project, rows)
    project.gold_count -= sum(question.role == Question.Role.GOLD for question in questions)
    project.deleted_count += len(ids)
    discarding_answers.send(None, project=project, question_ids=ids)
    discarding.empty(project, rows)
    content_changed.send(None, project=project, questions=questions, keeps_meaning=False)
    unused_media.release([pk for question in questions for pk in question.media.values()])
    _leave_tombstones(rows)
    ending.finish_if_done(project)
    counters.save_revised(project)


def _leave_tombstones(rows: QuerySet[Question]) -> None:
    """Empty deleted questions' rows and free their ids.

    No real id begins with a space, as these do.
    """
    name = Concat(Value(" deleted "), Cast("pk", CharField()))
    rows.update(name=name, data={}, media={}, deleted_at=timezone.now())
