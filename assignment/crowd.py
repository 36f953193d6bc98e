"""The library by name: your own questions, workers and labels in, and the same names out."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from assignment.answers import Answers
from assignment.arrays import Floats, Ints
from assignment.boards.board import Board
from assignment.content import DECIDERS, Content
from assignment.content.vectors import by_question
from assignment.content.verdicts import NOBODY, REQUESTER
from assignment.errors import InputError, unknown_name
from assignment.field_task import FieldTask
from assignment.fitting import Fit, fit
from assignment.kinds import KINDS, Kind
from assignment.kinds.choice.task import ChoiceTask
from assignment.kinds.field import Cell, LoneField, Name, NamedLabels, natural_order, numbered
from assignment.kinds.preference.leaderboard import Entry, ranking
from assignment.kinds.preference.model import PreferenceTask
from assignment.matching import MatchTask
from assignment.matching.pairing.recorded import Shown, recorded_pairs
from assignment.policies import POLICIES, check
from assignment.quality.estimate import estimate
from assignment.replays.replay import Plan, replay


class Coded(NamedTuple):
    """A column, as its values and each row's place among them."""

    values: Sequence[Any]
    codes: Ints


class CodedAnswers(NamedTuple):
    """Answers by column, so that work is done once for each value and not once a row."""

    question: Coded
    worker: Coded
    label: Coded
    confidence: Coded


