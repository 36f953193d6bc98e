"""What a project that settles asks next, where questions keep arriving.

Beyond r_min a question gets one answer at a time, and only once `results.settling` has found it
unsure. So however fast workers are, nothing is bought for a question that is about to settle.
"""

import itertools
import math
import random

import numpy as np
from django.db.models import F, Q, QuerySet

from crowdplatform.projects.models import Project, Question
from crowdplatform.work.assigning import eligibility
from crowdplatform.work.assigning.ranking import RESERVES, Ranker


def cap(project: Project, question: Question) -> float:
    """Return how many answers the question may have before it is judged again."""
    if project.settle_at is None:
        return math.inf
    return max(project.r_min, (question.judged_answers or 0) + 1, question.wanted_answers or 0)


def interleaved(ranker: Ranker, by_policy: list[int]) -> list[int]:
    """Return the policy's choices in turn with the oldest unsure, least answered and newest
    questions.

    A policy alone would prefer a stream of new questions to an old one that is nearly sure, and
    knows nothing of those that came since the last refit.
    """
    project, worker = ranker.project, ranker.worker
    below = project.r_max if ranker.spare else project.r_min
    unmet = eligibility.unmet(project, worker, Question.Role.OPEN, below).filter(
        Q(counted_answers__lt=max(project.r_min, 1))
        | Q(counted_answers__lte=F("judged_answers"))
        | Q(counted_answers__lt=F("wanted_answers"))
    )
    chosen = _with_room(ranker, eligibility.unmet_among(worker, by_policy))
    unsure = Question.objects.undecided().filter(project=project, judged_answers__isnull=False)
    oldest = eligibility.not_met_by(worker, unsure).order_by("number")
    queues = [
        chosen[0::2],
        chosen[1::2],
        _first(ranker, oldest.filter(counted_answers__lte=F("judged_answers"))),
        _first(ranker, unmet),
    ]
    if project.r_min:  # Otherwise content or a model may be about to decide the newest.
        queues.append(_first(ranker, unmet.filter(counted_answers=0).order_by("-number")))
    random.shuffle(queues)  # So that each has its turn in HITs of any size.
    turns = itertools.chain.from_iterable(itertools.zip_longest(*queues))
    return list(dict.fromkeys(number for number in turns if number is not None))


def _first(ranker: Ranker, questions: QuerySet[Question]) -> list[int]:
    most = ranker.size + ranker.ledger.held_answers + (RESERVES if ranker.round else ranker.size)
    return _with_room(ranker, list(questions.defer("data", "media", "known")[:most]))


def _with_room(ranker: Ranker, questions: list[Question]) -> list[int]:
    project, numbers = ranker.project, np.array([question.number for question in questions], int)
    limits, held = ranker.caps(numbers), ranker.ledger.held(numbers)
    if not ranker.spare:
        limits = limits.clip(max=project.r_min)
    return [
        question.number
        for question, limit, in_flight in zip(questions, limits, held, strict=True)
        if question.is_undecided
        and question.counted_answers + in_flight < min(limit, cap(project, question))
    ]
