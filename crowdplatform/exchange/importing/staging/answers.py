"""Staging answers and predictions. Of a worker's answers to one question, the first counts."""

import json
from collections.abc import Sequence

from crowdplatform.exchange.importing.staging.corrections import StagedCorrections
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.stage import Stage, Tally
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Answer, Worker


class StagedAnswers:
    def __init__(self, stage: Stage, matcher: Matcher) -> None:
        self.stage, self.matcher = stage, matcher
        self.tally = Tally()
        self.corrections = StagedCorrections(stage)

    def add(self, rows: Sequence[AnswerRow], values: Sequence[Values] = ()) -> None:
        """`values` are the rows', where the caller has read them already."""
        stage, workers = self.stage, self.stage.workers
        read = stage.values.read
        values = values or [read(row.label, row.others, row.row) for row in rows]
        questions = self.matcher.ids(rows)
        given = Answer.objects.filter(question__in=set(questions))
        stored: dict[tuple[int, int | None], int] = {
            (q, worker): pk for pk, q, worker in given.values_list("pk", "question", "worker")
        }
        new: dict[tuple[int, int], tuple[Worker, str, float | None, str | None]] = {}
        repeats = []
        for row, question, value in zip(rows, questions, values, strict=True):
            shares = self._shares(row)
            if not (earlier := stored.get((question, workers.namesake(row)))):
                worker = workers.author(row)
                earlier = stored.get((question, worker.pk))
                if not earlier and (question, id(worker)) not in new:
                    listed = json.dumps(shares) if shares else None
                    new[question, id(worker)] = worker, json.dumps(value), row.confidence, listed
                    continue
            said = {"values": value, "confidence": row.confidence, "distribution": shares}
            repeats.append((earlier or 0, said, "model" if row.is_model else "worker"))
        self.tally.reasons.update(self.corrections.add(repeats))

        with stage.step():
            workers.save()
        stage.insert(
            Answer(project=stage.project, batch=stage.project.last_batch + 1),
            ("question", "worker", "values", "confidence", "distribution"),
            [(question, worker.pk, *said) for (question, _), (worker, *said) in new.items()],
        )
        workers.answer_counts.update(worker.pk for worker, *_ in new.values())
        stage.answer_count += len(new)
        self.tally.added += len(new)

    def _shares(self, row: AnswerRow) -> list[list[float]] | None:
        """A column such as `score_total` names no label, and is passed over."""
        field = self.stage.project.main_field
        finder = self.stage.values.fields[field.key].finder
        if not (row.distribution and finder and field.type.has_metric):
            return None
        shares = {
            field.labels.ids[finder.find(label, row.row)]: share
            for label, share in row.distribution.items()
            if share and finder.knows(label)
        }
        return sorted(map(list, shares.items())) if len(shares) > 1 else None
