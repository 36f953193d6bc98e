"""One model for spans and boxes. See docs/model.md.

Marks are grouped into candidates. Three things are then in doubt of each: whether it is an object
(`detection`), where its edges are (`edges`), and which label it has (`naming`). Its confidence is
the probability that all three are right.
"""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import expit

from assignment.answers import Answers
from assignment.arrays import Arrays, Bools, Floats, prefixed, sum_by, unprefixed
from assignment.kinds.regions import priors, results
from assignment.kinds.regions.ballots import Ballot
from assignment.kinds.regions.candidates import Candidates
from assignment.kinds.regions.detection import (
    BY_SORT,
    DIFFICULTY,
    LURE,
    OBJECT,
    Detection,
    Detector,
    marking,
)
from assignment.kinds.regions.edges import Corners, Ends
from assignment.kinds.regions.lexicon import Lexicon
from assignment.kinds.regions.marks import Marks
from assignment.kinds.regions.naming import Naming
from assignment.kinds.regions.results import Objects
from assignment.model import Model
from assignment.tables import items_of, ragged


@dataclass(frozen=True, eq=False)
class RegionsModel(Model):
    """A worker's `accuracy` is the F-score that their marks are expected to earn."""

    detector: Detector
    edging: Ends | Corners
    naming: Naming
    lexicon: Lexicon
    #: A result holds the candidates whose confidence is above this.
    cut: float = 0.0

    @classmethod
    def fit(cls, task: Any, answers: Answers) -> Self:
        found = task.candidates(answers)
        detector, exists = Detector.fit(found, task.n_labels)
        edging = task.edging.fit(found, exists)
        lexicon, labels = Lexicon.empty(), Ballot.of(found, found.marks.label)
        objects, say, _ = edging.place(found, lexicon)
        naming = Naming.fit(labels, exists, say, task.n_labels)
        if isinstance(edging, Ends) and found.marks.words.any():
            named = _with_labels(objects, labels)
            chance = naming.posterior(labels, say, naming.frequency[named.label])
            named = named._replace(confidence=named.confidence * chance * exists[labels.candidate])
            lexicon = Lexicon.of(edging.proposals(found, exists), named)

        marked = detector.marked
        right = marked[:, OBJECT] * edging.accuracy * naming.accuracy
        is_compared = np.append(answers.n_compared > 0, answers.n_compared.any())
        accuracy = np.where(is_compared, 2 * right / (1 + marked.sum(axis=1)), np.nan)
        model = cls(task, accuracy, detector, edging, naming, lexicon)

        objects, believed, _ = model._judge(found)
        counts = (found.given > 0) & ~answers.is_known
        true = counts @ believed.counts @ BY_SORT[:, OBJECT]
        return replace(model, cut=results.best_cut(objects.confidence[counts[objects.row]], true))

    def infer(self, answers: Answers) -> Objects:
        n, found = answers.n_questions, self.task.candidates(answers)
        objects, believed, is_right = self._judge(found)
        exists, unseen = believed.exists, believed.unseen @ BY_SORT[:, OBJECT]
        chosen = results.chosen(objects, self.cut, self._may_overlap(found))
        confidence = results.expected_fscore(objects, exists, chosen, unseen)
        sorts = (believed.classes @ BY_SORT).clip(1e-300)
        difficulty = (believed.classes * DIFFICULTY) @ BY_SORT / sorts
        doubts = np.column_stack([sorts[:, LURE], exists, is_right, difficulty[:, LURE:]])
        sizes = np.bincount(objects.row, minlength=n)
        return Objects(
            label=objects.table(n),
            probability=ragged(objects.confidence, sizes),
            result=objects.take(chosen).table(n),
            confidence=np.where(answers.is_known, 1, confidence),
            doubts=ragged(doubts.astype(np.float32), sizes),
            unseen=believed.unseen * ~answers.is_known[:, None],
            objects=sum_by(objects.row, exists, n) + unseen,
        )

    def loss(self, beliefs: Objects) -> Floats:
        """Each true object is worth 1, and a candidate the square of its chance of being right."""
        question, (_, exists, is_right, *_) = _doubts(beliefs)
        worth = sum_by(question, (exists * is_right) ** 2, len(beliefs))
        return (beliefs.objects - worth).clip(0) / self.detector.size

    def gain(self, beliefs: Objects, worker: int) -> Floats:
        """The worker may pass over a candidate, mark it as it stands, or mark it otherwise.

        They may also find what nobody has.
        """
        slot = self.slot(worker)
        rate, sure = self.detector.rate[slot], (self.edging.accuracy * self.naming.accuracy)[slot]
        question, (is_lure, exists, is_right, of_lure, of_object) = _doubts(beliefs)
        # Each of these is a joint probability: of what the candidate is, and that it is marked.
        false = is_lure * expit(rate[LURE] - of_lure)
        true = exists * expit(rate[OBJECT] - of_object)
        right, wrong = true * is_right, true * (1 - is_right)
        echo = (1 - sure) * priors.COINCIDENCE
        passed = _worth((exists - true) * is_right, 1 - true - false)
        agreed = _worth(right * sure, (right + false) * sure + wrong * echo)
        differed = _worth(
            np.maximum(right * (1 - sure), wrong * sure),
            (right + false) * (1 - sure) + wrong * (1 - echo),
        )
        rise = (passed + agreed + differed - (exists * is_right) ** 2).clip(0)
        new = (beliefs.unseen * marking(rate)) @ BY_SORT
        discovered = _worth(new[:, OBJECT] * sure, new.sum(axis=1))
        return (sum_by(question, rise, len(beliefs)) + discovered) / self.detector.size

    @property
    def shared_errors(self) -> tuple[float, float]:
        """The more a crowd errs in edges or labels, the more objects mislead all of it."""
        usual = np.array([self.edging.accuracy[-1], self.naming.accuracy[-1]])
        misled = priors.MISLEADING * np.sqrt(usual * (1 - usual))
        return priors.CORRELATION, float(1 - (1 - misled).prod())

    def to_arrays(self) -> Arrays:
        arrays = {"accuracy": self.accuracy, "cut": np.asarray(self.cut)}
        for name in ("detector", "edging", "naming", "lexicon"):
            part = getattr(self, name)._asdict()
            arrays |= prefixed(name, {key: np.asarray(each) for key, each in part.items()})
        return arrays

    @classmethod
    def from_arrays(cls, task: Any, arrays: Arrays) -> Self:
        types = {"detector": Detector, "edging": task.edging, "naming": Naming, "lexicon": Lexicon}
        parts = {
            name: part(**{key: each[()] for key, each in unprefixed(name, arrays).items()})
            for name, part in types.items()
        }
        return cls(task, arrays["accuracy"], cut=float(arrays["cut"]), **parts)

    def _judge(self, found: Candidates) -> tuple[Marks, Detection, Floats]:
        """Return each candidate as a mark; whether it is an object; and if so, that it is right."""
        objects, say, evidence = self.edging.place(found, self.lexicon)
        labels = Ballot.of(found, found.marks.label)
        named = _with_labels(objects, labels)
        prior = self.lexicon.label_prior(named, self.naming.frequency)
        chance = self.naming.posterior(labels, say, prior)
        best = labels.best(chance)
        believed, is_right = (
            self.detector.detect(found, evidence),
            objects.confidence * chance[best],
        )
        confidence = believed.exists * is_right
        return objects._replace(label=named.label[best], confidence=confidence), believed, is_right

    def _may_overlap(self, found: Candidates) -> Bools:
        """Return (questions,) where results may overlap. Spans do only if one answer's own do."""
        answers, marks = found.answers, found.marks
        if self.task.axes > 1:
            return np.ones(answers.n_questions, bool)
        nested = found.question[found.of_mark[results.overlaps_another(marks.row, marks.edges)]]
        is_allowed = self.task.may_overlap | answers.is_known
        return (np.bincount(nested, minlength=answers.n_questions) > 0) & is_allowed


def _with_labels(objects: Marks, labels: Ballot) -> Marks:
    """Return each option's candidate, with that label."""
    label = labels.candidates.marks.label[labels.example]
    return objects.take(labels.candidate)._replace(label=label)


def _doubts(beliefs: Objects) -> tuple[Any, Floats]:
    """Return each candidate's question, and the columns of `Objects.doubts`."""
    doubts, sizes = items_of(beliefs.doubts)
    return np.arange(len(sizes)).repeat(sizes), doubts.reshape(-1, 5).T.astype(float)


def _worth(right: Floats, outcome: Floats) -> Floats:
    """Return P(outcome) × P(right | outcome)², from P(right and outcome) and P(outcome)."""
    return right**2 / np.maximum(outcome, right + 1e-12)
