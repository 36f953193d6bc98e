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
def demo(tmp_path_factory):
    """What one `serve --demo` printed and made. Tests restore copies of it."""
    backup = tmp_path_factory.mktemp("demo") / "demo.zip"
    with Site() as site:
        web = site.serve("--demo")
        site.run("backup", backup)
        return Demo(web.log, passwords(web), backup)
