"""Learning from models' predictions as well as from people's answers. See docs/model.md.

Content that has learnt a model's mistakes must not then confirm them. So a question that no model
has predicted gets its prior from everyone's answers, the models' included. A question that has a
prediction gets only as much of a prior as people's answers show to add to the prediction.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import bdtrc

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.content.disputes import MOST_TRIALS
from assignment.content.examples import MOST_EXAMPLES
from assignment.content.learning import Learner, Lesson, lesson_of
from assignment.content.report import Content
from assignment.prior import Prior


def learn_from_content(
    learner_of: Callable[[Answers], Learner], answers: Answers, vectors: Floats
) -> tuple[Lesson, Content]:
    """Return the lesson, whose prior is None if content says too little, and the report."""
    own = learner_of(answers)
    if not answers.is_predicted.any():
        lesson = lesson_of(own, vectors)
        alone = None
    else:
        lesson = _from_everyone(learner_of, answers, vectors)
        alone = lesson.prior
        beside = lesson_of(learner_of(answers.replace(prior=lesson.prior)), vectors)
        if lesson.prior is None:
            lesson = beside._replace(predictor=None) if beside.prior else lesson
        else:
            predicted = np.flatnonzero(answers.is_predicted)
            on_predicted = beside.prior or own.without_content()
            lesson = lesson._replace(prior=_overlaid(lesson.prior, on_predicted, predicted))
    exploration = own.exploration(lesson.prior, vectors, lesson.novelty)
    is_used = lesson.prior is not None
    return lesson, Content(is_used, *lesson.foreseen, exploration, lesson.predictor, alone)


def _from_everyone(
    learner_of: Callable[[Answers], Learner], answers: Answers, vectors: Floats
) -> Lesson:
    """Return what people and models teach together, unless people clearly teach better alone."""
    together = lesson_of(learner_of(_as_people(answers)), vectors)
    people = answers.by_people.replace(distribution=None)
    alone = lesson_of(learner_of(people), vectors)
    if alone.prior is None or together.prior is None:
        return alone if alone.prior else together

    rows = np.flatnonzero((people.count > 0) | people.is_known)[:MOST_TRIALS]
    checked = people.select(rows)
    first, second = (
        each.learner.marks(checked, prior.select(rows))
        for each, prior in ((alone, alone.prior), (together, together.prior))
    )
    wins, losses = (first > second).sum(), (first < second).sum()
    is_better = wins and bdtrc(wins - 1, wins + losses, 0.5) < np.exp(-constants.LEAST_EVIDENCE)
    return alone if is_better else together


def _as_people(answers: Answers) -> Answers:
    """Return the answers as if the models were people, with few enough not to crowd those out."""
    only_predicted = np.flatnonzero(answers.is_predicted & (answers.count == 0))
    is_kept = np.ones(answers.n_questions, bool)
    is_kept[np.random.default_rng(0).permutation(only_predicted)[MOST_EXAMPLES:]] = False
    kept = answers.replace(distribution=None).take(is_kept[answers.question])
    return kept.replace(machine=np.zeros_like(answers.machine))


def _overlaid(prior: Prior, other: Prior | None, rows: Ints) -> Prior:
    """Return `prior` with these rows taken from `other`, or saying nothing if there is none."""
    label, probability = prior.label.copy(), prior.probability.copy()
    probability[rows] = 0
    if other is not None:
        label[rows], probability[rows] = other.label[rows], other.probability[rows]
    return Prior(label, probability)
