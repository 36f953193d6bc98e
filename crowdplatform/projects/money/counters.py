"""Keeping a locked project's counters true after a change other than a new answer."""

from django.db.models import F, Sum

from crowdplatform import background
from crowdplatform.projects.arms import books
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.models.questions import QuestionQuerySet


def count_shortfall(project: Project) -> int:
    return shortfall_of(project, Question.objects.visible(project))


def shortfall_of(project: Project, questions: QuestionQuerySet) -> int:
    short = questions.undecided().filter(counted_answers__lt=project.r_min)
    return short.aggregate(missing=Sum(project.r_min - F("counted_answers")))["missing"] or 0


def count_gold(project: Project) -> int:
    return Question.objects.visible(project).filter(role=Question.Role.GOLD).count()


def recount(project: Project) -> None:
    project.shortfall = count_shortfall(project)
    project.gold_count = count_gold(project)


def save_revised(project: Project, *, only_added: bool = False) -> None:
    """Save the locked project, and have its snapshot made again.

    If the change `only_added` questions or answers, the refit may go on from the last snapshot.
    """
    if project.compare:
        books.recount(project)
        ending.finish_if_done(project)
    project.revision += 1
    project.additions += only_added
    project.save()
    background.wake()
