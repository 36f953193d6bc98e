"""The maths of a toy kind whose values are ragged: any number of spans, each one place long.

Each of `size` places is a true span with probability `frequency`. Worker w marks a true one with
probability `rate[1, w]`, and any other with `rate[0, w]`. Beliefs list only the marked places.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from assignment import Beliefs
from assignment.agreement.levels import Level
from assignment.arrays import sum_by
from assignment.field_task import FieldTask
from assignment.model import Model
from assignment.tables import items_of, ragged


@dataclass(frozen=True, eq=False)
class Spans(Beliefs):
    rest: np.ndarray  # (n,) the probability of each place that nobody marked


@dataclass(frozen=True)
class SpansTask(FieldTask):
    """A value is a list of (start, end), with end = start + 1."""

    size: int

    beliefs = Spans

    @property
    def model(self):
        return SpansModel

    def table(self, values):
        items = np.array([span for value in values for span in value], int).reshape(-1, 2)
        return ragged(items, [len(value) for value in values])

    def marks(self, given, truth):
        ours, true = self.marked(given), self.marked(truth)
        sizes = ours.sum(axis=1) + true.sum(axis=1)
        return np.where(sizes > 0, 2 * (ours * true).sum(axis=1) / np.maximum(sizes, 1), 1.0)

    def levels(self, given):
        return [Level("set", self.marked(given))]

    def marked(self, table):
        """(rows, places) 1 for each span."""
        items, sizes = items_of(table)
        cells = np.arange(len(table)).repeat(sizes), items.reshape(-1, 2)[:, 0].astype(int)
        return sparse.csr_array((np.ones(len(items)), cells), (len(table), self.size))


@dataclass(frozen=True, eq=False)
class SpansModel(Model):
    frequency: float
    rate: np.ndarray  # (2, n_workers + 1)

    @classmethod
    def fit(cls, task, answers):
        slots = answers.n_workers + 1
        marks = task.marked(answers.given).sum()
        frequency = (marks + 1) / (len(answers) * task.size + 4)
        start = np.array([[frequency / 4], [0.8]])
        model = cls(task, np.full(slots, np.nan), frequency, start.repeat(slots, axis=1))
        answers = answers.compared()
        if not len(answers):
            return model
        said, worker = task.marked(answers.given), answers.worker
        given, n_marks = np.bincount(worker, None, slots), sum_by(worker, said.sum(axis=1), slots)
        for _ in range(15 if task.size < 100 else 2):
            listed, rest = model._posterior(answers)
            expected = listed.sum(axis=1) + rest * (task.size - np.diff(listed.indptr))
            true = sum_by(worker, expected[answers.question], slots)
            found = sum_by(worker, (said * listed[answers.question]).sum(axis=1), slots)
            hits, tries = np.array([n_marks - found, found]), [given * task.size - true, true]
            rate = (hits + start) / (np.array(tries) + 1)
            model = replace(model, frequency=expected.mean() / task.size, rate=rate)
        earned = task.marks(answers.given, model.infer(answers).result[answers.question])
        mean = sum_by(worker, earned, slots) / np.maximum(given, 1)
        return replace(model, accuracy=np.where(given > 0, mean, np.nan))

    def infer(self, answers):
        listed, rest = self._posterior(answers)
        n, p, sizes = answers.n_questions, listed.data, np.diff(listed.indptr)
        row, spans = np.arange(n).repeat(sizes), listed.indices[:, None] + np.arange(2)
        sure = sum_by(row, np.log(np.maximum(p, 1 - p)), n)
        confidence = np.exp(sure + (self.task.size - sizes) * np.log1p(-rest))
        result = ragged(spans[p > 0.5], np.bincount(row[p > 0.5], minlength=n))
        return Spans(ragged(spans, sizes), ragged(p, sizes), result, confidence, rest)

    def loss(self, beliefs):
        return self._summed(beliefs, lambda p: p * (1 - p))

    def gain(self, beliefs, worker):
        false, true = self.rate[:, self.slot(worker)]

        def fall(p):
            marked = p * true + (1 - p) * false
            return (p * (1 - p) * (true - false)) ** 2 / (marked * (1 - marked))

        return self._summed(beliefs, fall)

    def _summed(self, beliefs, of_place):
        (p, sizes), size, n = items_of(beliefs.probability), self.task.size, len(beliefs)
        listed = sum_by(np.arange(n).repeat(sizes), of_place(p), n)
        total = listed + (size - sizes) * of_place(beliefs.rest)
        return total / (size * self.frequency * (1 - self.frequency))

    def _posterior(self, answers):
        """The sparse (n, places) probabilities of the marked places, and (n,) that of any other."""
        n, (false, true) = answers.n_questions, self.rate[:, self.slot(answers.worker)]
        if_unmarked = np.log1p(-true) - np.log1p(-false)
        odds = logit(self.frequency) + sum_by(answers.question, if_unmarked, n)
        weight = np.maximum(logit(true) - logit(false), 1e-9) * ~answers.is_known[answers.question]
        cells = answers.question, np.arange(len(answers))
        listed = sparse.csr_array((weight, cells), (n, len(answers)))
        listed = listed @ self.task.marked(answers.given)
        listed.data = expit(listed.data + odds.repeat(np.diff(listed.indptr)))
        known = sparse.eye_array(n, format="csr")[:, np.flatnonzero(answers.is_known)]
        listed = sparse.csr_array(listed + known @ self.task.marked(answers.known_values))
        listed.sort_indices()
        return listed, expit(odds) * ~answers.is_known
