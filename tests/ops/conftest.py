import fcntl
import json
import socket
from dataclasses import dataclass
from pathlib import Path

import pytest

from benchmarks.servers import Site, passwords


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def dead_port():
    """Ours, so that nothing else can answer on it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@dataclass
class Demo:
    log: str
    passwords: dict[str, str]
    backup: Path


@pytest.fixture(scope="session")
def demo(tmp_path_factory, worker_id):
    """What one `serve --demo` printed and made. Tests restore copies of it."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    printed, backup = shared / "demo.json", shared / "demo.zip"
    with printed.open("a") as lock:  # The first process to need the demo makes it for all.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not backup.exists():
            with Site() as site:
                web = site.serve("--demo")
                printed.write_text(json.dumps([web.log, passwords(web)]))
                site.run("backup", backup)
    return Demo(*json.loads(printed.read_text()), backup)
