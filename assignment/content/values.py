"""Learning each question's prior from the answers to other questions, for tags and ratings.

The model says what each example's answers suggest. A regression predicts that from the vectors, and
the model turns the predictions into a prior, as far as they foretell answers that they never saw.
"""

import numpy as np

from assignment.arrays import Floats
from assignment.content import Content
from assignment.content.examples import choose_examples
from assignment.content.learning import FEWEST_EXAMPLES, LEAST_EVIDENCE
from assignment.content.regression import Design
from assignment.content.teaching import Teaching
from assignment.content.vectors import is_encoded, rows_of
from assignment.model import LearningModel
from assignment.prior import Prior
from assignment.values import Values


def learn(
    model: LearningModel, answers: Values, vectors: Floats
) -> tuple[LearningModel, Prior | None, Content]:
    """The model to use with the prior, the prior if content says anything, and the report."""
    n = answers.n_questions
    teaching = Teaching(np.ones(n), np.zeros((n, 2)))
    rows = choose_examples(answers.replace(label=np.zeros_like(answers.label)), model.n_targets)
    rows = rows[is_encoded(rows_of(vectors, rows))]
    # Predictions teach nothing here: content would learn a model's mistakes, and confirm them.
    examples = answers.select(rows)
    examples = examples.take(~examples.machine[examples.worker])
    if len(rows) < FEWEST_EXAMPLES:
        return model, None, Content(False, 0, None, None, teaching)

    design = Design.of(vectors, rows)
    regression = design.regress(model.targets(examples))
    sighted, evidence = model.calibrated(examples, regression.left_out, design.share)
    agreement = _foreseen(sighted, examples, sighted.prior_from(regression.left_out))
    chance = _foreseen(model, examples, None)
    is_used = evidence >= LEAST_EVIDENCE
    content = Content(is_used, len(examples), agreement, chance, teaching)
    if not is_used:
        return model, None, content
    predicted, novelty = regression.predict(vectors)
    prior = sighted.prior_from(predicted)
    prior.probability[novelty == 0] = 0  # These have no vector.
    return sighted, prior, content


def _foreseen(model: LearningModel, examples: Values, prior: Prior | None) -> float | None:
    """The mean mark of the examples' answers against what the prior alone would report."""
    if not len(examples):
        return None
    unanswered = examples.take(slice(0)).replace(
        known=np.full_like(examples.known, -1), prior=prior
    )
    results = model.task.results(model.infer(unanswered))
    return float(model.task.marks(examples.given, results[examples.question]).mean())
