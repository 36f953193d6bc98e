"""The field of a matching project, and how it is fitted. See docs/matching-model.md."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import expit, logit

from assignment.answers import Answers
from assignment.arrays import Floats, Ints, places_in_groups, sum_by
from assignment.beliefs import Beliefs
from assignment.content import Content
from assignment.errors import InputError
from assignment.field_task import Learnt
from assignment.fitting import Fit
from assignment.kinds.choice.task import ChoiceTask
from assignment.matching import exclusion, teaching
from assignment.matching.audit import never_proposed
from assignment.matching.clustering import CERTAIN, Evidence, Links, cluster
from assignment.matching.model import Outcome, PairBeliefs, PairModel
from assignment.matching.pairs import Pairs, keys
from assignment.metrics.expected_fscore import best_fscore
from assignment.model import Model

WEIGHT_SPREAD, SCALE_SPREAD, BIAS_SPREAD = 1.0, 0.3, 2.0
MOST_TAUGHT = 1000
SUREST = 12.0
SECOND = 0.3
ROUNDS = 2


@dataclass(frozen=True)
class MatchTask(ChoiceTask):
    """A choice between two labels, of which the target says that a pair's records are the same.

    Fitting needs the `pairs`. A fitted model does not.
    """

    beliefs = PairBeliefs

    pairs: Pairs | None = field(default=None, compare=False)
    #: The questions that are withdrawn, whose pairs count for nothing.
    withdrawn: Ints = field(default_factory=lambda: np.empty(0, int), compare=False)

    @property
    def model(self) -> type[Model]:
        return PairModel

    def check(self, n_questions: int) -> None:
        if self.method != "auto":
            raise InputError("Matching has one method, auto.")
        if self.task.tree.size != 2:
            raise InputError("Matching needs two labels: one for the same, and one for different.")

    def learn(self, answers: Answers, vectors: Floats | None, start: Model | None = None) -> Learnt:
        answers = answers.replace(prior=None, distribution=None)
        if self.pairs is None:
            return Learnt(PairModel.fit(self.task, answers))
        rows = np.setdiff1d(np.arange(min(len(self.pairs), answers.n_questions)), self.withdrawn)
        rows = rows[self.pairs.one[rows] != self.pairs.other[rows]]
        # A recorded crowd may have been asked about one pair under several questions.
        _, first, place = np.unique(
            keys(self.pairs.one, self.pairs.other)[rows], return_index=True, return_inverse=True
        )
        said, known = answers.select(rows), np.full(len(first), -1)
        known[place[said.is_known]] = said.known_values
        said = said.replace(question=place[said.question], known=known)
        model, links, asked = _fitted(self, self.pairs.select(rows[first]), said)

        log_odds, stake = np.zeros(answers.n_questions), np.zeros(answers.n_questions, np.float32)
        log_odds[rows] = links.log_odds[links.of_pair[place]]
        log_odds -= model.tempered(model.testimony(answers))
        stake[rows] = asked[place]
        return Learnt(model, model.prior(log_odds, stake), Content(True, 0, None, None, None))

    def upheld(self, model: Model, beliefs: Beliefs, answers: Answers) -> tuple[Ints, Beliefs]:
        """People are never upheld against the structure, which knows more than any one answer."""
        return np.empty(0, np.intp), beliefs.select(slice(0))


def outcome_of(fitted: Fit) -> Outcome:
    """Return the clusters, and what goes with them, of a fit of a `MatchTask` that had pairs."""
    assert isinstance(fitted.model, PairModel)
    assert fitted.model.outcome is not None
    return fitted.model.outcome


def _fitted(field: MatchTask, pairs: Pairs, answers: Answers) -> tuple[PairModel, Links, Floats]:
    task, where = field.task, (pairs.one, pairs.other, pairs.side)
    model = PairModel.fit(task, answers.take(slice(0)))
    joined, split = answers.known == model.same, answers.known == 1 - model.same
    agreeing = sum_by(answers.question, answers.label == model.same, len(pairs))
    rivalry = pairs.rivalry.copy()
    if pairs.one_each:
        rivalry[:, 1] = exclusion.NEVER
    content = pairs.log_odds(pairs.weights).clip(-SUREST, SUREST)
    taught = np.flatnonzero(
        (np.bincount(answers.question, minlength=len(pairs)) > 0) | answers.is_known
    )
    rounds = ROUNDS if len(taught) else 0
    for turn in range(rounds + 1):
        testimony = model.testimony(answers)
        heard = np.select([joined, split], [CERTAIN, -CERTAIN], model.tempered(testimony))
        sent = exclusion.messages(content + heard, *where, rivalry)
        rivals = sent.sum(axis=0)
        if turn == rounds:
            break
        if turn and not pairs.one_each:
            chance = expit(content + heard + rivals)
            rivalry = exclusion.learnt(
                chance, *where, exclusion.matched(content + heard, sent, *where, rivalry)
            )
        said = np.where(answers.is_known, heard.clip(-3, 3), heard)[taught]
        content, honest = teaching.taught(pairs, taught, rivals[taught], said)
        content = content.clip(-SUREST, SUREST)
        before = model.prior(honest, np.zeros(len(taught)))
        model = PairModel.fit(task, answers.select(taught).replace(prior=before))

    threshold = None
    if task.scoring.needs_target:
        best = best_fscore(expit(content + rivals + heard), task.f_alpha)
        threshold = float(np.clip(max(best, 0.6) * task.f_alpha, 0.01, 0.99))
    evidence = Evidence(np.ones(len(pairs)), content + rivals, testimony, agreeing, joined, split)
    links = cluster(
        pairs.one,
        pairs.other,
        evidence,
        pairs.n_records,
        cut=float(logit(threshold or 0.5)) + 1e-3,
        tempered=model.tempered,
        one_each=pairs.one_each,
    )
    clusters = replace(links.clusters, one_each=bool(rivalry[:, 1].max() < 0.05))
    outcome = Outcome(clusters, never_proposed(links, pairs.depth))
    model = replace(model, threshold=threshold, outcome=outcome)
    return model, links, _stakes(links, content + rivals, answers.count, testimony)


def _stakes(links: Links, content: Floats, count: Ints, testimony: Floats) -> Floats:
    """Return (pairs,) the pairs of records that an answer about each would decide."""
    link, size = links.of_pair, len(links.log_odds)
    doubt = expit(links.log_odds) * expit(-links.log_odds)
    worth = links.stake * doubt
    order = np.argsort(-worth, kind="stable")
    place = places_in_groups(links.groups.T[order].ravel()).reshape(-1, 2).max(axis=1)
    stake = links.stake * (np.abs(links.log_odds) < CERTAIN / 2)
    stake[order[place > 1]] *= SECOND

    mean = sum_by(link, content, size) / np.bincount(link, minlength=size)
    order = np.lexsort((np.abs(content - mean[link]), -count))
    is_first = np.zeros(len(link), bool)
    is_first[order] = places_in_groups(link[order]) == 0
    fresh = order[count[order] == 0]
    is_next = np.zeros(len(link), bool)
    is_next[fresh] = places_in_groups(link[fresh]) == 0
    said = sum_by(link, testimony, size)
    is_open = ((said > 0) != links.is_joined) | (doubt > 0.16)
    return stake[link] * np.where(is_first, 1, is_next * is_open[link] / 2)
