"""The evidence: who gave which value to which question."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from assignment.arrays import Arrays, Bools, Floats, Ints, grouped, narrowed, prefixed, unprefixed
from assignment.errors import InputError
from assignment.prior import Prior, StakedPrior
from assignment.tables import Table, flattened, stacked, unflattened

_ARRAYS = "question", "worker", "label", "confidence", "known", "machine"
_SPARSE = "data", "indices", "indptr"


class Answers:
    """One row an answer, in the order given. Treat it as immutable.

    `known` (n_questions,) is a gold or overruled label, or -1. `machine` (n_workers,) marks
    classifiers and LLMs, which are evidence but never count towards r_min or r_max.
    A confidence that is missing (None or NaN) counts as 1. `prior` is what is believed of each
    question before its answers. `distribution`, sparse (answers, labels), holds the probabilities
    that a machine gave to every label; a row is empty where only the top one is known.

    Where a value is more than one label, `table` holds the values that occur, and `label` and
    `known` are rows of it. `FieldTask.answers` makes such answers, and `given` reads any.
    """

    question: Ints
    worker: Ints
    label: Ints
    confidence: Floats
    known: Ints
    machine: Bools
    prior: Prior | None
    distribution: sparse.csr_array | None
    table: Table | None

    def __init__(
        self,
        question: ArrayLike,
        worker: ArrayLike,
        label: ArrayLike,
        confidence: ArrayLike | None = None,
        *,
        n_questions: int,
        n_workers: int,
        known: ArrayLike | None = None,
        machine: ArrayLike | None = None,
        prior: Prior | None = None,
        distribution: Any = None,
    ) -> None:
        self.question = np.asarray(question, dtype=np.intp)
        self.worker = np.asarray(worker, dtype=np.intp)
        self.label = np.asarray(label, dtype=np.intp)
        stated = np.ones(len(self)) if confidence is None else np.asarray(confidence, dtype=float)
        self.confidence = np.where(np.isnan(stated), 1.0, stated)
        self.known = np.full(n_questions, -1) if known is None else np.asarray(known, np.intp)
        self.machine = np.zeros(n_workers, bool) if machine is None else np.asarray(machine, bool)
        self.prior, self.table = prior, None
        self.distribution = None if distribution is None else sparse.csr_array(distribution)
        self._validate(n_questions, n_workers)

    def __len__(self) -> int:
        return len(self.question)

    @property
    def n_questions(self) -> int:
        return len(self.known)

    @property
    def n_workers(self) -> int:
        return len(self.machine)

    @cached_property
    def count(self) -> Ints:
        """The (n_questions,) numbers of answers by people, which r_min and r_max limit."""
        return np.bincount(self.question[~self.machine[self.worker]], minlength=self.n_questions)

    @cached_property
    def by_question(self) -> tuple[Ints, Ints]:
        """A pair (rows, start), in which question i's rows are rows[start[i]:start[i + 1]]."""
        sizes = np.bincount(self.question, minlength=self.n_questions)
        return grouped(self.question), np.concatenate([[0], sizes.cumsum()])

    @property
    def n_compared(self) -> Ints:
        """The (n_workers,) numbers of answers that can be checked against something.

        That is a known value, a prior or another person's answer. One person and a model are not
        enough, since either could be at fault when they disagree.
        """
        comparable = (self.count > 1) | self.is_known
        if self.prior is not None:
            comparable |= self.prior.probability.any(axis=1)
        return np.bincount(self.worker[comparable[self.question]], minlength=self.n_workers)

    @property
    def by_people(self) -> Self:
        """The answers that no machine gave."""
        return self.take(~self.machine[self.worker]) if self.machine.any() else self

    @property
    def by_models(self) -> Self:
        """The answers that machines gave, which are their predictions."""
        return self.take(self.machine[self.worker])

    @property
    def is_predicted(self) -> Bools:
        """For each of the (n_questions,) questions, whether a machine has answered it."""
        return np.bincount(self.question, minlength=self.n_questions) > self.count

    @property
    def is_known(self) -> Bools:
        return self.known >= 0

    @property
    def given(self) -> Table:
        """The value of each answer."""
        return self.values(self.label)

    @property
    def known_values(self) -> Table:
        """The values of the questions that `is_known` marks."""
        return self.values(self.known[self.is_known])

    def values(self, labels: Ints) -> Table:
        """Return the values that these entries of `label` or `known` stand for."""
        return labels if self.table is None else self.table[labels]

    def saying(self, given: Table) -> Self:
        """Return a copy with other values, which serves as the later part of `followed_by`."""
        if self.table is None:
            return self.replace(label=given.astype(np.intp, copy=False))
        return self.replace(label=np.arange(len(given)), table=given)

    def compact(self) -> Self:
        """Return the same answers, without the table's unused rows."""
        if self.table is None:
            return self
        used = np.unique(np.concatenate([self.label, self.known[self.is_known]]))
        known = np.where(self.is_known, np.searchsorted(used, self.known), -1)
        label = np.searchsorted(used, self.label)
        return self.replace(label=label, known=known, table=self.table[used])

    def unanswered(self, n_questions: int) -> Self:
        """Return so many questions of the same field, of which nothing is known."""
        return self.take(slice(0)).replace(known=np.full(n_questions, -1), prior=None)

    def compared(self) -> Self:
        """Return the questions that have several answers, or an answer and a known value.

        A lone answer cannot tell a worker's habits from its question's truth.
        """
        sizes = np.bincount(self.question, minlength=self.n_questions)
        return self.select(np.flatnonzero(sizes + self.is_known > 1))

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Return some of the rows, with questions and workers numbered as before."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool and rows.all():
            return self
        return self.replace(
            question=self.question[rows],
            worker=self.worker[rows],
            label=self.label[rows],
            confidence=self.confidence[rows],
            distribution=None if self.distribution is None else self.distribution[rows],
        )

    def select(self, questions: Ints) -> Self:
        """Return the answers to these questions, which are renumbered from 0 as listed."""
        order, start = self.by_question
        first = start[questions]
        sizes = start[questions + 1] - first
        question = np.arange(len(questions)).repeat(sizes)
        rows = order[np.arange(len(question)) + (first + sizes - sizes.cumsum())[question]]
        return self.replace(
            question=question,
            worker=self.worker[rows],
            label=self.label[rows],
            confidence=self.confidence[rows],
            known=self.known[questions],
            prior=None if self.prior is None else self.prior.select(questions),
            distribution=None if self.distribution is None else self.distribution[rows],
        )

    def followed_by(self, later: "Answers") -> Self:
        """Return these rows and then `later`'s, which may have met more workers."""
        table, label = None, later.label
        if self.table is not None and later.table is not None:
            table, label = stacked(self.table, later.table), label + len(self.table)
        return self.replace(
            question=np.concatenate([self.question, later.question]),
            worker=np.concatenate([self.worker, later.worker]),
            label=np.concatenate([self.label, label]),
            confidence=np.concatenate([self.confidence, later.confidence]),
            machine=later.machine,
            distribution=_stacked_distributions(self, later),
            table=table,
        )

    def replace(self, **arrays: Any) -> Self:
        """Return a copy with some arrays swapped. It runs for every HIT, so it checks nothing."""
        copy = object.__new__(type(self))
        copy.__dict__ = vars(self) | arrays
        if not arrays.keys().isdisjoint(("question", "worker", "known", "machine")):
            for cached in ("count", "by_question"):
                vars(copy).pop(cached, None)
        return copy

    def to_arrays(self) -> Arrays:
        own = {name: narrowed(vars(self)[name]) for name in _ARRAYS}
        if (stated := self.distribution) is not None and stated.nnz:
            own |= prefixed("distribution", {name: getattr(stated, name) for name in _SPARSE})
        if self.table is not None:
            own |= flattened({"table": self.table})
        return own if self.prior is None else own | prefixed("prior", vars(self.prior))

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        prior, stated = unprefixed("prior", arrays), unprefixed("distribution", arrays)
        return cls(
            **{name: arrays[name] for name in _ARRAYS},
            n_questions=len(arrays["known"]),
            n_workers=len(arrays["machine"]),
            prior=(StakedPrior if "stake" in prior else Prior)(**prior) if prior else None,
            distribution=tuple(stated[name] for name in _SPARSE) if stated else None,
        ).replace(table=unflattened(arrays).get("table"))

    def _validate(self, n_questions: int, n_workers: int) -> None:
        columns = self.question, self.worker, self.label, self.confidence
        if any(column.shape != (len(self),) for column in columns):
            raise InputError("Questions, workers, labels and confidences must be equally long.")
        if self.known.shape != (n_questions,) or self.machine.shape != (n_workers,):
            raise InputError("`known` needs one entry a question, and `machine` one a worker.")
        if (stated := self.distribution) is not None:
            if stated.ndim != 2 or stated.shape[0] != len(self):
                raise InputError("`distribution` needs one row an answer, and one column a label.")
            if not ((stated.data >= 0) & (stated.data <= 1)).all():
                raise InputError("A distribution's probabilities must be between 0 and 1.")
        if not len(self):
            return
        if self.question.min() < 0 or self.question.max() >= n_questions:
            raise InputError(f"Questions must be numbered from 0 to {n_questions - 1}.")
        if self.worker.min() < 0 or self.worker.max() >= n_workers:
            raise InputError(f"Workers must be numbered from 0 to {n_workers - 1}.")
        if self.label.min() < 0:
            raise InputError("Labels must be numbered from 0.")
        if self.confidence.min() < 0 or self.confidence.max() > 1:
            raise InputError("A confidence must be between 0 and 1.")


def _stacked_distributions(*parts: Answers) -> sparse.csr_array | None:
    widths = [part.distribution.shape[1] for part in parts if part.distribution is not None]
    if not widths:
        return None
    blocks = []
    for part in parts:
        block = sparse.csr_array((0, 0)) if part.distribution is None else part.distribution.copy()
        block.resize(len(part), max(widths))
        blocks.append(block)
    return sparse.csr_array(sparse.vstack(blocks))
