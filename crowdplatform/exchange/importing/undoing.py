"""Undoing a finished import, as long as nothing that was done since depends on it."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import Model, Q
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.importing.staging import opinions
from crowdplatform.exchange.importing.staging.stage import in_steps
from crowdplatform.exchange.models import Footprint, Import
from crowdplatform.exchange.wording import counted
from crowdplatform.learning import vectors
from crowdplatform.projects import feed, history
from crowdplatform.projects.arms import books
from crowdplatform.projects.lifecycle import checks, ending
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Hit, Pair, Project, Question
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.projects.questions import batches, decisions, renumbering, unused_media
from crowdplatform.results.delivered import holding


def undo(job: Import, actor: User) -> Import:
    """Undo an import.

    All that it added goes from sight at once. The import then runs once more, to delete the rows.
    Records go only in that run, as any that are deleted do.
    """
    with locked(job.project_id) as project:
        job = project.imports.get(pk=job.pk)
        _check_can_undo(project, job)
        if job.records:
            _check_pairs(project, job.records)
        else:
            _take_back(project, Footprint.objects.get(job=job))
        history.log(project, actor, f"Undid the import of “{job.name}”.")
        counters.save_revised(project)
        job.state, job.undone_at = Import.State.RUNNING, timezone.now()
        job.due_at, job.attempts = job.undone_at, 0
        job.save()
    if not imports.is_large(job):
        running.run(job.pk)
        job.refresh_from_db()
    return job


def _check_can_undo(project: Project, job: Import) -> None:
    batches.check_none_running(project)
    if not job.can_undo:
        raise ValidationError(
            "It has been undone already."
            if job.undone_at
            else "There is nothing to undo: it changed nothing, or was made by release 1.0.0."
        )


def _check_pairs(project: Project, records: range) -> None:
    within = records.start, records.stop - 1
    pairs = Pair.objects.filter(Q(left__range=within) | Q(right__range=within), project=project)
    answers = Answer.objects.filter(project=project, question__number__in=pairs.values("number"))
    if given := answers.count():
        raise ValidationError(
            f"It cannot be undone: the pairs of its records have {counted(given, 'answers')}. "
            "You can still delete the records, and those answers with them."
        )


def _take_back(project: Project, footprint: Footprint) -> None:
    changed = _changed_questions(footprint)
    _check_answers(project, footprint, changed)
    _check_links(project, footprint)
    _check_fields(project, footprint)
    _close_hits(project, footprint, {question.number for question, _ in changed})
    _revert(project, footprint, changed)
    footprint.delete()


def _check_answers(project: Project, footprint: Footprint, changed: list[Any]) -> None:
    numbers = footprint.numbers
    to_new = Answer.objects.filter(
        question__project=project,
        question__number__gte=numbers.start,
        question__number__lt=numbers.stop,
    )
    given = to_new.filter(batch=0).count()
    for step in in_steps(question.pk for question, _ in changed):
        given += Answer.objects.filter(question__in=step, number__gt=footprint.last_answer).count()
    if given:
        raise ValidationError(
            f"It cannot be undone: workers have given {given:,} answer{'s' * (given > 1)} to its "
            "questions since. You can still withdraw a question, or change its gold."
        )
    if other := to_new.exclude(batch=footprint.batch).first():
        later = project.imports.filter(footprint__batch=other.batch).first()
        raise ValidationError(
            f"The import of “{later}” has answers to its questions. Undo that one first."
            if later
            else "It cannot be undone: answers to its questions were added through the API or "
            "by a language model."
        )


def _check_links(project: Project, footprint: Footprint) -> None:
    """Refuse the undo if it would delete a worker who is linked to a person's account.

    An imported worker is deleted with their last answer.
    """
    for worker in project.workers.filter(linked_to__isnull=False) if footprint.batch else ():
        if set(Answer.objects.filter(worker=worker).values_list("batch", flat=True).distinct()) == {
            footprint.batch
        }:
            raise ValidationError(
                f"Its worker “{worker}” is linked to a person's account, and undoing it would lose "
                "that link. Unlink them first."
            )


def _check_fields(project: Project, footprint: Footprint) -> None:
    """Refuse the undo if it would delete values that were added to its answers later."""
    if not footprint.batch:
        return
    own = Answer.objects.filter(project=project, number=None, batch=footprint.batch)
    later = Footprint.objects.filter(job__project=project, pk__gt=footprint.pk).exclude(answers=[])
    for each in later.order_by("-pk"):
        grown = (pk for pk, old, new in each.answers if len(new["values"]) > len(old["values"]))
        if any(own.filter(pk__in=step).exists() for step in in_steps(grown)):
            raise ValidationError(
                f"The import of “{each.job}” added fields to its answers. Undo that one first."
            )
    others = project.fields.keys() - footprint.answered_fields
    others -= {key for _, _, new in footprint.answers for key in new["values"]}
    if others and own.filter(values__has_any_keys=list(others)).exists():
        raise ValidationError(
            "It cannot be undone: fields were added to its answers through the API."
        )


def _revert_answers(project: Project, footprint: Footprint) -> None:
    for step in in_steps(footprint.answers):
        rows = Answer.objects.filter(pk__in=[pk for pk, _, _ in step])
        stored = {row["pk"]: row for row in rows.values("pk", *opinions.COLUMNS)}
        answers = []
        for pk, *change in step:
            if pk in stored:
                said = opinions.reverted(*map(opinions.from_columns, (stored[pk], *change)))
                answers.append(Answer(pk=pk, **opinions.to_columns(said)))
        sql.update_all(answers, *opinions.COLUMNS)
        answer_counts.recount_changed(project, [answer.pk for answer in answers])
        holding.release_corrected(project, [answer.pk for answer in answers])


def _close_hits(project: Project, footprint: Footprint, changed: set[int]) -> None:
    """Close the unsent HITs in which a question is deleted, renumbered or no longer gold.

    The undo is refused while a worker holds one of them.
    """
    first = footprint.first_question if footprint.numbers else project.question_count
    now = timezone.now()
    for hit in Hit.objects.filter(project=project).unsent():
        if max(hit.questions) >= first or changed.intersection(hit.questions):
            if hit.worker_id and hit.is_held(now):
                raise ValidationError(
                    "A worker is answering questions that this would change. Pause the project, "
                    "and try again when the HITs in progress have ended."
                )
            hit.state = Hit.State.LAPSED if hit.worker_id else Hit.State.RETURNED
            hit.save(update_fields=["state"])


def _revert(project: Project, footprint: Footprint, changed: list[Any]) -> None:
    shortfall = books.shortfall(project)
    for question, before in changed:
        Question.objects.filter(pk=question.pk).update(**before)
    if changed:
        decisions.realign(project)
    for step in in_steps(question.pk for question, _ in changed):
        feed.follow_requester(project, Question.objects.filter(pk__in=step))
    _revert_answers(project, footprint)
    if footprint.batch:
        renumbering.remove_answers(project, footprint.batch)
    if numbers := footprint.numbers:
        vectors.remove(project, numbers)
        holding.release(project, range(numbers.start, project.question_count))  # They move up.
        renumbering.remove_questions(project, numbers)
        unused_media.release_corrections(project)
        later = Footprint.objects.filter(job__project=project, first_question__gte=numbers.stop)
        for each in later.only("first_question"):
            each.first_question -= len(numbers)
            each.save(update_fields=["first_question"])
        project.columns = list(_columns_in_use(project, footprint))
    project.numbering += 1
    project.rounds.filter(closed_at=None).update(closed_at=timezone.now())
    counters.recount(project)
    if not project.question_count:
        project.state, project.ending = Project.State.DRAFT, ""
    checks.check_settings(project)
    if project.state != Project.State.DRAFT and books.shortfall(project) > shortfall:
        checks.check_budget(project)
    ending.reconsider(project)


def _changed_questions(footprint: Footprint) -> list[Any]:
    return list(_still_as_left(Question, footprint.known))


def _still_as_left(model: type[Model], changes: Sequence[Any]) -> Iterator[tuple[Any, Any]]:
    """Yield each row that the import changed, with what it was before.

    A row that has been changed again since is left out.
    """
    for step in in_steps(changes):
        rows = model._default_manager.in_bulk([pk for pk, _, _ in step])
        for pk, before, after in step:
            if pk in rows and all(getattr(rows[pk], name) == after[name] for name in after):
                yield rows[pk], before


def _columns_in_use(project: Project, footprint: Footprint) -> Iterator[dict[str, Any]]:
    questions = Question.objects.of(project)
    for column in project.columns if project.question_count else ():
        name = column["name"]
        if name not in footprint.columns or questions.filter(data__has_key=name).exists():
            yield column


def forget(project: Project, question_ids: Sequence[int], **signal: Any) -> None:
    """Drop what imports overwrote in these questions, whose answers are being discarded."""
    questions = set(question_ids)
    answers = set(Answer.objects.filter(question__in=questions).values_list("pk", flat=True))
    overwriting = Footprint.objects.filter(job__project=project).exclude(known=[], answers=[])
    for footprint in overwriting:
        known = [change for change in footprint.known if change[0] not in questions]
        replaced = [change for change in footprint.answers if change[0] not in answers]
        if len(known) + len(replaced) < len(footprint.known) + len(footprint.answers):
            Footprint.objects.filter(pk=footprint.pk).update(known=known, answers=replaced)
