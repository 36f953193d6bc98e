"""Parts of a site die while simulated workers label. Nothing may be lost, and work must resume.

    python -m benchmarks.faults [--questions N] [--workers N] [--step N] [--repeats N] [--only S]

The tests run each fault once, on a small project.
"""

import argparse
import io
import os
import re
import signal
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import requests
from PIL import Image
from redis import Redis as RedisClient

from benchmarks.clients import Api, new_session
from benchmarks.pipeline import Pipeline, Receiver
from benchmarks.servers import Postgres, Redis, Site, children_of, wait_for
from benchmarks.shift import Shift


class Drill(ExitStack):
    """A site under load: embedded, or scaled out on PostgreSQL, Redis and Celery."""

    def __init__(self, scaled_out: bool, questions: int, workers: int, step: int) -> None:
        """`step` is how many answers the budget is raised by at a time."""
        super().__init__()
        self.step = step
        with ExitStack() as parts:
            self.receiver = parts.enter_context(Receiver())
            self.temporary = Path(parts.enter_context(tempfile.TemporaryDirectory()))
            variables = {
                "CROWDPLATFORM_WEBHOOK_HOSTS": self.receiver.address,
                "TMPDIR": self.temporary,
            }
            if scaled_out:
                self.postgres = parts.enter_context(Postgres())
                self.redis = parts.enter_context(Redis())
                variables |= {"DATABASE_URL": self.postgres.url, "REDIS_URL": self.redis.url}
            self.site = parts.enter_context(Site(**variables))
            self.web = self.site.serve()
            if scaled_out:
                self.celery = self.site.celery_worker()
                self.beat = self.site.celery_beat()
            self.requester = Api(self.web.url, self.site.token())
            self.shift = parts.enter_context(Shift(self.requester, questions, workers))
            self.pipeline = parts.enter_context(Pipeline(self.requester, self.receiver))
            self.pipeline.add(step // 4)
            self.shift.wait_until_left()
            self.pipeline.check_books()
            self.push(parts.pop_all())

    def survive(self, fault: Callable[["Drill"], None]) -> None:
        """The fault strikes as the money runs out, when a doubled answer would break the budget."""
        self.pipeline.add(self.step // 4)
        self.shift.fund(self.step)
        self.shift.wait_until_left(self.step * 3 // 4)
        fault(self)
        self.shift.wait_until_left()
        self.label_and_refit()
        self.shift.check_books()
        self.pipeline.check_books()
        self.site.run("verify", "--media")
        assert not (left := list(self.temporary.iterdir())), f"Left behind: {left}"
        self.wait_for_health()

    def wait_for_health(self, **faults: str) -> None:
        def is_so() -> bool:
            reply = new_session().get(f"{self.web.url}/health/")
            return reply.ok and {k: v for k, v in reply.json().items() if v != "ok"} == faults

        wait_for(is_so, f"health to show {faults or 'no fault'}")

    def label_and_refit(self) -> None:
        """Wait for more answers, and for a snapshot that covers them all."""
        self.shift.fund(self.step)
        self.shift.wait_until_left()
        wait_for(self.current_snapshot, "a refit", 300)

    def current_snapshot(self) -> list[Any]:
        query = "SELECT id FROM results_snapshot WHERE published AND last_answer = %s"
        return self.site.sql(
            f"{query} AND project_id = %s", self.shift.affordable, self.shift.project
        )

    def keep_busy(self) -> None:
        if self.shift.affordable - len(self.shift.acknowledged) < self.step // 2:
            self.shift.fund(self.step)

    def until_spent(self, act: Callable[[], object], every: float) -> None:
        def is_spent() -> bool:
            act()
            return len(self.shift.acknowledged) >= self.shift.affordable

        wait_for(is_spent, "the budget to be spent", 300, every)

    @contextmanager
    def no_request_fails(self) -> Iterator[None]:
        before = len(self.shift.failures), len(self.pipeline.failures)
        yield
        assert self.shift.failures[before[0] :] + self.pipeline.failures[before[1] :] == []

    def totals(self) -> list[int]:
        """Answers acknowledged, results settled, and requests sent again."""
        crowds = self.shift, self.pipeline
        return [
            sum(len(crowd.acknowledged) for crowd in crowds),
            len(self.pipeline.feed),
            sum(len(crowd.failures) for crowd in crowds),
        ]


def kill_web_process(drill: Drill) -> None:
    before = len(drill.shift.failures)
    drill.web.process.kill()
    drill.web.process.wait()
    drill.web.start()
    assert len(drill.shift.failures) > before


def kill_celery_child_mid_task(drill: Drill) -> None:
    _freeze_celery_mid_refit(drill)
    _signal(drill.celery.children(), signal.SIGKILL)
    drill.celery.send(signal.SIGCONT)


def kill_celery_worker_mid_task(drill: Drill) -> None:
    _freeze_celery_mid_refit(drill)
    drill.celery.stop()
    with drill.no_request_fails():
        drill.shift.fund(drill.step)
        drill.shift.wait_until_left()
    drill.celery.start()


def _freeze_celery_mid_refit(drill: Drill) -> None:
    def is_refitting() -> bool:
        latest = re.findall(r"tasks\.refit\[\S+\] (\w+)", drill.celery.log[-20_000:])[-1:]
        unfinished = "SELECT 1 FROM background_lease WHERE job = 'refit' AND attempts > 0"
        return latest == ["received"] and bool(drill.site.sql(unfinished))

    def catch() -> bool:
        drill.celery.send(signal.SIGSTOP)
        if is_refitting():
            return True
        drill.celery.send(signal.SIGCONT)
        drill.keep_busy()
        return False

    wait_for(catch, "a refit to be running")


def stop_redis(drill: Drill) -> None:
    with _without_redis(drill):
        drill.redis.stop()
        drill.wait_for_health(redis="unreachable")
        drill.label_and_refit()
        drill.redis.start()


def freeze_redis(drill: Drill) -> None:
    with _without_redis(drill):
        drill.redis.send(signal.SIGSTOP)
        drill.wait_for_health(redis="unreachable")
        drill.label_and_refit()
        drill.redis.send(signal.SIGCONT)


def flush_redis(drill: Drill) -> None:
    with _without_redis(drill), RedisClient.from_url(drill.redis.url) as redis:
        drill.until_spent(redis.flushall, every=0.01)
        redis.flushall()


@contextmanager
def _without_redis(drill: Drill) -> Iterator[None]:
    """No worker notices, and afterwards tasks go through Celery again."""
    with drill.no_request_fails():
        yield
    seen = len(drill.celery.log)

    def celery_refits() -> bool:
        drill.keep_busy()
        time.sleep(1)
        return bool(re.search(r"tasks\.refit\S+ succeeded", drill.celery.log[seen:]))

    wait_for(celery_refits, "Celery to take up its work again")
    assert drill.beat.process.poll() is None


def restart_postgresql(drill: Drill) -> None:
    before = len(drill.shift.failures)
    drill.postgres.stop()
    health = new_session().get(f"{drill.web.url}/health/")
    assert (health.status_code, health.json()["database"]) == (503, "unreachable")
    wait_for(lambda: len(drill.shift.failures) > before, "a worker to notice")
    drill.postgres.start()


def corrupt_snapshot(drill: Drill) -> None:
    def corrupt() -> None:
        junk = b"PK\x03\x04" + bytes(range(256))
        drill.site.sql("UPDATE results_snapshot SET model = %s", junk)
        drill.site.sql("UPDATE results_snapshotpage SET beliefs = %s, results = %s", junk, junk)

    with drill.no_request_fails():
        drill.until_spent(corrupt, every=0.05)
    # And at rest, when no new answer would replace it anyway.
    damaged = wait_for(drill.current_snapshot, "a refit", 300)
    corrupt()
    results = drill.requester.rows(f"{drill.shift.route}results.csv")
    assert all(row["label"] for row in results)
    assert sum(int(row["answers"]) for row in results) == drill.shift.affordable
    wait_for(lambda: drill.current_snapshot() not in ([], damaged), "a sound snapshot", 300)


def kill_encoding_process(drill: Drill) -> None:
    # After a restart, that process exists only once something has been encoded.
    drill.pipeline.wait_for_vectors()
    processes = children_of(drill.web.children()[0])
    wait_for(lambda: _freeze_between_writes(drill, processes), "a moment between writes")
    with drill.no_request_fails():
        drill.pipeline.add(drill.step // 4)
        begun = "SELECT 1 FROM background_lease WHERE job = 'encode' AND attempts > 0"
        wait_for(lambda: drill.site.sql(begun), "an encoding to begin")
        _signal(processes, signal.SIGKILL)
        drill.pipeline.check_books()
    assert "The process of encode(" in drill.web.log


def _freeze_between_writes(drill: Drill, processes: list[int]) -> bool:
    """A process that is frozen during a write blocks all other writers, so let that one go on."""
    _signal(processes, signal.SIGSTOP)
    try:
        drill.requester.send("PATCH", drill.shift.route, json={"name": "Colours"}, timeout=5)
    except requests.Timeout:
        _signal(processes, signal.SIGCONT)
        return False
    return True


def _signal(processes: list[int], number: signal.Signals) -> None:
    for process in processes:
        os.kill(process, number)


def corrupt_vectors(drill: Drill) -> None:
    with drill.no_request_fails():
        drill.site.sql("UPDATE learning_vectorpage SET vectors = %s", bytes(range(256)))
        drill.pipeline.add(drill.step // 4)
        drill.pipeline.check_books()


def refuse_webhooks(drill: Drill) -> None:
    with drill.no_request_fails():
        drill.receiver.refusals = 2
        drill.pipeline.add(drill.step // 4)
        drill.pipeline.check_books()
    assert drill.receiver.refusals == 0


def make_media_unwritable(drill: Drill) -> None:
    picture = io.BytesIO()
    Image.new("RGB", (8, 8)).save(picture, "PNG")
    label = drill.requester.get(f"{drill.shift.route}labels/")["results"][0]["id"]

    def upload() -> int:
        route, files = f"{drill.shift.route}labels/{label}/examples/", {"file": picture.getvalue()}
        try:
            return drill.requester.send("POST", route, files=files).status_code
        except requests.HTTPError as error:
            return error.response.status_code

    media = drill.site.data / "media"
    folders = [media, *(path for path in media.rglob("*") if path.is_dir())]
    for folder in folders:
        folder.chmod(0o500)
    with drill.no_request_fails():
        assert upload() == 503
        drill.label_and_refit()
    for folder in folders:
        folder.chmod(0o700)
    assert upload() == 201


EITHER = [corrupt_snapshot, corrupt_vectors, refuse_webhooks, make_media_unwritable]
EMBEDDED = [kill_web_process, kill_encoding_process, *EITHER]
SCALED_OUT = [
    kill_web_process,
    kill_celery_child_mid_task,
    kill_celery_worker_mid_task,
    stop_redis,
    freeze_redis,
    flush_redis,
    restart_postgresql,
]
SET_UPS = {"embedded": EMBEDDED, "scaled-out": [*SCALED_OUT, *EITHER]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--questions", type=int, default=5000)
    parser.add_argument("--workers", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--step", type=int, default=200, help="answers funded at a time")
    parser.add_argument("--only", choices=SET_UPS)
    options = parser.parse_args()
    print("| Set-up | Fault | Times survived | Answers | Results settled | Requests sent again |")
    print("|---|---|---|---|---|---|")
    for name in [options.only] if options.only else SET_UPS:
        with Drill(name != "embedded", options.questions, options.workers, options.step) as drill:
            for fault in SET_UPS[name]:
                before = drill.totals()
                for _ in range(options.repeats):
                    drill.survive(fault)
                added = [
                    f"{now - then:,}" for then, now in zip(before, drill.totals(), strict=True)
                ]
                cells = [name, fault.__name__.replace("_", " "), str(options.repeats), *added]
                print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
