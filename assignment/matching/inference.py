"""Weighing the records, the rivals and the answers together. See docs/matching-model.md."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from assignment.answers import Answers
from assignment.arrays import Bools, Floats, sum_by
from assignment.matching import asking, constants, teaching
from assignment.matching.audit import never_proposed
from assignment.matching.clustering import CERTAIN, Evidence, cluster
from assignment.matching.exclusion import Rivals
from assignment.matching.holding import Held, digests
from assignment.matching.model import Outcome, PairModel
from assignment.matching.pairs import Pairs
from assignment.metrics.expected_fscore import best_fscore
from assignment.task import Task

# The workers, the weights and the rivalry are each learnt this many times, in turn.
ROUNDS = 2


class Inferred(NamedTuple):
    model: PairModel
    log_odds: Floats  # (pairs,) those of each pair's link
    stake: Floats  # (pairs,)


def infer(task: Task, pairs: Pairs, answers: Answers, held: Held | None = None) -> Inferred:
    """Fit the model to distinct pairs, whose numbers are those of the answers' questions."""
    rivals = Rivals(pairs)
    model, content, moderation = _learnt(task, pairs, answers, rivals)
    heard = _heard(model, answers)
    untested = (1 - rivals.strength) / (1 + np.count_nonzero(heard) / constants.EXPLORED) ** 2
    moderation = np.minimum(moderation, 1 - constants.UNTESTED_DOUBT * untested)
    content = (content + rivals.added(content + heard)) * moderation

    threshold = None
    if task.scoring.needs_target:
        # Where a match is hardly expected, the best cut would report pairs that are far from it.
        best = max(best_fscore(expit(content + heard), task.f_alpha), constants.LEAST_FSCORE)
        threshold = float(np.clip(best * task.f_alpha, 0.01, 0.99))
    evidence = Evidence(
        pairs=np.ones(len(pairs)),
        content=content,
        testimony=model.testimony(answers),
        agreeing=sum_by(answers.question, answers.label == model.same, len(pairs)),
        joined=(answers.known == model.same).astype(float),
        split=(answers.known == 1 - model.same).astype(float),
    )
    cut, said, outdated = float(logit(threshold or 0.5)), digests(pairs, answers), 0
    links = cluster(pairs, evidence, cut, model.tempered)
    if held:
        is_same = links.is_joined[links.of_pair]
        links = cluster(pairs, evidence, cut, model.tempered, held.standing(said))
        outdated = int((is_same != links.is_joined[links.of_pair]).sum())
    clusters = replace(links.clusters, one_each=rivals.is_one_each)
    missed = never_proposed(links, pairs.depth)
    outcome = Outcome(clusters, missed, Held(clusters.cluster, said), outdated)
    model = replace(model, threshold=threshold, outcome=outcome)
    stake = asking.stakes(links, evidence, answers.count)
    return Inferred(model, links.log_odds[links.of_pair], stake)


def _learnt(
    task: Task, pairs: Pairs, answers: Answers, rivals: Rivals
) -> tuple[PairModel, Floats, Floats]:
    """Return the model of the workers, and a `Lesson`'s log odds and moderation.

    A crowd that misses the same matches could teach the weights its mistake, and then look right by
    them. So as far as rivalry has taught the weights already, workers are judged by those weights,
    and only a crowd that does well by them may teach others.
    """
    model = PairModel.fit(task, answers.take(slice(0)))
    content = pairs.log_odds(pairs.weights).clip(-constants.SUREST, constants.SUREST)
    rows = np.union1d(answers.question, np.flatnonzero(answers.is_known))
    moderation: Floats = np.ones(len(pairs))
    if not len(rows):
        return model, content, moderation
    said, strength = answers.select(rows), rivals.strength
    added = rivals.added(content + _heard(model, answers))[rows]
    unaided = content[rows] + added

    def judged_by(log_odds: Floats) -> PairModel:
        return PairModel.fit(task, said.replace(prior=model.prior(log_odds, np.ones(len(rows)))))

    accuracy = judged_by(unaided).right[-1].mean()
    distrust = strength * np.interp(accuracy, [constants.POOR_CROWD, constants.GOOD_CROWD], [1, 0])
    says_same, asked = said.label == model.same, said.question
    news = 1 - distrust * _repeated(says_same, expit(unaided[asked]), content[rows][asked])
    weight = np.where(said.is_known, constants.KNOWN_TEACHES / CERTAIN, 1)
    examples = np.where(said.is_known, constants.KNOWN_EXAMPLE, 1).sum()
    freedom = (1 - distrust) ** 2 * examples / (examples + constants.FEW_EXAMPLES)
    for _ in range(ROUNDS):
        lesson = _heard(model, said) * weight
        content, moderation, unheard = teaching.taught(pairs, rows, added, lesson, freedom)
        model = replace(judged_by(strength * unaided + (1 - strength) * unheard), news=news)
        heard = _heard(model, answers)
        added = rivals.added(content + heard)[rows]
        rivals.learn(content + heard)
    return model, content, moderation


def _repeated(says_same: Bools, chance: Floats, content: Floats) -> float:
    """Return the share of what answers tell of a match that the pair's likeness has told already.

    Workers see a pair's records, and not its rivals. So the answers are regressed on the chance of
    a match, without the likeness and then with it. The slope falls as far as they follow likeness.
    """
    if len(says_same) < constants.CROWD_WEIGHT:
        return 0.0
    design = np.column_stack([chance, content / constants.SUREST])
    design -= design.mean(axis=0)
    squares, products = design.T @ design + np.eye(2) / 10, says_same @ design
    alone, beside = products[0] / squares[0, 0], np.linalg.solve(squares, products)[0]
    return float(np.clip(1 - beside / max(alone, 1e-9), 0, constants.MOST_REPEATED))


def _heard(model: PairModel, answers: Answers) -> Floats:
    """Return (pairs,) what its answers or its known label add to each pair's log odds."""
    known = np.where(answers.known == model.same, CERTAIN, -CERTAIN)
    return np.where(answers.is_known, known, model.tempered(model.testimony(answers)))