class Crowd:
    """Answers as rows of (question, worker, label) or (question, worker, label, confidence).

    `labels` is a list, or a taxonomy as {label: parent or None}; by default, the labels given.
    `questions` adds ones with no answers yet, `known` maps gold questions to their labels, and
    `machines` names the workers that are models. `settings` are `Task`'s f_alpha, sigma and beta.
    Of a worker's answers to one question the first counts, and `repeats` says how many did not.

    With `kind`, an answer's label is a list of labels ("multi"), a number ("rating"), or "A", "B"
    or "tie" ("preference"). `scale` is a rating's (lowest, highest); by default, those given.
    `options` are any other options of the kind. A kind whose values are marks on the question
    checks them against `cells`, which is {question: {column: `Cell`}}.

    `vectors` maps questions to vectors, or is an array with a row for each of `questions`.
    In place of its confidence, a machine may give its whole distribution, {label: probability}.

    `pairs` maps each question to the two records that it asks about, each {column: cell}. They are
    of two tables, or of one if `match` is "within". `target` is the label that says they are the
    same, and `one_each` promises that a record has at most one match.
    """

    def __init__(
        self,
        rows: Iterable[Sequence[Any]] | CodedAnswers,
        labels: Iterable[Name] | Mapping[Any, Any] | None = None,
        *,
        metric: str = "accuracy",
        target: Name = None,
        questions: Iterable[Name] = (),
        known: Mapping[Any, Any] | None = None,
        machines: Iterable[Name] = (),
        vectors: Mapping[Any, ArrayLike] | ArrayLike | None = None,
        kind: str = "choice",
        scale: tuple[float, float] | None = None,
        options: Mapping[str, Any] | None = None,
        cells: Mapping[Any, Mapping[str, Cell]] | None = None,
        pairs: Mapping[Any, Shown] | None = None,
        match: str = "between",
        one_each: bool = False,
        **settings: float,
    ) -> None:
        known, questions = known or {}, [*questions, *(pairs or ())]
        question, worker, label, stated = rows if isinstance(rows, CodedAnswers) else _coded(rows)
        given = [np.nan if isinstance(x, Mapping) else x for x in stated.values]
        confidence = np.array(given, float)[stated.codes]
        has_shares = np.array([isinstance(x, Mapping) for x in stated.values], bool)[stated.codes]
        shares = {int(row): stated.values[stated.codes[row]] for row in np.flatnonzero(has_shares)}
        for row, each in shares.items():
            confidence[row] = each.get(label.values[label.codes[row]])
        values = [*label.values, *known.values()]
        others = [name for each in shares.values() for name in each]
        options = {**(options or {}), **dict(zip(("min", "max"), scale or (), strict=False))}
        self._field = _field(kind, labels, [*values, *others], options, metric, target, settings)
        self.kind = KINDS[kind](self._field)
        if cells and self.kind.reads_question:  # One value means another thing in another question.
            label = Coded([label.values[code] for code in label.codes], np.arange(len(label.codes)))
        stored = _cleaned(self.kind, question, label, known, cells or {})
        encoded = list(vectors) if isinstance(vectors, Mapping) else questions
        self._questions = numbered([*questions, *question.values, *known, *encoded])
        self._workers = numbered(worker.values)
        self.labels, self.questions = list(self.kind.label_names()), list(self._questions)
        self.workers = list(self._workers)

        task = self.kind.task()
        machines = set(machines)
        place = {name: row for row, name in enumerate(known, len(label.values))}
        coded = Answers(
            np.array([self._questions[name] for name in question.values], np.intp)[question.codes],
            np.array([self._workers[name] for name in worker.values], np.intp)[worker.codes],
            label.codes,
            confidence,
            n_questions=len(self.questions),
            n_workers=len(self.workers),
            known=[place.get(name, -1) for name in self.questions] if known else None,
            machine=[name in machines for name in self.workers],
            distribution=self._distribution(shares, len(confidence)),
        )
        answers = task.answers(coded, task.table(list(map(self.kind.numeric, stored))))
        self.answers = _without_repeats(answers)
        self.repeats = len(answers) - len(self.answers)
        self.vectors: Floats | None = None
        if vectors is not None:
            listed: Any = list(vectors.values()) if isinstance(vectors, Mapping) else vectors
            places = np.array([self._questions[name] for name in encoded], np.intp)
            self.vectors = by_question(listed, places, len(self.questions))
        self.pairs = None
        if pairs is not None:
            if kind != "choice" or target is None or vectors is not None:
                raise InputError("Pairs need a choice of labels with a target, and no vectors.")
            if lacking := [name for name in self.questions if name not in pairs]:
                raise InputError(f"The question {lacking[0]!r} is not among the pairs.")
            self.pairs = recorded_pairs([pairs[name] for name in self.questions], match, one_each)

    @property
    def has_content(self) -> bool:
        """Whether a question can be decided with no answer, by its vector or its records."""
        return self.vectors is not None or self.pairs is not None

    def aggregate(self, method: str = "auto") -> "Results":
        """Return one result for each question, from all the answers."""
        fitted = fit(self.field_task(method), self.answers, vectors=self.vectors)
        return Results(self, self.answers, fitted)

    def replay(self, answers_per_question: float, *, seed: int = 0, **plan: Any) -> "Results":
        """Return the results had a policy bought only some answers. `plan` is `Plan`'s fields.

        With vectors or pairs, r_min is 0 unless it is given.
        """
        if self.has_content:
            plan.setdefault("r_min", 0)
        whole = Plan(answers_per_question, **plan)
        run = replay(self.field_task(whole.method), self.answers, whole, seed, vectors=self.vectors)
        return Results(self, run.answers, run.fit)

    def field_task(self, method: str = "auto") -> FieldTask:
        """Return the maths of the crowd's kind, with this method."""
        if method != "auto" and not self.kind.has_metric:
            raise InputError("This kind has one method, auto.")
        task = type(self.kind)(replace(self._field, method=method)).task()
        if self.pairs is not None and isinstance(task, ChoiceTask):
            return MatchTask(task.task, method, self.pairs)
        return task

    def value(self, row: Any) -> Any:
        """Return the value in one row of a table, by the caller's names."""
        return self.kind.public(self.kind.result(row))

    def _distribution(self, shares: Mapping[int, Any], n_rows: int) -> sparse.coo_array | None:
        cells = [
            (p, row, self._field.labels.find_id(name))
            for row in shares
            for name, p in shares[row].items()
        ]
        if not cells:
            return None
        probability, row, label = zip(*cells, strict=True)
        return sparse.coo_array((probability, (row, label)), (n_rows, len(self.labels)), float)


def _without_repeats(answers: Answers) -> Answers:
    """Keep each worker's first answer to a question. Most crowds need no copy for that."""
    pairs = answers.question * answers.n_workers + answers.worker
    if np.diff(np.sort(pairs)).all():
        return answers
    return answers.take(np.sort(np.unique(pairs, return_index=True)[1]))


