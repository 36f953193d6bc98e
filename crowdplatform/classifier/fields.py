"""One field of a frozen classifier. It holds nothing about any worker or any question."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from assignment import Beliefs, Fit, tables
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.confidence.calibration import Calibration
from assignment.content.predictor import Predictor
from assignment.kinds import KINDS, Kind
from assignment.kinds.field import LoneField, NamedLabels

#: The models' parameters that describe the questions, where the others describe workers. Their
#: names are part of the file's format.
_OF_QUESTIONS = ("threshold", "frequency", "calibration", "mean", "spread", "trust", "residual")


class Column(NamedTuple):
    """One field's results for a batch of items."""

    kind: Kind
    beliefs: Beliefs
    has_result: NDArray

    def values(self) -> list[Any]:
        """Return each item's value as the API gives it, or None."""
        kind, (distinct, which) = self.kind, tables.distinct(self.beliefs.result)
        public = [kind.public(kind.result(row)) for row in distinct]
        return self.where_known([public[place] for place in which.tolist()])

    def confidences(self) -> list[float | None]:
        return self.where_known(self.beliefs.confidence.astype(float).round(6).tolist())

    def details(self, row: int) -> dict[str, Any]:
        """Return what else is believed of one item, such as its likeliest labels."""
        return self.kind.details(self.beliefs, row) if self.has_result[row] else {}

    def where_known(self, cells: list[Any]) -> list[Any]:
        pairs = zip(cells, self.has_result.tolist(), strict=True)
        return [cell if is_known else None for cell, is_known in pairs]


class FrozenField:
    """`card` is the field's entry in the classifier's card, and `arrays` are `learnt_by`'s."""

    def __init__(self, card: Mapping[str, Any], arrays: Arrays) -> None:
        names = [label["name"] for label in card["labels"]]
        labels: Any = NamedLabels({label["name"]: label["parent"] for label in card["labels"]})
        labels.paths = [label["path"] for label in card["labels"]]
        settings = {name: card[name] for name in ("metric", "method", "f_alpha", "sigma", "beta")}
        target = None if card["target_label"] is None else names.index(card["target_label"])
        own = LoneField(labels, card["options"], target_label_id=target, **settings)
        self.kind = KINDS[card["kind"]](own)
        self.condition = card["shown_if"]

        task = self.task = self.kind.task()
        blank = task.model.fit(getattr(task, "task", task), task.no_answers())
        stored: dict[str, Any] = {n: each[()] for n, each in unprefixed("model", arrays).items()}
        self.model = replace(blank, **stored)
        self.predictor = task.predictor.from_arrays(unprefixed("predictor", arrays))
        self.calibration = Calibration.from_arrays(task, unprefixed("calibration", arrays))

    def label(self, vectors: NDArray, earlier: Mapping[str, Column]) -> Column:
        """Return the results for (n, d) vectors. A row of zeros is an item that shows nothing."""
        scores = vectors.astype(float) @ self.predictor.weights + self.predictor.bias
        prior = self.predictor.prior(self.model, scores)
        answers = self.task.no_answers().unanswered(len(vectors)).replace(prior=prior)
        has_result = np.asarray(vectors.any(axis=1))
        if self.condition:
            kind, beliefs, has_earlier = earlier[self.condition["field"]]
            wanted = kind.clean(self.condition["value"])
            has_result = has_result & has_earlier & kind.matches(beliefs.result, wanted)
        beliefs = self.calibration.applied(self.model.infer(answers), answers)
        return Column(self.kind, beliefs, has_result)


def learnt_by(fit: Fit, predictor: Predictor) -> Arrays:
    """Return the part of a fit that bears on a question which nobody has answered."""
    model = fit.model.to_arrays()
    return (
        prefixed("model", {name: model[name] for name in _OF_QUESTIONS if name in model})
        | prefixed("predictor", predictor.to_arrays())
        | prefixed("calibration", fit.calibration.to_arrays())
    )
