"""Gold questions, mixed into HITs and used for the quiz."""

import math
import random

from crowdplatform.projects.models import Project, Question, Worker
from crowdplatform.projects.review import lessons
from crowdplatform.work.assigning import eligibility

#: A worker's first answers say most about them, so these have three times the share of gold.
START = 20
_POOL = 50


def for_hit(project: Project, worker: Worker, size: int) -> list[int]:
    rate = project.gold_rate * (3 if worker.answer_count < START else 1)
    # Rounding at random keeps the rate exact and the count unguessable.
    return _draw(project, worker, math.floor(min(rate, 0.5) * size + random.random()))


def for_quiz(project: Project, worker: Worker) -> list[int]:
    """Draw the worker's quiz, if one is due. Those who worked before it was set do not sit it."""
    is_due = worker.passed_quiz is None and worker.answer_count == 0 and not worker.always_serve
    return _draw(project, worker, project.quiz_size if is_due else 0)


def _draw(project: Project, worker: Worker, count: int) -> list[int]:
    if not (count and project.gold_count):
        return []
    unmet = eligibility.unmet(project, worker, Question.Role.GOLD, below=None).filter(
        lessons.CHECKS
    )
    pool = list(unmet.values_list("number", flat=True)[: count + _POOL])
    return random.sample(pool, min(count, len(pool)))
