"""What is believed of each question: its likely labels, and the result drawn from them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from assignment.arrays import Arrays, Bools, Floats, Ints, row_maxima, row_sums
from assignment.tables import Table, flattened, unflattened


@dataclass(frozen=True, eq=False)
class Beliefs:
    """What is believed of n questions. Each member is a `Table`, and a kind may add more.

    For one label, a row lists its few likely labels, all distinct, or every label where there are
    few: this is QASCA's distribution matrix. What a row lacks of 1 is spread over the labels that
    it does not list. Under a metric that looks at subtrees, an inner label's probability includes
    the unlisted labels below it.

    Where a value is a set, a row lists candidates, each with the probability that it belongs. They
    are ragged if the value is. A rating lists nothing.
    """

    label: Table  # (n, w)
    probability: Table  # (n, w)
    result: Table  # the value to report
    confidence: Floats  # (n,) the probability that the result is right

    def __len__(self) -> int:
        return len(self.result)

    @property
    def unlisted(self) -> Floats:
        """The (n,) probabilities left for the labels that a row does not list."""
        return np.maximum(1 - row_sums(self.probability), 0)

    def top(self, width: int) -> Self:
        """Return at most `width` labels a question, likeliest first."""
        return type(self)(
            *likeliest(self.label, self.probability, width), self.result, self.confidence
        )

    def rescaled(self, is_result: Bools, confidence: Floats, n_labels: int) -> Self:
        """Return the distributions in which the labels that `is_result` (n, w) marks have this sum.

        The other labels share the rest as they did. If the result was the likeliest label it stays
        so: the others are evened out as far as that takes, and it keeps 1 / `n_labels` at least.
        """
        others = np.where(is_result, 0, self.probability + np.float64(1e-30))
        runner_up, even = row_maxima(others), 1 / max(n_labels - 1, 1)
        leads = (runner_up <= self.confidence) & (is_result.sum(axis=1) == 1)
        confidence = np.maximum(confidence, leads * (1 + 1e-9) / n_labels).clip(max=1)
        rest = row_sums(others) + 1e-300
        if self.label.shape[1] < n_labels:
            rest = np.maximum(rest, 1 - self.confidence)

        excess = runner_up / rest - confidence / np.maximum(1 - confidence, 1e-12) * (1 - 1e-9)
        evened = (leads * excess / np.maximum(runner_up / rest - even, 1e-12)).clip(0, 1)
        others = others * ((1 - evened) / rest)[:, None] + (evened * even)[:, None]
        own = self.probability * (confidence / np.maximum(self.confidence, 1e-300))[:, None]
        probability = np.where(is_result, own, others * (1 - confidence)[:, None])
        return replace(
            self, probability=probability.astype(self.probability.dtype), confidence=confidence
        )

    def select(self, questions: Ints | slice) -> Self:
        if isinstance(questions, slice) or np.asarray(questions).dtype.kind != "i":
            return type(self)(*(array[questions] for array in vars(self).values()))
        # On narrow rows `take` is several times faster than indexing.
        return type(self)(*[array.take(questions, axis=0) for array in vars(self).values()])

    def overwrite(self, questions: Ints, newer: "Beliefs") -> None:
        for name, array in vars(self).items():
            array[questions] = getattr(newer, name)

    @classmethod
    def concatenate(cls, parts: Sequence["Beliefs"]) -> Self:
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*map(np.concatenate, columns))

    def to_arrays(self) -> Arrays:
        return flattened(vars(self))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        tables = unflattened(dict(arrays))
        return cls(*(tables[field.name] for field in fields(cls)))


def every_label(labels: Ints, n_questions: int) -> Ints:
    """Return (n_questions, len(labels)) the `label` of a dense distribution over `labels`."""
    return labels.astype(np.int32)[None].repeat(n_questions, axis=0)


def likeliest(label: Ints, probability: Floats, width: int) -> tuple[Ints, Floats]:
    """Return the `width` likeliest columns of each row, in order. Ties go to the lower label."""
    # One whole number orders by both. The probability counts to 11 decimals, above the label.
    rank = label - (np.rint(probability * np.float64(1e11)).astype(np.int64) << 24)
    if label.shape[1] > 4 * width:  # Cutting before sorting is linear.
        kept = np.argpartition(rank, width, axis=1)[:, :width]
        kept = np.take_along_axis(kept, np.take_along_axis(rank, kept, 1).argsort(axis=1), 1)
    else:
        kept = rank.argsort(axis=1)[:, :width]
    return np.take_along_axis(label, kept, 1), np.take_along_axis(probability, kept, 1)
