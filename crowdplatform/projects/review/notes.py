"""Reviewers' notes to workers. `work.feedback` shows them."""

from django.core.exceptions import ValidationError
from django.db.models import QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Feedback, Project, Question, Review, Worker
from crowdplatform.projects.review import lessons

LONGEST = 2000


def of(project: Project) -> QuerySet[Feedback]:
    notes = Feedback.objects.filter(worker__project=project)
    return notes.select_related("worker", "question", "author")


def write(
    worker: Worker,
    author: User,
    text: str,
    question: Question | None = None,
    review: Review | None = None,
) -> Feedback:
    """Send a worker a note about one of their answers, or about their work as a whole."""
    if not 0 < len(text := text.strip()) <= LONGEST:
        raise ValidationError({"text": f"A note has from 1 to {LONGEST:,} characters."})
    with locked(worker.project_id) as project:
        if not project.workers.filter(pk=worker.pk, user__isnull=False).update(has_news=True):
            raise ValidationError(f"{worker} has no account, so a note would not reach them.")
        if question:
            _check_subject(project, worker, question)
        history.log(project, author, f"Wrote a note to {worker}.", worker)
        return worker.feedback.create(author=author, text=text, question=question, review=review)


def take_back(note: Feedback, actor: User) -> None:
    with locked(note.worker.project_id) as project:
        if Feedback.objects.filter(pk=note.pk).delete()[0]:
            unread = note.worker.feedback.filter(read_at=None)
            project.workers.filter(pk=note.worker_id).update(has_news=unread.exists())
            history.log(project, actor, f"Took back a note to {note.worker}.", note.worker)


def _check_subject(project: Project, worker: Worker, question: Question) -> None:
    if not Answer.objects.to(project, [question.pk]).filter(worker=worker).exists():
        raise ValidationError({"question": f"{worker} has not answered “{question}”."})
    if lessons.in_use(project).filter(pk=question.pk).exists():
        reason = f"“{question}” is gold in use, and a note would give it away. Retire it first."
        raise ValidationError({"question": reason})
