"""The field of a matching project: an ordinary choice of two labels, whose questions are pairs."""

from dataclasses import dataclass, field

import numpy as np

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.beliefs import Beliefs
from assignment.content import Content
from assignment.errors import InputError
from assignment.field_task import Learnt
from assignment.fitting import Fit
from assignment.kinds.choice.task import ChoiceTask
from assignment.matching.constants import SUREST
from assignment.matching.holding import Held
from assignment.matching.inference import infer
from assignment.matching.model import Outcome, PairBeliefs, PairModel
from assignment.matching.pairs import Pairs, keys
from assignment.model import Model


@dataclass(frozen=True)
class MatchTask(ChoiceTask):
    """The target says that a pair's records are the same. With no target, the first label does.

    Fitting needs the `pairs`. A fitted model does not.
    """

    beliefs = PairBeliefs

    pairs: Pairs | None = field(default=None, compare=False)
    #: The questions that are withdrawn, whose pairs count for nothing.
    withdrawn: Ints = field(default_factory=lambda: np.empty(0, int), compare=False)
    #: Earlier clusters to keep to.
    held: Held | None = field(default=None, compare=False)

    @property
    def model(self) -> type[Model]:
        return PairModel

    def check(self, n_questions: int) -> None:
        if self.method != "auto":
            raise InputError("Matching has one method, auto.")
        if self.task.tree.size != 2:
            raise InputError("Matching needs two labels: one for the same, and one for different.")

    def learn(self, answers: Answers, vectors: Floats | None, start: Model | None = None) -> Learnt:
        """Return the model, with all that bears on a pair but its own answers as its prior."""
        answers = answers.replace(prior=None, distribution=None)
        if (pairs := self.pairs) is None:
            return Learnt(PairModel.fit(self.task, answers))
        listed = np.delete(np.arange(min(len(pairs), answers.n_questions)), self.withdrawn)
        is_twin = pairs.one[listed] == pairs.other[listed]
        rows = listed[~is_twin]
        # A recorded crowd may have been asked about one pair under several questions.
        own = keys(pairs.one[rows], pairs.other[rows])
        _, first, place = np.unique(own, return_index=True, return_inverse=True)
        said, known = answers.select(rows), np.full(len(first), -1)
        known[place[said.is_known]] = said.known_values
        said = said.replace(question=place[said.question], known=known)
        model, of_links, stakes = infer(self.task, pairs.select(rows[first]), said, self.held)

        log_odds, stake = np.zeros(answers.n_questions), np.zeros(answers.n_questions, np.float32)
        log_odds[: len(pairs)] = -SUREST
        log_odds[listed[is_twin]], log_odds[rows], stake[rows] = (
            SUREST,
            of_links[place],
            stakes[place],
        )
        log_odds[listed] -= model.tempered(model.testimony(answers))[listed]
        return Learnt(model, model.prior(log_odds, stake), Content(True, 0, None, None, None))

    def upheld(self, model: Model, beliefs: Beliefs, answers: Answers) -> tuple[Ints, Beliefs]:
        """People are never upheld against the structure, which knows more than any one answer."""
        return np.empty(0, np.intp), beliefs.select(slice(0))


def outcome_of(fitted: Fit) -> Outcome:
    """Return the clusters, and what goes with them, of a fit of a `MatchTask` that had pairs."""
    assert isinstance(fitted.model, PairModel)
    assert fitted.model.outcome is not None
    return fitted.model.outcome