def _cleaned(
    kind: Kind,
    question: Coded,
    label: Coded,
    known: Mapping[Any, Any],
    cells: Mapping[Any, Mapping[str, Cell]],
) -> list[Any]:
    """Return the stored form of each of `label.values`, and then of each known value."""

    def clean(public: Any, name: Name) -> Any:
        try:
            stored = kind.clean(public)
            if cells and kind.reads_question:
                kind.check_against(stored, cells.get(name, {}))
                stored = kind.anchored(stored, cells.get(name, {}))
        except InputError as error:
            raise InputError(f"{public!r:.80} does not fit {name!r}. {error}") from None
        return stored

    rows = np.zeros(len(label.values), np.intp)  # One row of each value is enough.
    rows[label.codes] = np.arange(len(label.codes))
    pairs = zip(label.codes[rows].tolist(), question.codes[rows].tolist(), strict=True)
    stored = {code: clean(label.values[code], question.values[asked]) for code, asked in pairs}
    return [stored[code] for code in sorted(stored)] + [clean(x, name) for name, x in known.items()]


class Result(NamedTuple):
    label: Any  # or a list of labels, or a rating
    confidence: float
    answers: int


@dataclass(frozen=True, eq=False, repr=False)
class Results(Mapping[Any, Result]):
    """A mapping from each question to its `Result`."""

    crowd: Crowd
    answers: Answers  # the ones behind these results
    fit: Fit

    def __len__(self) -> int:
        return len(self.crowd.questions)

    def __iter__(self) -> Iterator[Name]:
        return iter(self.crowd.questions)

    def __getitem__(self, question: Name) -> Result:
        row, beliefs = self.crowd._questions[question], self.fit.beliefs
        label = self.crowd.value(beliefs.result[row])
        return Result(label, float(beliefs.confidence[row]), int(self.answers.count[row]))

    def columns(self) -> tuple[list[Any], Floats, Ints]:
        """Return every question's result, confidence and count of answers, in order."""
        table = self.fit.beliefs.result
        if table.ndim == 1 and table.dtype.kind == "i":  # Each label is named once.
            numbers, places = np.unique(table, return_inverse=True)
            values = list(map(list(map(self.crowd.value, numbers)).__getitem__, places.tolist()))
        else:
            values = list(map(self.crowd.value, table))
        return values, self.fit.beliefs.confidence.astype(float), self.answers.count

    def __repr__(self) -> str:
        return f"<Results of {len(self):,} questions, from {len(self.answers):,} answers>"

    @property
    def worker_accuracy(self) -> dict[Name, float]:
        """Each worker's estimated accuracy."""
        return dict(zip(self.crowd.workers, self.fit.worker_accuracy.tolist(), strict=True))

    @cached_property
    def estimate(self) -> float | None:
        """The model's own estimate of the metric. It is no measurement."""
        return estimate(self.fit, self.answers)

    @property
    def content(self) -> Content | None:
        """How well the vectors, if there are any, predict answers that they have not seen."""
        return self.fit.content

    def decided_by(self, question: Name) -> str:
        """Return where the result came from: people, content, model, requester or nobody."""
        return DECIDERS[self._deciders[self.crowd._questions[question]]]

    @property
    def disputed(self) -> list[Name]:
        """The questions on which content disagrees with most of the people who answered."""
        rows = np.flatnonzero(self.fit.disputed(self._with_content))
        return [self.crowd.questions[row] for row in rows]

    @cached_property
    def _deciders(self) -> Ints:
        return self.fit.field.decided_by(self.fit.beliefs, self._with_content)

    @property
    def _with_content(self) -> Answers:
        return self.answers.replace(prior=self.fit.prior if self.content else None)

    def distribution(self, question: Name) -> dict[Name, float]:
        """Return a question's likely labels with their probabilities, likeliest first."""
        row = self.fit.beliefs.select(np.array([self.crowd._questions[question]]))
        if not (names := self.crowd.labels):
            raise InputError("This kind has no distribution over labels.")
        label, probability, _ = self.crowd.kind.distribution(row)
        chances = zip(label[0].tolist(), probability[0].tolist(), strict=True)
        ranked = sorted(chances, key=lambda chance: (-round(chance[1], 11), chance[0]))
        return {names[number]: chance for number, chance in ranked}

    def standard_error(self, question: Name) -> float:
        """Return the standard error of a question's rating."""
        if not hasattr(self.fit.beliefs, "error"):
            raise InputError("Only a rating has a standard error.")
        return float(self.fit.beliefs.error[self.crowd._questions[question]])

    def leaderboard(self, systems: Mapping[Any, tuple[Name, Name]]) -> list[Entry]:
        """Rank the systems by preferences, best first. `systems` names each question's A and B."""
        if not isinstance(self.fit.field, PreferenceTask):
            raise InputError("Only preferences rank systems.")
        return ranking([systems.get(name, ("", "")) for name in self], self.answers)

    def score(self, truth: Mapping[Any, Any], metric: str | None = None) -> float | None:
        """Return the metric over the questions that `truth` covers, or None if it has no value."""
        rows = np.array([row for row, name in enumerate(self) if name in truth], np.intp)
        values = [truth[self.crowd.questions[row]] for row in rows]
        kind, beliefs = self.crowd.kind, self.fit.beliefs.select(rows)
        return kind.score(beliefs, values, metric or kind.measure) if values else None

    def audited(self, truth: Mapping[Any, Any]) -> "Results":
        """Return the same results, with their confidence corrected by a random sample's truth."""
        kind, field = self.crowd.kind, self.fit.field
        if unknown := [name for name in truth if name not in self]:
            raise InputError(f"The audited question {unknown[0]!r} is not among the questions.")
        rows = np.array([self.crowd._questions[name] for name in truth], np.intp)
        true = field.table([kind.numeric(kind.clean(value)) for value in truth.values()])
        unaudited = self.fit.audited(self.answers, np.zeros(0), np.zeros(0, bool))
        beliefs = unaudited.beliefs.select(rows)
        label = field.audited_results(beliefs.result, np.ones(len(rows), bool))
        is_right = field.audited_task.scoring.is_right(
            label, field.audited_truth(beliefs.result, true)
        )
        has_parts = field.audited_parts(beliefs.result, true) is not None
        marks = field.marks(beliefs.result, true) if has_parts else is_right
        counts = ~np.isin(self._deciders[rows], [NOBODY, REQUESTER])
        fitted = unaudited.audited(self.answers, beliefs.confidence[counts], marks[counts])
        return replace(self, fit=fitted)

    def next_hit(self, worker: Name, k: int = 4, policy: str = "auto", seed: int = 0) -> list[Name]:
        """Return the k questions to ask a worker next, best first. The worker may be new."""
        field, answers = self.fit.field, self.answers
        check(field, policy)
        number = self.crowd._workers.get(worker, answers.n_workers)
        askable = (answers.known < 0) & ~POLICIES[policy].passes_over(self.fit)
        askable[answers.question[answers.worker == number]] = False
        if POLICIES[policy].uses_rounds:
            hit = POLICIES[policy].next_round(field.label_task, answers, askable, 1, k)
        else:
            board = Board.prepare(
                self.fit, answers, policy, open=askable, count=answers.count, r_min=0
            )
            held, rng = np.zeros_like(board.count), np.random.default_rng(seed)
            hit = board.choose(number, k, allowed=held == 0, held=held, r_min=0, spare=k, rng=rng)
        return [self.crowd.questions[question] for question in hit]


