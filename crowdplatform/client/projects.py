"""The client's calls on one project."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from requests import Response

from crowdplatform.client import records, uploads
from crowdplatform.client.connection import Connection
from crowdplatform.client.errors import Error, ImportFailed
from crowdplatform.client.models import Model
from crowdplatform.client.records import Records, plain
from crowdplatform.client.replies import Counts, Event, Import, Json
from crowdplatform.client.workers import Worker, submit

if TYPE_CHECKING:
    from pandas import DataFrame

AnyPath = str | PathLike[str]


class Project:
    """A project on the site. This object holds only its id, so every method asks the site."""

    def __init__(self, connection: Connection, id: int) -> None:
        self.id, self._connection, self._route = id, connection, f"projects/{id}/"

    def __repr__(self) -> str:
        return f"<Project {self.id} at {self._connection.url}>"

    def read(self) -> Json:
        """Return the project's settings, state and spending."""
        return self._call("GET", "")

    def update(self, **settings: Any) -> Json:
        return self._call("PATCH", "", settings, safe=True)

    def start(self) -> Json:
        return self._call("POST", "start/", safe=True)

    def pause(self) -> Json:
        return self._call("POST", "pause/", safe=True)

    def invite(self, **terms: Any) -> str:
        """Return a link by which people join in their browser."""
        return self._call("POST", "invitations/", terms)["url"]

    def enrol(self, username: str, *, simulated: bool = False) -> Worker:
        made = self._call("POST", "workers/", {"username": username, "simulated": simulated})
        return Worker(self._connection, self.id, made["token"])

    def add_questions(
        self,
        rows: Records,
        *,
        id: str | None = None,
        hidden: str | Sequence[str] = (),
        shown: str | Sequence[str] = (),
    ) -> Counts:
        """Add questions, and return how many were added and skipped.

        `id` names the column of your ids, which is `id` by default. Without one, ids are made from
        the content. An id that the project has is skipped. Workers never see `hidden` columns, nor
        those that look like labels, such as `gold`, unless they are named in `shown`.
        """
        return self._add("questions/", records.questions(rows, id), _hiding(hidden, shown))

    def add_records(
        self,
        rows: Records,
        *,
        id: str = "id",
        side: str | None = None,
        hidden: str | Sequence[str] = (),
        shown: str | Sequence[str] = (),
    ) -> Counts:
        """Add records to a matching project, and return how many were added and skipped.

        `id` names the column of your ids. `side` is `left` or `right` where two tables are linked.
        `hidden` columns are neither shown nor compared, nor are those that give the answer away,
        such as `cluster_id`, unless they are named in `shown`.
        """
        return self._add("records/", records.to_match(rows, id, side), _hiding(hidden, shown))

    def delete_records(self, ids: Iterable[object], *, side: str | None = None) -> int:
        """Delete records for good, with their pairs, and return how many of them there were."""
        batches = records.batches(records.named(each, side) for each in _listed(ids))
        route = "records/deletions/"
        return sum(self._call("POST", route, {"records": b}, safe=True)["deleted"] for b in batches)

    def split(self, *ids: object) -> Json:
        """Take records out of their cluster. Give each as its id, or as `(side, id)`."""
        return self._call("POST", "clusters/split/", {"records": list(map(records.named, ids))})

    def join(self, *ids: object) -> Json:
        """Say that records are the same. Give each as its id, or as `(side, id)`."""
        return self._call("POST", "clusters/join/", {"records": list(map(records.named, ids))})

    def undo_mend(self, id: int) -> Json:
        """Take back a split or a join, by the `id` that it returned."""
        return self._call("POST", f"mends/{id}/undo/")

    def add_predictions(
        self, rows: Records, *, model: str = "model", replace: bool = False
    ) -> Counts:
        """Add a model's predictions.

        Each row has `question`, and either `label` and `confidence` or a `distribution` by label.
        With `replace`, they take the place of the model's earlier ones for the same fields.
        """
        named = ({"model": model} | row for row in records.rows(rows))
        return self._add("predictions/", named, lambda batch, sent: {"replace": replace})

    def add_model(self, model: str, *, name: str | None = None, **settings: Any) -> Model:
        """Start a language model as a worker. `settings` are those of `POST models/`.

        With `start=False` nothing is sent yet, so that you can try it first.
        """
        body = {"name": name or model, "model": model} | settings
        return self.model(self._call("POST", "models/", body)["id"])

    def model(self, id: int) -> Model:
        return Model(self._connection, self.id, id)

    def compare_models(self) -> list[Json]:
        """Return how each two language models did on the checked labels that both were asked."""
        return self._call("GET", "models/comparison/")["results"]

    def add_answers(self, rows: Records, *, replace: bool = False) -> Counts:
        """Add answers that were given elsewhere. Each has `question`, `worker` and `label`."""
        return self._add("answers/", records.rows(rows), lambda batch, sent: {"replace": replace})

    def set_gold(self, rows: Records) -> None:
        """Make questions gold. Each row has `question` and `label`."""
        for batch in records.batches(records.rows(rows)):
            self._call("POST", "gold/", batch, safe=True)

    def correct_question(self, id: object, data: Mapping[str, Any], *, keep_answers: bool) -> Json:
        """Change some columns. Unless its answers are kept, it is asked afresh."""
        body = {"data": data, "keep_answers": keep_answers}
        # Discarding twice would lose the answers given in between.
        return self._call("PATCH", f"questions/{quote(str(id), '')}/", body, safe=keep_answers)

    def delete_questions(self, ids: Iterable[object]) -> int:
        """Delete questions for good, and return how many of them the project had."""
        batches = records.batches(map(str, _listed(ids)))
        replies = (self._call("POST", "deletions/", {"questions": b}, safe=True) for b in batches)
        return sum(reply["deleted"] for reply in replies)

    def bulk_edit(
        self,
        action: str,
        questions: Iterable[object] | None = None,
        *,
        value: Any = None,
        everything: bool = False,
        **filters: Any,
    ) -> Json:
        """Overrule, relabel or withdraw many questions, wait for that, and return the edit.

        It takes up to 10,000 `questions` by id, the `filters` of `GET results/`, or `everything`.
        A relabelling takes a `value`.
        """
        body: Json = {"action": action, "everything": everything}
        if questions is not None:
            body["questions"] = (
                [questions] if isinstance(questions, str) else [*map(str, questions)]
            )
        if value is not None:
            body["value"] = value
        return self._ended(self._call("POST", "bulk-edits/", body, params=filters))

    def undo_bulk_edit(self, id: int) -> Json:
        return self._ended(self._call("POST", f"bulk-edits/{id}/undo/", safe=True))

    def _ended(self, edit: Json) -> Json:
        while edit["state"] in ("running", "undoing"):
            time.sleep(0.5)
            edit = self._call("GET", f"bulk-edits/{edit['id']}/")
        return edit

    def worker_data(self, id: int) -> Json:
        """Return all that the project holds about the worker with this id."""
        return self._call("GET", f"workers/{id}/data/")

    def erase_worker(self, id: int) -> None:
        """Erase a worker who came from a panel, an import or `enrol`. Their answers stay."""
        self._call("POST", f"workers/{id}/erase/", safe=True)

    def import_files(self, *paths: AnyPath, wait: bool = True, **choices: Any) -> Import:
        """Import tables, media, ZIPs or folders. `choices` are those of `POST imports/`."""
        with uploads.form(choices, "files", map(Path, paths)) as form:
            job: Import = self._call("POST", "imports/", **form)
        return self.wait_for_import(job["id"]) if wait else job

    def wait_for_import(self, id: int, *, timeout: float | None = None) -> Import:
        """Wait for an import to end, and return it.

        This raises `ImportFailed` if it fails, or `TimeoutError` if it is still going after
        `timeout` seconds.
        """
        began, pause = time.monotonic(), 0.1
        while (job := self._call("GET", f"imports/{id}/"))["state"] in ("queued", "running"):
            if timeout is not None and time.monotonic() - began >= timeout:
                raise TimeoutError(
                    f"Import {id} is still {job['state']}, at {job['progress']:.0%}."
                )
            time.sleep(pause := min(1.5 * pause, 2))
        if job["state"] != "done":
            raise ImportFailed(job)
        return job

    def settled(self, after: str = "") -> Iterator[Event]:
        """Yield the feed's events so far. Keep the last one's `id`, to go on `after` it."""
        while True:
            page = self._call("GET", "settled/", params={"after": after, "limit": 1000})
            yield from page["results"]
            if not page["more"]:
                return
            after = page["cursor"]

    def follow(
        self, after: str = "", *, poll_seconds: float = 1, idle_seconds: float | None = None
    ) -> Iterator[Event]:
        """Yield the feed's events so far, and then each new one as it comes.

        It ends once none has come for `idle_seconds`, if that is given.
        """
        latest = time.monotonic()
        while True:
            for event in self.settled(after):
                after = event["id"]
                yield event
                latest = time.monotonic()
            if idle_seconds is not None and time.monotonic() - latest >= idle_seconds:
                return
            time.sleep(poll_seconds)

    def rows(self, route: str, **filters: Any) -> Iterator[Json]:
        """Yield every row of one of the project's lists, such as `questions` or `results`."""
        return self._connection.rows(f"{self._route}{route.strip('/')}/", **filters)

    def results(self, **filters: Any) -> "DataFrame":
        """Return a row for each question, with your own columns.

        `filters` are those of `GET results/`.
        """
        return self._frame(
            "results", ["question", "label", "confidence", "answers", "role"], filters
        )

    def clusters(self) -> "DataFrame":
        """Return a row for each record of a matching project, with its cluster and its columns."""
        return self._frame("clusters", ["record", "cluster", "confidence"], {})

    def pairs(self, **filters: Any) -> "DataFrame":
        """Return a row for each proposed pair of records. `filters` are those of `GET results/`."""
        return self._frame("pairs", ["left", "right", "question", "label", "confidence"], filters)

    def delivered(self) -> Json:
        """Return when the results that are held were delivered, and how many are `outdated`."""
        return self._call("GET", "delivered/")

    def keep_results(self) -> Json:
        """Hold the results as they stand. Fetching a finished project's does that anyway."""
        return self._call("POST", "delivered/", safe=True)

    def update_results(self) -> None:
        """Bring delivered results up to date with all that the project has learnt since."""
        self._call("POST", "results/update/", safe=True)

    def predict(self, rows: Records, *, id: str | None = None, batch: int = 100) -> list[Json]:
        """Label new items with what the project has learnt, and return a result for each.

        The rows are as for `add_questions`, and are not stored. Where the project learns from your
        own vectors, each has a `vector`. They are sent `batch` at a time.
        """
        results = []
        for items in records.batches(records.questions(rows, id), batch):
            for item in items:
                if isinstance(item["data"].get("vector"), list):
                    item["vector"] = item["data"].pop("vector")
            results += self._call("POST", "predict/", items, safe=True)["results"]
        return results

    def download_classifier(self, to: AnyPath = "classifier.zip") -> None:
        """Save the classifier as it now stands, for `crowdplatform predict` or the library."""
        self.download("classifier.zip", to)

    def shares(self, field: str | None = None) -> list[Json]:
        """Return each label's share and, after an audit, its interval, precision and recall."""
        return self._call("GET", "shares/", params={"field": field})["results"]

    def guarantee(self, field: str | None = None, **wanted: Any) -> Json:
        """Return where the guarantee stands. A figure such as `accuracy=0.95` asks for one."""
        method = "POST" if wanted else "GET"
        return self._call(method, "guarantee/", wanted or None, params={"field": field})

    def audit(self, answer: Callable[[dict[str, str]], Any]) -> int:
        """Label all that the audit and the guarantees wait for, and return how many that was.

        `answer` turns a question's data into a label, values by field, or None to skip it.
        """
        count = 0
        while hit := self._call("POST", "audit/hits/", safe=True)["hit"]:
            submit(self._connection, hit, answer)
            count += len(hit["questions"])
        return count

    def comparison(self, field: str | None = None) -> Json:
        """Return each compared policy's figures, under `results`, and the `verdict` in words."""
        return self._call("GET", "comparison/", params={"field": field})

    def end_comparison(self, policy: str) -> Json:
        """Carry on with this policy alone. Every answer is kept."""
        return self.update(policy=policy)

    def download(self, name: str, to: AnyPath, **filters: Any) -> None:
        """Save a download, such as `results.csv`. The file appears only once it is whole."""
        partial = Path(f"{Path(to)}.part")

        def read(reply: Response) -> None:
            with partial.open("wb") as file:
                file.writelines(reply.iter_content(1 << 16))

        try:
            self._connection.send("GET", self._route + name, read, params=filters)
            partial.replace(to)
        finally:
            partial.unlink(missing_ok=True)

    def request(self, method: str, route: str, body: object = None, **query: Any) -> Any:
        """Call any route under the project's. Only a GET is taken to be safe to send twice."""
        return self._call(method.upper(), route.removeprefix("/"), body, params=query)

    def _call(self, method: str, route: str, body: object = None, **options: Any) -> Any:
        return self._connection.call(method, self._route + route, json=plain(body), **options)

    def _frame(self, table: str, columns: list[str], filters: Json) -> "DataFrame":
        """Return a download as a data frame, which has these `columns` if it has no rows."""
        import pandas  # Nothing else needs it.

        def read(reply: Response) -> list[Json]:
            return [json.loads(line) for line in reply.iter_lines(1 << 16) if line]

        rows = self._connection.send("GET", f"{self._route}{table}.jsonl", read, params=filters)
        return pandas.DataFrame(rows, columns=None if rows else columns)

    def _add(
        self,
        route: str,
        rows: Iterable[Json],
        query: Callable[[list[Json], int], Json] = lambda batch, sent: {},
    ) -> Counts:
        """Send rows in batches. A batch is safe to repeat, since the site skips rows it has."""
        total, sent = Counts(added=0, skipped=0, notes=[]), 0
        for batch in records.batches(rows):
            try:
                counts = self._call("POST", route, batch, params=query(batch, sent), safe=True)
            except Error as error:
                if sent:
                    error.add_note(f"The first {sent:,} rows are stored. Rows count on from there.")
                raise
            total["added"] += counts["added"]
            total["skipped"] += counts["skipped"]
            total["notes"] += counts["notes"]
            sent += len(batch)
        return total


def _listed(one_or_many: Iterable[Any]) -> Iterable[Any]:
    return [one_or_many] if isinstance(one_or_many, str) else one_or_many


def _hiding(
    hidden: str | Sequence[str], shown: str | Sequence[str]
) -> Callable[[list[Json], int], Json]:
    """Return what gives the query for a batch of rows, after so many have been sent."""

    def query(batch: list[Json], sent: int) -> Json:
        # The site refuses a name that no row has. That catches a typo, but only at first.
        present = [n for n in _listed(hidden) if not sent or any(n in r["data"] for r in batch)]
        return {"hidden": present, "shown": shown}

    return query
