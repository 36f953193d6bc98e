"""Staging answers and predictions. Of a worker's values for one field, the first counts."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from crowdplatform.exchange.importing.staging import opinions
from crowdplatform.exchange.importing.staging.corrections import StagedCorrections
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.opinions import Opinion, Opinions
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Worker

#: Probabilities by field key, and then by label's name.
Distributions = Mapping[str, Mapping[str, float]]


class StagedAnswers:
    def __init__(self, stage: Stage, matcher: Matcher) -> None:
        self.stage, self.matcher = stage, matcher
        self.tally = Tally()
        self.corrections = StagedCorrections(stage)
        #: By key, what finds the labels of each choice. The main field comes first.
        self._finders = {
            key: cells.finder
            for key, cells in stage.values.fields.items()
            if cells.finder and cells.field.type.has_metric
        }

    def add(
        self, rows: Sequence[AnswerRow], read: Sequence[tuple[Values, Distributions]] = ()
    ) -> None:
        """`read` is what the rows say, where the caller has read them already."""
        stage, workers = self.stage, self.stage.workers
        read = read or [self._read(row) for row in rows]
        questions = self.matcher.ids(rows)
        each = zip(questions, read, rows, strict=True)
        stage.check_values([(pk, values, row.row) for pk, (values, _), row in each])
        given = Answer.objects.filter(question__in=set(questions))
        stored: dict[tuple[int, int | None], int] = {
            (q, worker): pk for pk, q, worker in given.values_list("pk", "question", "worker")
        }
        new: dict[tuple[int, int], tuple[Worker, Opinions]] = {}
        repeats = []
        for row, question, (values, distributions) in zip(rows, questions, read, strict=True):
            who = "model" if row.is_model else "worker"
            said = {
                key: Opinion(value, row.confidence, self._shares(key, distributions, row.row))
                for key, value in values.items()
            }
            if not (earlier := stored.get((question, workers.namesake(row)))):
                worker = workers.author(row)
                earlier = stored.get((question, worker.pk))
            if earlier:
                repeats.append((earlier, said, who))
                continue
            _, first = new.setdefault((question, id(worker)), (worker, said))
            if first is said or said.keys() - first.keys():
                first |= {key: each for key, each in said.items() if key not in first}
                stage.answered_fields.update(said)
                self.tally.added += 1
            else:
                self.tally.reasons[f"the {who} has already answered that question"] += 1
        self.corrections.add(repeats, self.tally)

        with stage.step():
            workers.save()
        stage.insert(
            Answer(project=stage.project, batch=stage.project.last_batch + 1),
            ("question", "worker", *opinions.COLUMNS),
            [(question, worker.pk, *_raw(said)) for (question, _), (worker, said) in new.items()],
        )
        workers.answer_counts.update(worker.pk for worker, _ in new.values())
        stage.answer_count += len(new)

    def _read(self, row: AnswerRow) -> tuple[Values, Distributions]:
        """A file's probabilities are those of the field that has most of their labels."""
        read, shares, finders = self.stage.values.read, row.distribution, self._finders
        if not (shares and finders):
            return read(row.label, row.others, row.row), {}
        key = max(finders, key=lambda key: sum(map(finders[key].knows, shares)))
        if key == self.stage.project.main_field.key or row.label not in shares:
            return read(row.label, row.others, row.row), {key: shares}
        # The reader took the likeliest label for the main field's.
        return read("", {key: row.label, **(row.others or {})}, row.row), {key: shares}

    def _shares(self, key: str, distributions: Distributions, row: int) -> list[list[float]] | None:
        """A column such as `score_total` names no label, and is passed over."""
        if key not in distributions or key not in self._finders:
            return None
        finder, ids = self._finders[key], self.stage.project.fields[key].labels.ids
        shares = {
            ids[finder.find(label, row)]: share
            for label, share in distributions[key].items()
            if share and finder.knows(label)
        }
        return sorted(map(list, shares.items())) if len(shares) > 1 else None


def _raw(said: Opinions) -> tuple[Any, ...]:
    """Return `opinions.COLUMNS` as the database takes them."""
    values, confidence, confidences, distribution = opinions.to_columns(said).values()
    return (
        json.dumps(values),
        confidence,
        confidences and json.dumps(confidences),
        distribution and json.dumps(distribution),
    )
