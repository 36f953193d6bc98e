"""Staging answers and predictions. Of a worker's values for one field, the first counts."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crowdplatform.exchange.importing.staging import opinions
from crowdplatform.exchange.importing.staging.corrections import StagedCorrections
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.opinions import Opinion, Opinions
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Worker

#: Probabilities by field key, and then by label's name.
Distributions = Mapping[str, Mapping[str, float]]
_UNSTATED = (None,) * len(opinions.COLUMNS[1:])
_MOST_RECENT = 30_000


class _Said(NamedTuple):
    """What one answer says."""

    opinions: Opinions
    values: Values
    #: `opinions.COLUMNS`, as the database takes them.
    raw: tuple[Any, ...]


class StagedAnswers:
    def __init__(self, stage: Stage, matcher: Matcher) -> None:
        self.stage, self.matcher = stage, matcher
        self.tally = Tally()
        self.corrections = StagedCorrections(stage)
        self._recent: dict[tuple[Any, ...], _Said] = {}
        #: By key, what finds the labels of each choice. The main field comes first.
        self._finders = {
            key: cells.finder
            for key, cells in stage.values.fields.items()
            if cells.finder and cells.field.type.has_metric
        }

    def add(
        self, rows: Sequence[AnswerRow], read: Sequence[tuple[Values, Distributions]] = ()
    ) -> None:
        """Stage these rows. `read` has their values, if the caller has read them already."""
        stage, workers = self.stage, self.stage.workers
        said = [self._said(*each, row) for each, row in zip(read, rows, strict=False)]
        said = said or list(map(self._read, rows))
        questions = self.matcher.ids(rows)
        each = zip(questions, said, rows, strict=True)
        if shown := stage.check_values([(pk, one.values, row.row) for pk, one, row in each]):
            said = [self._anchored(one, shown[pk]) for pk, one in zip(questions, said, strict=True)]
        given = Answer.objects.filter(question__in=set(questions))
        stored: dict[tuple[int, int | None], int] = {
            (q, worker): pk for pk, q, worker in given.values_list("pk", "question", "worker")
        }
        new: dict[tuple[int, int], tuple[Worker, _Said]] = {}
        repeats = []
        for row, question, one in zip(rows, questions, said, strict=True):
            who = "model" if row.is_model else "worker"
            if not (earlier := stored and stored.get((question, workers.namesake(row)))):
                worker = workers.author(row)
                earlier = stored.get((question, worker.pk))
            if earlier:
                repeats.append((earlier, dict(one.opinions), who))
                continue
            _, first = new.get(place := (question, id(worker)), (worker, None))
            if first and one.opinions.keys() <= first.opinions.keys():
                self.tally.reasons[f"the {who} has already answered that question"] += 1
                continue
            new[place] = (
                worker,
                _stored(first.opinions | one.opinions | first.opinions) if first else one,
            )
            stage.answered_fields.update(one.opinions)
            self.tally.added += 1
        self.corrections.add(repeats, self.tally)

        with stage.step():
            workers.save()
        # Most files fill only the first of these columns.
        width = 1 if all(one.raw[1:] == _UNSTATED for _, one in new.values()) else None
        stage.insert(
            Answer(project=stage.project, batch=stage.project.last_batch + 1),
            ("question", "worker", *opinions.COLUMNS[:width]),
            [(q, worker.pk, *one.raw[:width]) for (q, _), (worker, one) in new.items()],
        )
        workers.answer_counts.update(worker.pk for worker, _ in new.values())
        stage.answer_count += len(new)

    def _read(self, row: AnswerRow) -> _Said:
        """Return what a row says. Rows that have the same cells share one reading."""
        cells = row.label, row.confidence, *(row.others or {}).items()
        if row.distribution or not (said := self._recent.get(cells)):
            said = self._said(*self._values(row), row)
            if len(self._recent) < _MOST_RECENT and not row.distribution and len(said.raw[0]) < 500:
                self._recent[cells] = said
        return said

    def _said(self, values: Values, distributions: Distributions, row: AnswerRow) -> _Said:
        shares = {key: self._shares(key, distributions, row.row) for key in distributions}
        return _stored({k: Opinion(v, row.confidence, shares.get(k)) for k, v in values.items()})

    def _anchored(self, said: _Said, cells: against_question.Cells) -> _Said:
        values = against_question.anchored(self.stage.project, cells, said.values)
        return _stored({key: x._replace(value=values[key]) for key, x in said.opinions.items()})

    def _values(self, row: AnswerRow) -> tuple[Values, Distributions]:
        """Return a row's values and probabilities.

        The probabilities belong to the field that has most of their labels.
        """
        read, shares, finders = self.stage.values.read, row.distribution, self._finders
        if not (shares and finders):
            return read(row.label, row.others, row.row), {}
        key = max(finders, key=lambda key: sum(map(finders[key].knows, shares)))
        if key == self.stage.project.main_field.key or row.label not in shares:
            return read(row.label, row.others, row.row), {key: shares}
        # The reader took the likeliest label for the main field's.
        return read("", {key: row.label, **(row.others or {})}, row.row), {key: shares}

    def _shares(self, key: str, distributions: Distributions, row: int) -> list[list[float]] | None:
        """Return a field's [label id, probability] pairs, or None if there are under two.

        A column such as `score_total` names no label, and is passed over.
        """
        if key not in distributions or key not in self._finders:
            return None
        finder, ids = self._finders[key], self.stage.project.fields[key].labels.ids
        shares = {
            ids[finder.find(label, row)]: share
            for label, share in distributions[key].items()
            if share and finder.knows(label)
        }
        return sorted(map(list, shares.items())) if len(shares) > 1 else None


def _stored(said: Opinions) -> _Said:
    values, confidence, *others = opinions.to_columns(said).values()
    raw = json.dumps(values), confidence, *(each and json.dumps(each) for each in others)
    return _Said(said, values, raw)
