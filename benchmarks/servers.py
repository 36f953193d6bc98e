"""Real servers on free loopback ports, for benchmarks and tests. Each ends only its own processes.

with Postgres() as postgres, Site(DATABASE_URL=postgres.url) as site:
    web = site.serve()
    requester = Api(web.url, site.token())
"""

import os
import re
import shutil
import signal
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import psycopg

ROOT = Path(__file__).resolve().parent.parent
#: The caller's own, which must not lead a throwaway site to real data.
SITE_VARIABLES = re.compile(r"CROWDPLATFORM_|AWS_|DJANGO_|(DATABASE|REDIS|EMAIL)_URL$|PORT$")
#: Root may write anywhere. A command run through this is bound by permissions, as others are.
UNPRIVILEGED = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
T = TypeVar("T")


def free_port() -> int:
    """Return a port that the system gives to nobody else for a minute, while its server starts."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        # The end that closes first stays in TIME_WAIT, and servers may bind in spite of that.
        with socket.create_connection(probe.getsockname()):
            probe.accept()[0].close()
        return probe.getsockname()[1]


def peak_megabytes(process: int) -> int:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 // 10**6


def children_of(process: int) -> list[int]:
    """Oldest first. Those of `serve` are its scheduler and then its web processes."""
    threads = Path(f"/proc/{process}/task").glob("*/children")
    return [int(child) for thread in threads for child in thread.read_text().split()]


def cpu_seconds(process: int) -> float:
    """Return the CPU time of a process and all its descendants, alive or ended."""
    ticks = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:15]
    own = sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return own + sum(map(cpu_seconds, children_of(process)))


def web_megabytes(web: "Server") -> int:
    """The peak of the largest web process."""
    return max(map(peak_megabytes, web.children()[1:]))


def job_megabytes(web: "Server") -> int:
    """The peak of the largest process that has run a large job."""
    return max(map(peak_megabytes, children_of(web.children()[0])))


def wait_for(
    condition: Callable[[], T | None], what: str, seconds: float = 120, every: float = 0.1
) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what}.")
        time.sleep(every)
    return value


class Server:
    """A process and its children, with a scratch folder. It is up once its log says `ready`."""

    url: str

    def __init__(self, ready: str) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="crowdplatform-server-"))
        self.port = free_port()
        self.command: Sequence[Any] = ()
        self.options: dict[str, Any] = {"cwd": self.folder}
        self._ready = ready
        self._log = self.folder / "log"
        self._log.touch()

    @property
    def log(self) -> str:
        return self._log.read_text()

    def launch(self) -> None:
        self._old_log_length = len(self.log)
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(
                list(map(str, self.command)),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **self.options,
            )

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command} ended:\n{self.log}")
            return self._ready in self.log[self._old_log_length :]

        wait_for(is_ready, f"{self.command} to start")

    def start(self) -> None:
        self.launch()
        self.wait_until_ready()

    def children(self) -> list[int]:
        return children_of(self.process.pid)

    def send(self, number: signal.Signals) -> None:
        """Signal the whole process group."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def stop(self, number: signal.Signals = signal.SIGKILL) -> None:
        if self.process.returncode is None:
            self.send(number)
            self.process.wait(60)

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)

    def __enter__(self) -> Self:
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class Redis(Server):
    def __init__(self) -> None:
        super().__init__(ready="Ready to accept connections")
        self.command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self.url = f"redis://127.0.0.1:{self.port}/0"


class Postgres(Server):
    def __init__(self, is_durable: bool = True) -> None:
        super().__init__(ready="ready to accept connections")
        # Debian keeps the server's programs off PATH.
        initdb = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self.options["user"] = "nobody"
        create = [initdb, "-D", "data", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(create, check=True, capture_output=True, **self.options)
        postgres = Path(initdb).with_name("postgres")
        self.command = [postgres, "-D", "data", "-h", "127.0.0.1", "-p", self.port, "-k", ""]
        if not is_durable:
            self.command = [*self.command, "-c", "fsync=off"]
        self.url = f"postgres://postgres@127.0.0.1:{self.port}/postgres"

    def stop(self, number: signal.Signals = signal.SIGQUIT) -> None:
        """As in a crash: the next start recovers from the log. SIGKILL would orphan backends."""
        super().stop(number)


class Site(ExitStack):
    """One installation: a new data folder, its environment, and the processes that it starts."""

    def __init__(self, program: Sequence[Any] = (), **variables: Any) -> None:
        """`program` is the `crowdplatform` command. By default it is this checkout's."""
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="crowdplatform-")))
        self.program = program or [*UNPRIVILEGED, sys.executable, ROOT / "manage.py"]
        self.env = {
            **{name: value for name, value in os.environ.items() if not SITE_VARIABLES.match(name)},
            "CROWDPLATFORM_DATA": str(self.folder / "data"),
            "AWS_EC2_METADATA_DISABLED": "true",
            **{name: str(value) for name, value in variables.items()},
        }
        self.data = Path(self.env["CROWDPLATFORM_DATA"])

    def run(self, *arguments: Any, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = list(map(str, [*self.program, *arguments]))
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        if check and done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout}{done.stderr}")
        return done

    def sql(self, statement: str, *values: Any) -> list[Any]:
        """Go behind the site's back. Write each value as `%s`."""
        if url := self.env.get("DATABASE_URL"):
            database: Any = psycopg.connect(url, autocommit=True)
        else:
            database = sqlite3.connect(self.data / "db.sqlite3", timeout=60, isolation_level=None)
            statement = statement.replace("%s", "?")
        with closing(database):
            cursor = database.execute(statement, values)
            return cursor.fetchall() if cursor.description else []

    def token(self, username: str = "admin") -> str:
        return self.run("token", username).stdout.strip()

    def serve(self, *arguments: Any) -> Server:
        web = Server(ready="Ctrl-C stops it.")
        web.command = [*self.program, "serve", "--port", web.port, *arguments]
        web.options["env"] = self.env
        web.url = f"http://127.0.0.1:{web.port}"
        return self.enter_context(web)

    def celery_worker(self, concurrency: int = 2) -> Server:
        return self._celery("ready.", "worker", "--concurrency", concurrency)

    def celery_beat(self) -> Server:
        return self._celery("beat: Starting", "beat")

    def _celery(self, ready: str, *arguments: Any) -> Server:
        server = Server(ready)
        celery = [sys.executable, "-m", "celery", "-A", "crowdplatform"]
        server.command = [*celery, *arguments, "--loglevel", "INFO"]
        server.options = {"env": self.env, "cwd": ROOT}
        return self.enter_context(server)


def passwords(web: Server) -> dict[str, str]:
    """The sign-ins that a first start printed."""
    return dict(re.findall(r"^  (\S+) +(\w{5}-\w{5}-\w{5}) ", web.log, re.MULTILINE))
