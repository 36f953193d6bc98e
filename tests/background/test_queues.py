"""The jobs here are this module's functions. A large one imports the module in its own process."""

import os
import signal
import threading
from queue import SimpleQueue

from benchmarks.servers import wait_for
from crowdplatform.background.jobs import Run
from crowdplatform.background.queues import JobQueues

begun = SimpleQueue()
gate = threading.Semaphore(0)


def waits(job_id):
    begun.put(job_id)
    gate.acquire()


def ends(job_id):
    begun.put(job_id)


def fails(job_id):
    raise RuntimeError("No luck.")


def signals_unless_killed(process):
    os.kill(process or os.getpid(), signal.SIGUSR1 if process else signal.SIGKILL)


def job(function, job_id, is_large=False):
    return Run(function.__name__, job_id, is_large)


def perform(run):
    globals()[run.job](run.subject)


def next_begun():
    return begun.get(timeout=60)


def test_calls_during_a_run_coalesce_into_one_more_run():
    queues = JobQueues(perform)
    queues.start(job(waits, 1))
    assert next_begun() == 1
    for _ in range(5):
        queues.start(job(waits, 1))
    # The queue's other thread is free, and would take a second run of 1 before this.
    queues.start(job(waits, 2))
    assert next_begun() == 2
    gate.release(2)
    assert next_begun() == 1
    gate.release()
    queues.start(job(waits, 3))
    assert next_begun() == 3
    gate.release()


def test_a_full_lane_holds_up_no_other_kind_of_job():
    queues = JobQueues(perform)
    for job_id in (1, 2, 3):
        queues.start(job(waits, job_id))
    assert {next_begun(), next_begun()} == {1, 2}
    queues.start(job(ends, 4))
    assert next_begun() == 4
    gate.release(3)
    assert next_begun() == 3


def test_a_failed_job_is_logged_and_may_run_again(caplog):
    queues = JobQueues(perform)
    for times in (1, 2):
        queues.start(job(fails, 7))
        wait_for(lambda n=times: caplog.messages.count("fails(7) failed.") == n, "the log")
    assert "No luck." in caplog.text


def test_a_killed_child_is_logged_and_replaced(caplog):
    queues, heard = JobQueues(perform), threading.Event()
    queues.start(job(signals_unless_killed, 0, is_large=True))
    wait_for(lambda: "was killed, perhaps for lack of memory" in caplog.text, "the log")
    before = signal.signal(signal.SIGUSR1, lambda *_: heard.set())
    try:
        queues.start(job(signals_unless_killed, os.getpid(), is_large=True))
        wait_for(heard.is_set, "the next job")
    finally:
        signal.signal(signal.SIGUSR1, before)
