"""How far workers agree with each other, whatever the truth."""

import numpy as np

from assignment.answers import Answers
from assignment.inference.tally import Tally


def krippendorff_alpha(answers: Answers) -> float | None:
    """Krippendorff's alpha for nominal labels, over people's answers: 1 is perfect, 0 is chance.

    It is None until some question has two answers and two different labels have been given.
    """
    paired = answers.take(~answers.machine[answers.worker] & (answers.count[answers.question] > 1))
    total, per_label = len(paired), np.bincount(paired.label).astype(float)
    by_chance = total**2 - per_label @ per_label
    if not by_chance:
        return None
    tally = Tally(paired, len(per_label))
    votes, given = tally.total(np.ones(total)), answers.count[tally.question]
    observed = (votes * (given - votes) / (given - 1)).sum()
    return float(1 - (total - 1) * observed / by_chance)
