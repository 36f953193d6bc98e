"""The questions that wait for a model, and the way from its replies to the project's answers."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F
from django.utils import timezone

from crowdplatform import sql
from crowdplatform.exchange.importing.staging.opinions import Opinion, to_columns
from crowdplatform.llm.models import ModelWorker, Reply
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.projects.money import counters
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import batches
from crowdplatform.projects.steps import Steps
from crowdplatform.results.model_workers import next_questions

#: How many questions are queued at a time.
ROUND = 900
#: In a model's `problem`, this comes before words that may quote a question.
LAST_FAILURE = " The last: "
#: How soon to look again while the encoder, a refit or an import has to come first.
_POLL = timedelta(seconds=1)


def refill(model: ModelWorker) -> None:
    """Queue the questions that a running model should have next, or note that there are none."""
    project = Project.objects.get(pk=model.project_id)
    if (worker := project.workers.filter(model_worker=model).first()) is None:
        with locked(project.pk) as project:
            worker = enlist(project, model)
    failed = model.replies.failed().values_list("question__number", flat=True)
    chosen = next_questions(project, worker, ROUND, skip=list(failed))
    questions = Question.objects.visible(project).filter(number__in=chosen.numbers)
    ids = dict(questions.values_list("number", "pk"))

    def write(current: Project, step: Sequence[int]) -> None:
        if current.numbering == project.numbering:
            add(model, step, is_trial=False)

    Steps(project.pk).write([ids[number] for number in chosen.numbers if number in ids], write)
    with locked(project.pk):
        row = ModelWorker.objects.filter(pk=model.pk)
        row.update(unqueued=max(chosen.left - len(ids), 0))
        if chosen.state == "done":
            row.update(done_at_revision=project.revision, unqueued=0)
        elif not ids:
            row.update(retry_at=timezone.now() + _POLL)


def enlist(project: Project, model: ModelWorker) -> Worker:
    """Give the model a place among the locked project's workers."""
    model.worker = members.add_model(project, model.name)
    model.save(update_fields=["worker"])
    return model.worker


def add(model: ModelWorker, question_ids: Sequence[int], *, is_trial: bool) -> int:
    """Queue those of the locked project's questions that the model has not had, and count them.

    Outside a trial, what a trial has paid for already is taken over.
    """
    had = model.replies.filter(question__in=question_ids)
    if not is_trial:
        had.update(is_trial=False, is_published=False)
    known = set(had.values_list("question", flat=True))
    new = [pk for pk in question_ids if pk not in known]
    sql.insert(Reply(model_worker=model, question_id=pk, is_trial=is_trial) for pk in new)
    return len(new)


def publish(model: ModelWorker) -> None:
    """Make answers of the model's new replies, as an import of predictions would."""
    ids = list(model.replies.to_publish().values_list("pk", flat=True))
    try:
        Steps(model.project_id, batches.check_none_running).write(
            ids, lambda project, step: _publish(project, model, step)
        )
    except ValidationError:  # An import is running, and it is using the next batch's number.
        with locked(model.project_id):
            row = ModelWorker.objects.filter(pk=model.pk).exclude(retry_at__gt=timezone.now())
            row.update(retry_at=timezone.now() + _POLL)


def _publish(project: Project, model: ModelWorker, ids: Sequence[int]) -> None:
    replies = Reply.objects.filter(pk__in=ids).to_publish()
    worker = project.workers.filter(model_worker=model).first() or enlist(project, model)
    # Predictions may have been imported under the model's name.
    had = Answer.objects.filter(worker=worker, question__in=replies.values("question"))
    answered = set(had.values_list("question", flat=True))
    project.last_batch += 1
    answers, outdated = [], []
    for reply in replies.only("outcome", "opinions", "question"):
        if not reply.values(project):  # Its label or its field has been deleted.
            outdated.append(reply.pk)
        elif reply.question_id not in answered:
            said = to_columns({key: Opinion(*each) for key, each in reply.opinions.items()})
            place = {"question_id": reply.question_id, "batch": project.last_batch}
            answers.append(Answer(project=project, worker=worker, **place, **said))
    sql.insert(answers)
    Reply.objects.filter(pk__in=outdated).delete()
    replies.update(is_published=True)
    project.workers.filter(pk=worker.pk).update(answer_count=F("answer_count") + len(answers))
    counters.save_revised(project, only_added=True)


def forget(project: Project, question_ids: Sequence[int], **signal: Any) -> None:
    """Drop the replies to questions whose answers are being discarded. What they cost stays."""
    if Reply.objects.filter(question__in=question_ids).delete()[0]:
        for model in project.model_workers.filter(problem__contains=LAST_FAILURE):
            model.problem = model.problem.partition(LAST_FAILURE)[0]
            model.save(update_fields=["problem"])


def forget_unanswered(questions: Sequence[Question], **signal: Any) -> None:
    """Let models try again at corrected questions, which may now be short enough."""
    Reply.objects.filter(question__in=questions, is_published=False).failed().delete()