def _field(
    kind: str,
    labels: Iterable[Name] | Mapping[Any, Any] | None,
    values: Sequence[Any],
    options: Mapping[str, Any],
    metric: str,
    target: Name,
    settings: Mapping[str, float],
) -> LoneField:
    """Return the field that the caller describes. What they leave out comes from the values."""
    inferred = {name: each for name, each in KINDS.items() if each.is_inferred}
    if kind not in inferred:
        raise unknown_name("kind", kind, inferred)
    if labels is None:
        labels = sorted(inferred[kind].labels_in(values), key=natural_order)
    named, options = NamedLabels(labels), inferred[kind].options_for(values, options)
    has_target = target is not None and inferred[kind].has_labels
    target_id = named.find_id(target) if has_target else None
    return LoneField(named, options, metric, "auto", target_id, **settings)


def _coded(rows: Iterable[Sequence[Any]]) -> CodedAnswers:
    question, worker, label, confidence = [], [], [], []
    for row in rows:
        if isinstance(row, str | Mapping) or len(row) not in (3, 4):
            raise InputError(
                f"An answer is (question, worker, label) and perhaps a confidence, not {row!r}. "
                "For a data frame, pass frame.itertuples(index=False)."
            )
        # A blank is no answer. NaN, a data frame's blank, is the one value unequal to itself.
        if isinstance(row[2], np.ndarray) or (row[2] == row[2] and row[2] not in (None, "")):
            question.append(row[0])
            worker.append(row[1])
            label.append(row[2])
            confidence.append(row[3] if len(row) == 4 else None)
    each = np.arange(len(label))
    return CodedAnswers(*(Coded(column, each) for column in (question, worker, label, confidence)))
