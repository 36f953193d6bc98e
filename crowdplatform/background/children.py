"""Setting up a child process. This is imported before Django is ready, so it uses no models."""

import multiprocessing
import os
import signal
import threading
import time

import django


def end_with_parent() -> None:
    """End this child process when its parent ends, which `kill -9` gives no chance to do."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if parent := multiprocessing.parent_process():
        threading.Thread(target=watch, args=[parent.pid], daemon=True).start()


def prepare_for_jobs() -> None:
    """Make a newly spawned process ready to run jobs, at a low priority."""
    os.nice(10)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    end_with_parent()
    django.setup()
