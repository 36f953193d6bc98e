"""The imported workers and models that an import's answers belong to."""

import secrets
from collections import Counter
from functools import cached_property

from django.db.models import Max

from crowdplatform import sql
from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.models import Project, Worker
from crowdplatform.projects.models.people import STAGED_WORKERS


class StagedWorkers:
    """The authors of an import's answers.

    Someone who works on this site is never given imported answers: an author of the same name is
    another worker.
    """

    def __init__(self, project: Project) -> None:
        self.project = project
        #: Of the staged answers, by worker id.
        self.answer_counts: Counter[int] = Counter()
        self._new: dict[tuple[str, str], Worker] = {}
        self._unsaved: list[Worker] = []

    def namesake(self, answer: AnswerRow) -> int | None:
        """Return the id of the worker who already goes by this name, whatever their kind."""
        worker = self._existing.get(answer.worker)
        return (
            worker.pk if worker and (worker.kind == Worker.Kind.MODEL) == answer.is_model else None
        )

    def author(self, answer: AnswerRow) -> Worker:
        """Return the worker who gave the answer. A new worker has no id until `save`."""
        kind = Worker.Kind.MODEL if answer.is_model else Worker.Kind.IMPORTED
        if new := self._new.get((answer.worker, kind)):
            return new
        for name in (answer.worker, f"{answer.worker} ({kind})"):
            if (worker := self._existing.get(name)) and worker.kind == kind:
                return worker
        if len(answer.worker) > limits.WORKER_CHARACTERS:
            raise BadRow(f"A name has at most {limits.WORKER_CHARACTERS} characters.", answer.row)
        if len(self._new) >= limits.WORKERS:
            raise BadRow(f"There are more than {limits.WORKERS:,} workers.", answer.row)
        # It holds neither its name nor its number yet, since people may join meanwhile.
        number, name = STAGED_WORKERS + len(self._new), secrets.token_hex(16)
        worker = Worker(project=self.project, number=number, name=name, kind=kind)
        self._new[answer.worker, kind] = worker
        self._unsaved.append(worker)
        return worker

    def save(self) -> None:
        """Insert the new workers.

        `bulk_create` would spend most of its time on the columns that they all have alike.
        """
        new, self._unsaved = self._unsaved, []
        if not new:
            return
        rows = [(worker.number, worker.name, str(worker.kind)) for worker in new]
        sql.insert_copies(Worker(project=self.project), ("number", "name", "kind"), rows)
        saved = Worker._base_manager.filter(project=self.project, number__gte=new[0].number)
        ids = dict(saved.values_list("name", "pk"))
        for worker in new:
            worker.pk = ids[worker.name]

    def publish(self) -> None:
        if not self.answer_counts:
            return
        present = list(self.project.workers.only("name", "answer_count", "project"))
        answering = [w for w in (*present, *self._new.values()) if w.pk in self.answer_counts]
        for worker in answering:
            worker.answer_count += self.answer_counts[worker.pk]
        sql.update_all(answering, "answer_count")

        taken = {worker.name for worker in present}
        last = self.project.workers.aggregate(last=Max("number", default=-1))["last"]
        for number, ((name, kind), worker) in enumerate(self._new.items(), last + 1):
            choices = (name, f"{name} ({kind})", f"{name}-{secrets.token_hex(4)}")
            worker.number, worker.name = number, next(x for x in choices if x not in taken)
            taken.add(worker.name)
        sql.update_all(list(self._new.values()), "number", "name")

    @cached_property
    def _existing(self) -> dict[str, Worker]:
        return {
            worker.name: worker for worker in self.project.workers.only("name", "kind", "project")
        }
