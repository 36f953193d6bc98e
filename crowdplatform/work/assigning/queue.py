"""What a project that settles asks next, where questions keep arriving.

Beyond r_min a question gets one answer at a time, and only once `results.settling` has found it
unsure. So however fast workers are, nothing is bought for a question that is about to settle.
"""

import itertools
import math
import random
from typing import cast

import numpy as np
from django.db.models import F, Q, QuerySet

from crowdplatform.projects.models import Project, Question
from crowdplatform.work.assigning import eligibility
from crowdplatform.work.assigning.ranking import RESERVES, Ranker

#: About how many held questions a hand-out reads past in each queue: see `_first`.
HELD_IN_A_LANE = 100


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
    below = project.r_max if ranker.spare and not ranker.keeps_to_board else project.r_min
    unmet = eligibility.unmet(project, worker, Question.Role.OPEN, below).filter(
        Q(counted_answers__lt=max(project.r_min, 1))
        | Q(counted_answers__lte=F("judged_answers"))
        | Q(counted_answers__lt=F("wanted_answers"))
    )
    advised = eligibility.unmet_among(worker, by_policy)
    chosen = _with_room(ranker, [question for question in advised if question.is_undecided])
    unsure = Question.objects.undecided().filter(project=project, judged_answers__isnull=False)
    oldest = eligibility.not_met_by(worker, unsure).order_by("number")
    oldest = oldest.filter(counted_answers__lte=F("judged_answers"))
    orders = [unmet] if ranker.keeps_to_board else [oldest, unmet]
    if project.r_min:  # Otherwise content or a model may be about to decide the newest.
        orders.append(unmet.filter(counted_answers=0).order_by("-number"))
    for lanes in dict.fromkeys([1 + ranker.ledger.held_answers // HELD_IN_A_LANE, 1]):
        queues = [chosen[0::2], chosen[1::2], *(_first(ranker, each, lanes) for each in orders)]
        random.shuffle(queues)  # So that each has its turn in HITs of any size.
        turns = itertools.chain.from_iterable(itertools.zip_longest(*queues))
        ranked = list(dict.fromkeys(number for number in turns if number is not None))
        if len(ranked) >= ranker.size:
            break
    return ranked


def _first(ranker: Ranker, questions: QuerySet[Question], lanes: int) -> list[int]:
    """Return the first questions that have room for an answer, from one lane drawn at random.

    The front of a queue is what other workers hold, and has to be read past. With a large crowd
    that is thousands of rows. So questions are dealt into lanes by their numbers, like cards.
    """
    lane = random.randrange(lanes)
    # Given `= lane`, PostgreSQL expects few rows, and sorts the whole project instead of walking
    # the queue's index.
    in_lane = questions.alias(off=(F("number") + (lanes - lane)) % lanes).filter(off__lt=1)
    wanted = ranker.size + (RESERVES if ranker.round else ranker.size)
    most = wanted + np.count_nonzero(ranker.ledger.held_numbers % lanes == lane)
    columns = "number", "counted_answers", "judged_answers", "wanted_answers"
    # Named rows stand in for the questions, which are much slower to make.
    rows = in_lane.values_list(*columns, named=True)[: int(most)]
    return _with_room(ranker, cast(list[Question], list(rows)))[: ranker.size + RESERVES]


def _with_room(ranker: Ranker, questions: list[Question]) -> list[int]:
    project, numbers = ranker.project, np.array([question.number for question in questions], int)
    limits, held = ranker.caps(numbers), ranker.ledger.held(numbers)
    if not ranker.spare:
        limits = limits.clip(max=project.r_min)
    return [
        question.number
        for question, limit, in_flight in zip(questions, limits, held, strict=True)
        if question.counted_answers + in_flight < min(limit, cap(project, question))
    ]
