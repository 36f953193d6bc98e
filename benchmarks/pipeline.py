"""A project with fields, vectors and a feed. Its simulated workers and its reader keep books."""

import json
import random
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from benchmarks.clients import Api, Json
from benchmarks.shift import LABELS, Crowd

FIELDS = [
    {"key": "colour", "kind": "choice", "labels": LABELS},
    {"key": "traits", "kind": "multi", "labels": ["pale", "shiny"]},
    {"key": "size", "kind": "rating", "min": 1, "max": 5},
    {"key": "remark", "kind": "text"},
]
WORKERS = 3


class Receiver(HTTPServer):
    """Of webhooks. It fails the next `refusals` messages."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.refusals = 0
        #: The results of each message by its id, since a message may come twice.
        self.messages: dict[str, list[Json]] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    @property
    def results(self) -> list[Json]:
        return [result for message in list(self.messages.values()) for result in message]

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.refusals:
            self.server.refusals -= 1
            self.send_response(503)
        else:
            self.server.messages[self.headers["webhook-id"]] = message["data"]["results"]
            self.send_response(204)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Pipeline(Crowd):
    """Questions arrive in batches. Each is encoded, answered until it settles, and sent on."""

    def __init__(self, requester: Api, receiver: Receiver) -> None:
        self.questions = ["0"]
        project = requester.start_project(
            {"0": _question("0")},
            name="Things",
            fields=FIELDS,
            learn=True,
            settle_at=0.8,
            r_max=WORKERS,
            budget=10**6,
            hit_size=5,
            decline_workers=False,
        )
        super().__init__(requester, project, WORKERS)
        hook = {"url": f"http://{receiver.address}/", "events": ["results.settled"]}
        requester.post(f"{self.route}webhooks/", hook)
        self._receiver = receiver
        #: Each as its question, worker and values.
        self.acknowledged: list[tuple[str, str, Json]] = []
        #: The events read so far, each time from the cursor of the time before.
        self.feed: list[Json] = []
        self._cursor = ""

    def add(self, count: int) -> None:
        names = [str(len(self.questions) + number) for number in range(count)]
        self.questions += names
        rows = [{"id": name, "data": _question(name)} for name in names]
        self._insist(lambda: self.requester.post(f"{self.route}questions/", rows), [])

    def check_books(self) -> None:
        """Wait for every question to come through, and compare all who were told of it."""
        self._wait_for(self._has_read_all, "every question to settle")
        assert sorted(event["question"] for event in self.feed) == sorted(self.questions)
        assert self._read_feed("")[0] == self.feed, "The feed has changed."
        self._wait_for(lambda: len(self._receiver.results) >= len(self.feed), "the webhooks")
        assert self._receiver.results == self.feed, "The webhooks differ from the feed."
        self.wait_for_vectors()
        # A HIT that was held when its questions settled may still be on its way.
        self._wait_for(self._answers_agree, "the stored answers to equal the acknowledged ones")

    def wait_for_vectors(self) -> None:
        self._wait_for(self._has_every_vector, "a vector for every question")

    def _has_read_all(self) -> bool:
        events, self._cursor = self._read_feed(self._cursor)
        self.feed += events
        return len(self.feed) >= len(self.questions)

    def _read_feed(self, cursor: str) -> tuple[list[Json], str]:
        page = self._get(f"settled/?after={cursor}" if cursor else "settled/")
        later, cursor = self._read_feed(page["cursor"]) if page["more"] else ([], page["cursor"])
        return page["results"] + later, cursor

    def _has_every_vector(self) -> bool:
        learning = self._get("learning/")
        return (learning["state"], learning["encoded"]) == ("ready", len(self.questions))

    def _answers_agree(self) -> bool:
        stored, route = [], "answers/?limit=1000"
        while route:
            page = self._get(route)
            stored += [(row["question"], row["worker"], row["values"]) for row in page["results"]]
            route = (page["next"] or "").partition(self.route)[2]
        return sorted(stored, key=_pair) == sorted(self.acknowledged, key=_pair)

    def _get(self, route: str) -> Json:
        return self._insist(lambda: self.requester.get(self.route + route), [])

    def _answer(self, name: str, hit: Json, rng: random.Random) -> None:
        asked = {each["key"]: each["data"]["text"].split()[-1] for each in hit["questions"]}
        values = {key: _values(int(question), rng) for key, question in asked.items()}
        body = {"answers": [{"key": key, "values": values[key]} for key in asked]}
        route = f"hits/{hit['id']}/answers/"
        receipt = self._insist(lambda: self._workers[name].post(route, body), self.failures)
        kept = [key for key, outcome in receipt["outcomes"].items() if outcome == "kept"]
        self.acknowledged.extend([(asked[key], name, values[key]) for key in kept])


def _question(name: str) -> Json:
    return {"text": f"A {LABELS[int(name) % len(LABELS)]} thing, number {name}"}


def _values(number: int, rng: random.Random) -> Json:
    seen = number if rng.random() < 0.9 else rng.randrange(30)
    return {
        "colour": LABELS[seen % len(LABELS)],
        "traits": ["pale", "shiny"][: seen % 3],
        "size": 1 + seen % 5,
        "remark": f"Remark {rng.random()}",
    }


def _pair(answer: tuple[str, str, Json]) -> tuple[str, str]:
    return answer[:2]
