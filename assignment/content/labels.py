"""Content for a field of one label. See docs/model.md.

The worker model says how likely each example's answers are under each label. A regression
predicts that from the vectors, and a calibration turns its scores into a prior. The prior then
lets the worker model learn from questions with a single answer, and so the two take turns.
"""

from dataclasses import replace

import numpy as np

from assignment import constants
from assignment.answers import Answers
from assignment.arrays import Bools, Floats, Ints, row_sums
from assignment.content import predictions
from assignment.content.classes import Classes
from assignment.content.classifier import Classifier, Evidence, LabelPredictor
from assignment.content.examples import choose_examples, witnesses
from assignment.content.exploration import Exploration
from assignment.content.learning import Learner
from assignment.content.regression import Design, Regression
from assignment.content.verdicts import agree, guess
from assignment.inference import METHODS
from assignment.prior import Prior
from assignment.task import Task
from assignment.tree import Tree

TURNS = 2
BLOCK = 10_000


class LabelLearner(Learner):
    def __init__(self, tree: Tree, answers: Answers) -> None:
        self.tree, self.answers, self.classes = tree, answers, Classes.of(tree, answers)

    def examples(self) -> Ints:
        rows = choose_examples(self.answers, len(self.classes))
        return rows if len(self.classes) > 1 else rows[:0]

    def study(self, examples: Answers, design: Design) -> tuple[Regression, float]:
        classes, share, held_out = self.classes, design.share, None
        for _ in range(TURNS):
            evidence = _evidence(classes, examples, held_out)
            blind = _without_content(classes, self.answers, examples, evidence, share)
            regression = design.regress(evidence.likelihood)
            sighted = replace(blind, regression=regression).calibrated(examples, evidence, share)
            self._held_out = held_out = sighted.prior(examples, regression.left_out)
            if sighted.evidence - blind.evidence < constants.LEAST_EVIDENCE:
                break
        self._blind, self._sighted = blind, sighted
        return regression, sighted.evidence - blind.evidence

    def prior(self, block: slice, predicted: Floats, lacks_vector: Bools) -> Prior:
        part, rows = _part(self.answers, block, self._blind), np.flatnonzero(lacks_vector)
        prior = self._sighted.prior(part, predicted)
        prior.probability[rows] = 0
        if len(rows) and self._blind.uses_runners_up:
            other = self._blind.prior(part.select(rows), None)
            prior.label[rows], prior.probability[rows] = other.label, other.probability
        return prior

    def foreseen(self, examples: Answers) -> tuple[int, float | None, float | None]:
        tree, people = self.tree, examples.by_people
        if not len(people):
            return 0, None, None
        foreseen = tree.covers(people.label, guess(self._held_out)[0][people.question])
        commonest = (tree.ancestry @ np.bincount(people.label, minlength=tree.size)).max()
        return len(people), float(foreseen.mean()), commonest / len(people)

    def predictor(self, regression: Regression) -> LabelPredictor | None:
        return None if self.answers.is_predicted.any() else self._sighted.predictor()

    def marks(self, examples: Answers, prior: Prior) -> Floats:
        question, said = witnesses(examples)
        return agree(self.tree, guess(prior)[0][question], said).astype(float)

    def without_content(self) -> Prior | None:
        return learn_from_predictions(self.tree, self.answers)

    def exploration(self, prior: Prior | None, vectors: Floats, novelty: Floats) -> Exploration:
        return Exploration.of(self.tree, self.answers.replace(prior=prior), vectors, novelty)


def learn_from_predictions(tree: Tree, answers: Answers) -> Prior | None:
    """Return the prior that models' whole distributions give, or None if there are none."""
    if answers.distribution is None:
        return None
    classes = Classes.of(tree, answers)
    if not predictions.ranks_other_labels(answers, classes):
        return None
    examples = answers.select(choose_examples(answers, len(classes)))
    evidence = _evidence(classes, examples, None)
    blind = _without_content(classes, answers, examples, evidence, np.ones(examples.n_questions))
    n = answers.n_questions
    parts = (slice(first, min(first + BLOCK, n)) for first in range(0, n, BLOCK))
    return Prior.concatenate([blind.prior(_part(answers, block, blind), None) for block in parts])


def _evidence(classes: Classes, examples: Answers, prior: Prior | None) -> Evidence:
    """Fit the workers with this prior, and then read each example's answers without it."""
    task = Task(classes.tree)  # Under accuracy, beliefs list each label's own probability.
    model = METHODS["auto"].for_task(task).fit(task, examples.replace(prior=prior))
    examples = examples.replace(prior=None)

    def believed(answers: Answers) -> Floats:
        return classes.of_beliefs(model.infer(answers)) + 1e-9

    unanswered = Answers([], [], [], n_questions=1, n_workers=0)
    frequency, by_machine = believed(unanswered)[0], examples.machine[examples.worker]
    likelihood = believed(examples.take(~by_machine)) / frequency
    by_models = np.zeros_like(likelihood)
    if by_machine.any():
        unknown = np.full(examples.n_questions, -1)
        by_models = np.log(believed(examples.take(by_machine).replace(known=unknown)) / frequency)
    return Evidence(frequency, likelihood / row_sums(likelihood)[:, None], by_models)


def _without_content(
    classes: Classes, answers: Answers, examples: Answers, evidence: Evidence, share: Floats
) -> Classifier:
    uses_runners_up = predictions.ranks_other_labels(answers, classes)
    blind = Classifier(classes, evidence.frequency, uses_runners_up)
    return blind.calibrated(examples, evidence, share)


def _part(answers: Answers, block: slice, classifier: Classifier) -> Answers:
    """Return these questions, with their answers only if the classifier reads them."""
    if classifier.uses_runners_up:
        return answers.select(np.arange(block.start, block.stop))
    prior = answers.prior and answers.prior.select(np.arange(block.start, block.stop))
    return Answers([], [], [], n_questions=block.stop - block.start, n_workers=0, prior=prior)
