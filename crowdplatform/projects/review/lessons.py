"""What gold teaches. A gold question either checks workers or is shown to them, never both."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import F, Q, QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Lesson, Project, Question
from crowdplatform.projects.models.questions import QuestionQuerySet

MOST_IN_PRACTICE = 50
LONGEST_EXPLANATION = 2000
#: Of a gold question: it is mixed into HITs and the quiz, so workers must learn nothing of it.
CHECKS = Q(lesson=None) | Q(lesson__use=Lesson.Use.CHECK)
_STEP = 2000


def gold(project: Project) -> QuestionQuerySet:
    return Question.objects.visible(project).filter(role=Question.Role.GOLD)


def in_use(project: Project) -> QuerySet[Question]:
    return gold(project).filter(CHECKS)


def in_practice(project: Project) -> QuerySet[Question]:
    """Return the practice round's questions in order.

    Adding 0 keeps SQLite from walking them all.
    """
    return gold(project).filter(lesson__use=Lesson.Use.PRACTICE).order_by(F("number") + 0)


def of(question: Question) -> Lesson:
    """Return the question's lesson, or an unsaved one if it has none."""
    return getattr(question, "lesson", None) or Lesson(question_id=question.pk)


def change(
    project: Project,
    actor: User,
    question: Question,
    *,
    explanation: str | None = None,
    use: str | None = None,
) -> Lesson:
    """Change a gold question's explanation or use. What is not given stays as it is."""
    with locked(project.pk) as project:
        if not (found := gold(project).filter(pk=question.pk).first()):
            raise ValidationError(f"“{question}” is not gold. Make it gold first.")
        lesson = of(found)
        if explanation is not None and explanation != lesson.explanation:
            _check_length(question, explanation)
            lesson.explanation = explanation
            history.log(project, actor, f"Changed the explanation of “{question}”.")
        if use is not None and use != lesson.use:
            _check_use(project, lesson, use)
            lesson.use = use
            label = Lesson.Use(use).label.lower()
            history.log(project, actor, f"Changed the use of the gold “{question}”: {label}.")
        lesson.save()
        # Whatever their role: one that is made gold again returns to the practice round.
        practised = Lesson.objects.filter(question__project=project, use=Lesson.Use.PRACTICE)
        project.has_practice = practised.exists()
        project.save(update_fields=["has_practice"])
    return lesson


def explain_from_column(project: Project, actor: User, column: str) -> int:
    """Give each gold question that has no explanation its cell of a hidden column, if any."""
    with locked(project.pk) as project:
        if not any(each["name"] == column and each["hidden"] for each in project.columns):
            raise ValidationError({"column": "Choose a column that is hidden from workers."})
        unexplained = gold(project).filter(Q(lesson=None) | Q(lesson__explanation=""))
        lessons = []
        for question in unexplained.only("name", "data").iterator(_STEP):
            if text := str(question.data.get(column, "")).strip():
                _check_length(question, text)
                lessons.append(Lesson(question_id=question.pk, explanation=text))
        Lesson.objects.bulk_create(
            lessons,
            _STEP,
            update_conflicts=True,
            update_fields=["explanation"],
            unique_fields=["question"],
        )
        if lessons:
            history.log(project, actor, f"Took {len(lessons):,} explanations from “{column}”.")
    return len(lessons)


def reveal(questions: Iterable[Question]) -> None:
    """Record, under the lock, that a worker is about to be taught from these questions.

    None may be gold in use. Workers talk, so none of them ever checks anyone afterwards, even if it
    is made gold later.
    """
    for question in questions:
        if not (lesson := of(question)).revealed:
            lesson.revealed = True
            if lesson.use == Lesson.Use.CHECK:
                lesson.use = Lesson.Use.RETIRED
            lesson.save()


def _check_length(question: Question, explanation: str) -> None:
    if len(explanation) > LONGEST_EXPLANATION:
        reason = f"The explanation of “{question}” has over {LONGEST_EXPLANATION:,} characters."
        raise ValidationError({"explanation": reason})


def _check_use(project: Project, lesson: Lesson, use: str) -> None:
    reason = ""
    if use not in Lesson.Use.values:
        reason = f"Choose from {', '.join(Lesson.Use.values)}."
    elif use == Lesson.Use.CHECK and lesson.revealed:
        reason = "A worker has been shown it, so it cannot check anyone any more."
    elif use == Lesson.Use.PRACTICE and in_practice(project).count() >= MOST_IN_PRACTICE:
        reason = f"The practice round is unpaid, and has at most {MOST_IN_PRACTICE} questions."
    elif lesson.use == Lesson.Use.CHECK and in_use(project).count() <= project.quiz_size:
        reason = f"The quiz needs {project.quiz_size} gold questions that check workers."
    if reason:
        raise ValidationError({"use": reason})
