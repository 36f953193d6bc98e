"""Simulated workers who go through the HTML pages flat out, ours or Turkle's.

The client shares the machine with the server, so it is as light as it can be.
"""

import random
import re
import signal
import statistics
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

from benchmarks.servers import Server

TURNS = 4
_CSRF = re.compile(r'name="csrfmiddlewaretoken" value="(\w+)"')
_QUESTION = re.compile(r'data-key="(\w+)".*?Simulated question (\d+)', re.DOTALL)


def text_of(question: int) -> str:
    return f"Simulated question {question}"


def answer_to(question: int, labels: Sequence[str], accuracy: float, rng: random.Random) -> str:
    """The true label with the given chance, and otherwise any."""
    return labels[question % len(labels)] if rng.random() < accuracy else rng.choice(labels)


class Browser(ABC):
    """One worker's connection and cookies. `page` is the page that they are looking at."""

    def __init__(self, url: str) -> None:
        self._connection = HTTPConnection(urlsplit(url).netloc, timeout=120)
        self._cookies: dict[str, str] = {}
        self.headers: dict[str, str] = {}
        self.page = ""

    def open(self, path: str, form: Mapping[str, str] | None = None) -> None:
        """Get a page, or post a form, and follow redirects. Any other status is an error."""
        headers = {"Cookie": "; ".join(map("=".join, self._cookies.items())), **self.headers}
        body = None
        if form is not None:
            body = urlencode({**form, "csrfmiddlewaretoken": _CSRF.findall(self.page)[0]})
            headers["Content-Type"] = "application/x-www-form-urlencoded"
        self._connection.request("GET" if form is None else "POST", path, body, headers)
        reply = self._connection.getresponse()
        self.page = reply.read().decode()
        for cookie in reply.headers.get_all("Set-Cookie", []):
            name, _, value = cookie.partition(";")[0].partition("=")
            self._cookies[name] = value
        if reply.status == 302:
            self.open(reply.headers["Location"])
        elif reply.status != 200:
            raise RuntimeError(f"{path} gave {reply.status}: {self.page[:500]}")

    def hang_up(self) -> None:
        """A server drops a connection that idles. The next request opens a new one."""
        self._connection.close()

    @abstractmethod
    def cycle(self) -> int:
        """Submit the HIT in view and load the next. Returns how many answers were sent."""


class OurWorker(Browser):
    #: The name of a question's input, before its key.
    input_name = "typed.label-"

    def __init__(self, url: str, panel_link: str, number: int, labels: Sequence[str]) -> None:
        super().__init__(url)
        self._labels, self._rng = labels, random.Random(number)
        self._accuracy = self._rng.uniform(0.6, 0.9)
        path = urlsplit(panel_link).path
        self.open(path)
        self.open(path, {"participant": f"simulated-{number}"})
        self.headers["Prefer"] = "return=representation"  # As the page's script does.

    def cycle(self) -> int:
        action = re.search(r'<form id="hit" method="post" action="([^"]+)"', self.page)
        if not action:
            raise RuntimeError(f"No HIT: {re.findall(r'data-reason=.[a-z_]+', self.page)}")
        form = {
            self.input_name + key: answer_to(int(question), self._labels, self._accuracy, self._rng)
            for key, question in _QUESTION.findall(self.page)
        }
        self.open(action[1], form)
        return len(form)


class TurkleWorker(Browser):
    def __init__(self, url: str, number: int) -> None:
        super().__init__(url)
        self.open("/login/")
        account = {"username": f"worker-{number}", "password": "password"}
        self.open("/login/", account | {"next": "/batch/1/accept_next_task/"})
        self._open_frame()

    def cycle(self) -> int:
        self.open(re.findall(r'action="([^"]+)"', self.page)[0], {"label": "yes"})
        self._open_frame()
        return 1

    def _open_frame(self) -> None:
        self.open(re.findall(r'<iframe src="([^"?]+)', self.page)[0])


@dataclass(frozen=True)
class Rush:
    seconds: float = 0
    answers: int = 0
    cycles: tuple[float, ...] = ()

    def __add__(self, other: "Rush") -> "Rush":
        return Rush(
            self.seconds + other.seconds, self.answers + other.answers, self.cycles + other.cycles
        )

    @property
    def answers_a_second(self) -> float:
        return self.answers / self.seconds

    def milliseconds(self, percentile: int = 50) -> float:
        return 1000 * statistics.quantiles(self.cycles, n=100)[percentile - 1]


def rush(workers: Sequence[Browser], seconds: float) -> Rush:
    """All work at once for so long, and finish the cycle that they are in."""
    start = time.perf_counter()

    def work(worker: Browser) -> Rush:
        worker.hang_up()
        answers, cycles = 0, []
        while (began := time.perf_counter()) < start + seconds:
            answers += worker.cycle()
            cycles.append(time.perf_counter() - began)
        return Rush(0, answers, tuple(cycles))

    with ThreadPoolExecutor(len(workers)) as pool:
        total = sum(pool.map(work, workers), Rush())
    return total + Rush(time.perf_counter() - start)


def in_turns(crowds: Mapping[Server, Sequence[Browser]], seconds: float) -> list[Rush]:
    """Each server's crowd for `seconds` in all. Taking turns spreads the machine's noise evenly.

    A server is frozen out of turn, so that its refits slow no other.
    """
    totals = dict.fromkeys(crowds, Rush())
    for server in crowds:
        server.send(signal.SIGSTOP)
    for _ in range(TURNS):
        for server, crowd in crowds.items():
            server.send(signal.SIGCONT)
            totals[server] += rush(crowd, seconds / TURNS)
            server.send(signal.SIGSTOP)
    for server in crowds:
        server.send(signal.SIGCONT)
    return list(totals.values())
