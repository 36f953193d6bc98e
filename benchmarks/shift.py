"""Simulated workers who label a live project through any outage, and keep their own books.

Each sends a request again until it is answered, as a person reloads a page.
"""

import random
import threading
import time
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal
from typing import Any, Self, TypeVar

import requests

from benchmarks.clients import Api, Json
from benchmarks.servers import wait_for

LABELS = ["red", "green", "blue"]
PRICE = Decimal("0.03")
LONGEST_OUTAGE_SECONDS = 300
T = TypeVar("T")


class Crowd(ABC):
    """A thread for each worker, who takes HITs for as long as the block lasts."""

    def __init__(self, requester: Api, project: int, workers: int) -> None:
        self.requester, self.project, self.route = requester, project, f"projects/{project}/"
        #: The requests that failed, and had to be sent again.
        self.failures: list[Exception] = []
        names = [f"w{project}-{number}" for number in range(workers)]
        self._workers = {name: requester.enrol(project, name) for name in names}
        self._ended = threading.Event()
        self._pool = ThreadPoolExecutor(workers)

    def __enter__(self) -> Self:
        self._labelling = [self._pool.submit(self._work, name) for name in self._workers]
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._pool.shutdown()

    def _wait_for(self, condition: Callable[[], object], what: str) -> None:
        def is_met() -> object:
            for worker in self._labelling:
                if worker.done():
                    worker.result()
            return condition()

        wait_for(is_met, what, 300)

    def _work(self, name: str) -> None:
        api, rng = self._workers[name], random.Random(name)
        while not self._ended.is_set():
            if hit := self._insist(lambda: api.take_hit(self.project), self.failures)["hit"]:
                self._answer(name, hit, rng)
            else:
                time.sleep(0.3)

    @abstractmethod
    def _answer(self, name: str, hit: Json, rng: random.Random) -> None: ...

    def _insist(self, request: Callable[[], T], failures: list[Exception]) -> T:
        deadline = time.monotonic() + LONGEST_OUTAGE_SECONDS
        while True:
            try:
                return request()
            except requests.RequestException as error:
                # 503 says to try again. Any other status is the site's own fault.
                is_outage = error.response is None or error.response.status_code == 503
                if not is_outage or self._ended.is_set() or time.monotonic() > deadline:
                    raise
                failures.append(error)
                time.sleep(0.2)


class Shift(Crowd):
    """The budget starts at one answer a question, and the workers spend whatever is added."""

    def __init__(self, requester: Api, questions: int, workers: int, **settings: Any) -> None:
        self.affordable = questions
        self._most = questions * workers
        project = requester.start_project(
            {str(number): {"text": str(number)} for number in range(questions)},
            name="Colours",
            labels=LABELS,
            price=str(PRICE),
            budget=str(PRICE * questions),
            decline_workers=False,
            **{"hit_size": 5} | settings,
        )
        super().__init__(requester, project, workers)
        #: Each as its question, worker and label.
        self.acknowledged: list[tuple[str, str, str]] = []

    def fund(self, answers: int) -> None:
        self.affordable += answers
        assert self.affordable <= self._most, "The workers have too few questions to spend this."
        body = {"budget": str(PRICE * self.affordable)}
        self._insist(lambda: self.requester.send("PATCH", self.route, json=body), [])

    def wait_until_left(self, answers: int = 0) -> None:
        """Until the budget pays for no more than this many further answers."""
        wanted = self.affordable - answers
        self._wait_for(lambda: len(self.acknowledged) >= wanted, f"{wanted} answers")

    def check_books(self) -> None:
        """With the budget spent: the site has each acknowledged answer once, and no other."""
        rows = self.requester.rows(f"{self.route}answers.csv")
        stored = Counter((row["question"], row["worker"], row["label"]) for row in rows)
        acknowledged = Counter(self.acknowledged)
        assert not acknowledged - stored, f"Lost: {acknowledged - stored}"
        assert not stored - acknowledged, f"Never acknowledged: {stored - acknowledged}"
        assert len({row[:2] for row in stored}) == len(rows), "A worker answered twice."
        assert len(rows) == self.affordable, f"{len(rows)} answers for {self.affordable} paid."
        project = self.requester.get(self.route)
        assert Decimal(project["spent"]) == Decimal(project["budget"]) == PRICE * len(rows)

    def _answer(self, name: str, hit: Json, rng: random.Random) -> None:
        texts = {question["key"]: question["data"]["text"] for question in hit["questions"]}
        labels = {
            text: LABELS[int(text) % len(LABELS)] if rng.random() < 0.7 else rng.choice(LABELS)
            for text in texts.values()
        }
        receipt = self._insist(
            lambda: self._workers[name].answer(hit, lambda data: labels[data["text"]]),
            self.failures,
        )
        kept = [texts[key] for key, outcome in receipt["outcomes"].items() if outcome == "kept"]
        self.acknowledged.extend([(text, name, labels[text]) for text in kept])
