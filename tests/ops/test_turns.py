"""A web process's requests take turns, and a slow one holds up nobody for long."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from crowdplatform.ops.server.turns import InTurns

LONG = 60


class Application:
    def __init__(self):
        self.begun, self.may_reply, self.ended = threading.Event(), threading.Event(), []

    def __call__(self, name, start_response):
        if name == "slow":
            self.begun.set()
            self.may_reply.wait(LONG)
        self.ended.append(name)
        return [name]


def test_a_request_waits_for_the_one_before_it():
    turns = InTurns(application := Application(), patience=LONG)
    with ThreadPoolExecutor(2) as threads:
        threads.submit(turns, "slow", None)
        assert application.begun.wait(LONG)
        second = threads.submit(turns, "quick", None)
        with pytest.raises(TimeoutError):
            second.result(0.1)
        application.may_reply.set()
    assert application.ended == ["slow", "quick"]


def test_a_slow_request_is_overtaken():
    turns = InTurns(application := Application())
    with ThreadPoolExecutor(1) as threads:
        threads.submit(turns, "slow", None)
        assert application.begun.wait(LONG)
        assert [turns(name, None) for name in ("one", "two")] == [["one"], ["two"]]
        application.may_reply.set()
    assert application.ended == ["one", "two", "slow"]
