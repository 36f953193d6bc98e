"""Correcting a question, and deleting questions for good."""

from collections.abc import Collection, Mapping, Sequence

from django.core.exceptions import ValidationError
from django.db.models import CharField, QuerySet, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.exchange.files import unused_media
from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.models import Footprint
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.exchange.wording import counted
from crowdplatform.learning import vectors
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Media, Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.questions import content, discarding
from crowdplatform.projects.steps import Steps


def correct(
    project: Project,
    actor: User,
    question: Question,
    cells: Mapping[str, str] | None = None,
    files: Mapping[str, Source] | None = None,
    *,
    keep_answers: bool,
) -> None:
    """Change the named columns. A file, or another text, takes the place of a column's upload.

    Unless its answers are kept, it starts afresh: see `projects.discarding`.
    """
    cells, files = cells or {}, files or {}
    _check_cells(project, dict.fromkeys(files, "") | dict(cells))
    with unused_media.uploaded(project, files) as uploads, locked(project.pk) as project:
        imports.check_none_running(project)
        if not (current := Question.objects.visible(project).filter(pk=question.pk).first()):
            raise ValidationError(f"“{question}” has been deleted.")
        changed = _change(project, current, cells, uploads)
        if not changed and keep_answers:
            return
        if changed:
            vectors.outdate(project, [current], keeps_own=keep_answers)
        message = f"Corrected {', '.join(changed)} of “{current}”." if changed else ""
        if not keep_answers:
            _forget_in_footprints(project, [current.pk])
            discarding.start_afresh(project, current)
            message += f" Discarded the answers to “{current}”."
        history.log(project, actor, message.strip())
        counters.recount(project)
        ending.reconsider(project)
        counters.save_revised(project)


def delete(project: Project, actor: User, question_ids: Sequence[int]) -> int:
    """Return how many were deleted. If this is cut short, each question is whole or gone."""
    deleted: list[int] = []

    def step(project: Project, ids: Sequence[int]) -> None:
        if questions := list(Question.objects.visible(project).filter(pk__in=ids).defer("data")):
            _delete(project, actor, questions)
            deleted.extend(question.pk for question in questions)

    Steps(project.pk, imports.check_none_running).write(question_ids, step)
    unused_media.delete(project.pk)
    return len(deleted)


def _check_cells(project: Project, cells: Mapping[str, str]) -> None:
    names = [column["name"] for column in project.columns]
    for name, text in cells.items():
        if name not in names:
            raise ValidationError(f"There is no column “{name}”. Choose from {', '.join(names)}.")
        if len(text) > limits.CELL_CHARACTERS:
            raise ValidationError(f"A value has at most {limits.CELL_CHARACTERS:,} characters.")


def _change(
    project: Project, question: Question, cells: Mapping[str, str], uploads: Mapping[str, Media]
) -> list[str]:
    """Returns the columns that changed."""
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


def _delete(project: Project, actor: User, questions: list[Question]) -> None:
    ids = [question.pk for question in questions]
    rows = Question.objects.filter(pk__in=ids)
    message = f"Deleted “{questions[0]}”." if len(ids) == 1 else f"Deleted {len(ids):,} questions."
    if audited := project.audit_labels.filter(question__in=ids).count():
        message += f" The audit's sample lost {counted(audited, 'questions')}."
    history.log(project, actor, message)

    project.shortfall -= counters.shortfall_of(project, rows)
    project.gold_count -= sum(question.role == Question.Role.GOLD for question in questions)
    project.deleted_count += len(ids)
    _forget_in_footprints(project, ids)
    discarding.empty(project, rows)
    vectors.outdate(project, questions)
    unused_media.release([pk for question in questions for pk in question.media.values()])
    _leave_tombstones(rows)
    ending.finish_if_done(project)
    counters.save_revised(project)


def _leave_tombstones(rows: QuerySet[Question]) -> None:
    """Their ids are free again. No real id begins with a space, so none can clash with these."""
    name = Concat(Value(" deleted "), Cast("pk", CharField()))
    rows.update(name=name, data={}, media={}, deleted_at=timezone.now())


def _forget_in_footprints(project: Project, question_ids: Collection[int]) -> None:
    """What an import overwrote is kept for undoing it, and must go with the rest."""
    questions = set(question_ids)
    answers = set(Answer.objects.filter(question__in=questions).values_list("pk", flat=True))
    overwriting = Footprint.objects.filter(job__project=project).exclude(known=[], answers=[])
    for footprint in overwriting:
        known = [change for change in footprint.known if change[0] not in questions]
        replaced = [change for change in footprint.answers if change[0] not in answers]
        if len(known) + len(replaced) < len(footprint.known) + len(footprint.answers):
            Footprint.objects.filter(pk=footprint.pk).update(known=known, answers=replaced)
