"""What a worker is told of their work. None of it rests on gold that is in use."""

from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from assignment.kinds.kind import Stored
from crowdplatform.projects.fields.values import Values, is_right, mark
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Feedback, Field, Lesson, Project, Question, Worker
from crowdplatform.projects.review import lessons
from crowdplatform.results.reading import Results
from crowdplatform.work.page import drawings, layout
from crowdplatform.work.page.drawings import Drawing

LATEST = 50
#: A standing takes in answers so many at a time, so that it tells nothing of any one of them.
BLOCK, WINDOW, FEWEST_COMPARED = 20, 200, 10


class Line(NamedTuple):
    """One field of a worked example, in words. An empty one is blank, or is not known."""

    field: Field
    given: str
    right: str
    #: What the given value earns, from 0 to 1.
    mark: float
    #: The given and the right value on the question, for a kind that is drawn.
    drawn: tuple[Drawing | None, Drawing | None]

    @property
    def is_right(self) -> bool:
        return self.mark == 1


@dataclass(frozen=True)
class Example:
    """A question, with what the worker said and what is right."""

    project: Project
    question: Question
    given: Values

    @property
    def known(self) -> Values:
        return self.question.known or {}

    @property
    def is_right(self) -> bool:
        return is_right(self.project, self.given, self.known)

    @property
    def explanation(self) -> str:
        return lessons.of(self.question).explanation if self.known else ""

    @property
    def lines(self) -> list[Line]:
        shown = layout.for_lesson(self.project, self.question)
        return [
            Line(
                field,
                in_words(field, self.given.get(key)),
                in_words(field, self.known.get(key)),
                mark(field, self.given.get(key), self.known[key]) if key in self.known else 0,
                (
                    drawings.of(field, shown, self.given.get(key)),
                    drawings.of(field, shown, self.known.get(key)),
                ),
            )
            for key, field in self.project.fields.items()
            if key in self.given or key in self.known
        ]


class Note(NamedTuple):
    feedback: Feedback
    is_new: bool
    example: Example | None


def read_notes(worker: Worker) -> list[Note]:
    """Return every new note and the latest others, newest first, and mark them as read.

    A note about a question that has been made gold since is held back while that gold is in use.
    """
    with locked(worker.project_id) as project:
        notes = worker.feedback.exclude(question__in=lessons.in_use(project)).order_by("-pk")
        new = list(notes.filter(read_at=None))
        notes_shown = sorted({*new, *notes[:LATEST]}, key=lambda note: -note.pk)
        about = Q(question__in=[note.question_id for note in notes_shown if note.question_id])
        examples = {each.question.pk: each for each in _examples(project, worker, about)}
        lessons.reveal(example.question for example in examples.values())
        notes.filter(read_at=None).update(read_at=timezone.now())
        project.workers.filter(pk=worker.pk).update(has_news=False)
    return [Note(note, note in new, examples.get(note.question_id or 0)) for note in notes_shown]


def read_mistakes(worker: Worker) -> list[Example]:
    """Return the worker's latest wrong answers to gold that has been retired."""
    retired = Q(question__role=Question.Role.GOLD, question__lesson__use=Lesson.Use.RETIRED)
    with locked(worker.project_id) as project:
        wrong = [each for each in _examples(project, worker, retired) if not each.is_right][:LATEST]
        lessons.reveal(example.question for example in wrong)
    return wrong


def revealed_to(project: Project, worker: Worker) -> QuerySet[Question]:
    """Return the questions whose files the worker may fetch outside a HIT."""
    if worker.blocked:
        return Question.objects.none()
    is_theirs = Q(pk__in=worker.answers.values("question")) | Q(pk__in=lessons.in_practice(project))
    return Question.objects.visible(project).filter(is_theirs, lesson__revealed=True)


def standing(project: Project, worker: Worker) -> dict[str, float | None]:
    """Return how well the worker's latest answers match the results, by field, to the nearest 5%.

    It is None until enough can be compared. Gold in use is left out, and no count is told, from
    which the number of gold questions would follow.
    """
    stop = worker.answer_count - worker.answer_count % BLOCK
    theirs = worker.answers.filter(batch__lte=project.last_batch).select_related("question")
    latest = list(theirs.order_by("pk")[max(0, stop - WINDOW) : stop])
    # As first given. Or a worker could tell gold by a correction that leaves the figure as it is.
    first = dict(worker.earlier_answers.order_by("-pk").values_list("question", "values"))
    for answer in latest:
        answer.values = first.get(answer.question_id, answer.values)
    in_use = lessons.in_use(project).filter(pk__in=[answer.question_id for answer in latest])
    secret = set(in_use.values_list("pk", flat=True))
    answers = [
        answer
        for answer in latest
        if answer.question_id not in secret and answer.question.role != Question.Role.WITHDRAWN
    ]
    return {field.key: _match(project, field, answers) for field in project.inferred_fields}


def _match(project: Project, field: Field, answers: list[Answer]) -> float | None:
    """Return the answers' mean mark.

    A result that rests on one answer is skipped, as it would flatter.
    """
    answers = [
        answer
        for answer in answers
        if field.key in answer.values
        and (answer.question.counted_answers > 1 or field.key in (answer.question.known or {}))
    ]
    if len(answers) < FEWEST_COMPARED:
        return None
    results = Results(project, field).of([answer.question for answer in answers])
    marks = [
        mark(field, answer.values[field.key], result)
        for row, answer in enumerate(answers)
        if (result := results.stored(row)) is not None
    ]
    return round(20 * sum(marks) / len(marks)) / 20 if len(marks) >= FEWEST_COMPARED else None


def _examples(project: Project, worker: Worker, which: Q) -> list[Example]:
    """Return the worker's latest answers as examples, newest first.

    A blocked worker is shown none.
    """
    if worker.blocked:
        return []
    answers = worker.answers.filter(which, batch__lte=project.last_batch)
    latest = answers.select_related("question__lesson").order_by("-pk")[: WINDOW * 5]
    return [Example(project, answer.question, answer.values) for answer in latest]


def in_words(field: Field, stored: Stored | None) -> str:
    if stored is None:
        return ""
    if field.type.sides():  # Workers know the compared columns only as A and B.
        return _("Tie") if (side := field.type.public(stored)) == "tie" else str(side)
    return _("None") if stored == [] else field.type.text(stored)
