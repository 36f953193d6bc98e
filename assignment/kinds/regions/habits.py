"""What the model has learnt of a worker, in words."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from assignment.kinds.kind import Habit
from assignment.kinds.regions.detection import OBJECT
from assignment.kinds.regions.edges import LONGER, SHORTER, Ends
from assignment.kinds.regions.model import RegionsModel

#: How far a worker's share of some mistake must be above a typical worker's, for a badge.
_MARKED = 0.15
#: A confusion is named once it is believed to have happened so many times.
_FEWEST_CONFUSED = 3
_SHARES = {
    0.01: "almost none",
    0.05: "one in twenty",
    0.1: "a tenth",
    0.15: "one in seven",
    0.2: "a fifth",
    0.25: "a quarter",
    0.33: "a third",
    0.4: "two fifths",
    0.5: "half",
    0.6: "three fifths",
    0.67: "two thirds",
    0.75: "three quarters",
    0.9: "nine tenths",
    0.99: "almost all",
}


def habits(model: RegionsModel, worker: int, names: Sequence[Any]) -> list[Habit]:
    both = np.array([model.slot(worker), -1])
    marked, edging = model.detector.marked[both], model.edging
    missed = model.detector.missed[both]
    found = [
        _habit("Missed objects", "Misses", "the objects", missed, "Misses objects"),
        _habit(
            "False marks",
            "Has no object behind",
            "their marks",
            1 - marked[:, OBJECT] / marked.sum(axis=1),
            "Marks too much",
        ),
    ]
    if isinstance(edging, Ends):
        shorter, longer = edging.habit[both[0], [SHORTER, LONGER]]
        more = " They mostly mark too little." * bool(shorter > 2 * longer)
        more += " They mostly mark too much." * bool(longer > 2 * shorter)
        verb, of = "Misplaces an end in", "their spans"
    else:
        own, usual = np.sqrt(edging.variance[both])
        more = f" Their edges are about {own:.0%} of a box's size out, against {usual:.0%}."
        verb, of = "Is far out in", "their boxes"
    found.append(_habit("Edges", verb, of, 1 - edging.accuracy[both], "Loose edges", more))
    if len(names) > 1:
        more, confusion = "", model.naming.commonest_confusion(int(both[0]))
        if confusion and confusion[2] >= _FEWEST_CONFUSED:
            more = f" Most often they give “{names[confusion[1]]}” for “{names[confusion[0]]}”."
        wrong = 1 - model.naming.accuracy[both]
        found.append(_habit("Labels", "Mislabels", "what they find", wrong, "Mislabels", more))
    return found


def _habit(title: str, verb: str, of: str, shares: Any, badge: str, more: str = "") -> Habit:
    """`shares` are the worker's and a typical worker's."""
    own, usual = (_SHARES[min(_SHARES, key=lambda near: abs(near - each))] for each in shares)
    sentence = f"{verb} {own} of {of}. For a typical worker it is {usual}.{more}"
    return Habit(title, sentence, badge if shares[0] - shares[1] >= _MARKED else "")
