"""Whether another web server could take the place of ours: `python -m benchmarks.web_servers`.

It needs `pip install gunicorn granian`. Each server is used through its own command line, with one
process, of four threads unless its name says otherwise. It first serves the small Django site in
this file to clients that stall, and is stopped with requests in flight. Then it serves the real
site, for the CPU time of a HIT, as a ratio to ours.
"""

import argparse
import os
import signal
import socket
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import requests

from benchmarks.clients import Api, new_session
from benchmarks.servers import ROOT, Server, Site, children_of, peak_megabytes, wait_for

GUNICORN = "gunicorn --no-control-socket --bind 127.0.0.1:{port} --keep-alive 120"
GRANIAN = "granian --host 127.0.0.1 --port {port} --factory --workers-kill-timeout 25"
#: How each server is started, as the arguments of `python -m`.
SERVERS = {
    "ours": "benchmarks.web_servers --serve {port}",
    "Gunicorn, threads": GUNICORN + " --threads 4 {module}:wsgi()",
    "Gunicorn, 200 threads": GUNICORN + " --threads 200 {module}:wsgi()",
    "Gunicorn, ASGI": GUNICORN + " --worker-class asgi --asgi-lifespan off {module}:asgi()",
    "Granian, WSGI": GRANIAN + " --interface wsgi --blocking-threads 4 {module}:wsgi",
    "Granian, 200 threads": GRANIAN + " --interface wsgi --blocking-threads 200 {module}:wsgi",
    "Granian, ASGI": GRANIAN + " --interface asginl {module}:asgi",
}
STALLED_CLIENTS, DOWNLOAD_MEGABYTES, PATIENCE_SECONDS = 6, 100, 8
#: How many workers ask at once.
RUSH = 40
#: Ours hangs up on a client after two minutes of silence, and looks for such every half minute.
ABANDONED_SECONDS = 160
#: What a client sends before it stalls.
STALLS = {
    "headers": b"GET / HTTP/1.1\r\nHost: 127.0",
    "uploads": b"POST / HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 4\r\n\r\nab",
    "downloads": b"GET /download HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n",
}


def _small_site(request: Any) -> Any:
    from django.http import HttpResponse, StreamingHttpResponse

    if request.path == "/download":
        return StreamingHttpResponse(b"x" * 250_000 for _ in range(4 * DOWNLOAD_MEGABYTES))
    if request.path == "/slow":
        time.sleep(2)
    return HttpResponse(f"read {len(request.body)}")


def _set_up() -> None:
    """The real site is served if the environment names its settings, and else the small one."""
    from django.conf import settings
    from django.urls import re_path

    if "DJANGO_SETTINGS_MODULE" not in os.environ:
        globals()["urlpatterns"] = [re_path("", _small_site)]
        settings.configure(
            ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"], WEB_THREADS=4, MAX_REQUEST_BYTES=2**30
        )


def wsgi() -> Any:
    from django.core.wsgi import get_wsgi_application

    _set_up()
    return get_wsgi_application()


def asgi() -> Any:
    from django.core.asgi import get_asgi_application

    _set_up()
    return get_asgi_application()


def serve_as_we_do(port: int) -> None:
    import threading

    application, stopping = wsgi(), threading.Event()
    from crowdplatform.ops.server import web

    signal.signal(signal.SIGTERM, lambda *_: stopping.set())
    web.serve(application, socket.create_server(("127.0.0.1", port)), stopping)


@contextmanager
def running(name: str, variables: dict[str, str]) -> Iterator[Server]:
    server = Server(ready="")
    arguments = SERVERS[name].format(port=server.port, module="benchmarks.web_servers")
    server.command, server.url = (
        [sys.executable, "-m", *arguments.split()],
        f"http://127.0.0.1:{server.port}",
    )
    server.options = {"cwd": ROOT, "env": variables}
    with server:
        wait_for(lambda: answers(server), f"{name} to answer", 60)
        yield server


def answers(server: Server) -> bool:
    try:
        new_session().get(server.url, timeout=PATIENCE_SECONDS)
    except requests.RequestException:
        return False
    return True


def sent(server: Server, request: bytes) -> socket.socket:
    client = socket.create_connection(("127.0.0.1", server.port), PATIENCE_SECONDS)
    client.sendall(request)
    return client


def processes(server: Server) -> list[int]:
    return [server.process.pid, *children_of(server.process.pid)]


def with_stalled_clients(server: Server, stall: str) -> str:
    """Whether another client is answered, and how much memory the stalled ones have cost."""
    before = sum(map(peak_megabytes, processes(server)))
    with ExitStack() as clients:
        for _ in range(STALLED_CLIENTS):
            clients.enter_context(sent(server, STALLS[stall]))
        time.sleep(3)
        verdict = "answers" if answers(server) else "HANGS"
        return f"{verdict}, +{sum(map(peak_megabytes, processes(server))) - before} MB"


def when_stopped(server: Server) -> str:
    """Whether a slow request and a half-sent upload both get their replies after SIGTERM."""
    slow_request = b"GET /slow HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"
    with sent(server, slow_request) as slow, sent(server, STALLS["uploads"]) as upload:
        time.sleep(1)
        server.process.terminate()
        time.sleep(2)
        try:
            upload.sendall(b"cd")
            replies = {client.recv(12) for client in (slow, upload)}
        except OSError:
            replies = set()
    return "finishes" if replies == {b"HTTP/1.1 200"} else "DROPS"


def that_hang_up(variables: dict[str, str]) -> dict[str, list[str]]:
    """For each server, the stalled clients that it has hung up on after `ABANDONED_SECONDS`."""
    with ExitStack() as stack:
        servers = {name: stack.enter_context(running(name, variables)) for name in SERVERS}
        clients = {
            (name, stall): stack.enter_context(sent(server, STALLS[stall]))
            for name, server in servers.items()
            for stall in STALLS
        }
        time.sleep(ABANDONED_SECONDS)
        return {
            name: [each for each in STALLS if has_ended(clients[name, each])] for name in SERVERS
        }


def has_ended(client: socket.socket) -> bool:
    """Whether the connection ends before a whole download has come."""
    left = DOWNLOAD_MEGABYTES * 10**6
    try:
        while left > 0 and (received := client.recv(2**20)):
            left -= len(received)
    except TimeoutError:
        return False
    except ConnectionError:
        return True
    return left > 0


def cpu_seconds(server: Server) -> float:
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2] for pid in processes(server))
    return sum(int(ticks) for each in fields for ticks in each.split()[11:13]) / os.sysconf(
        "SC_CLK_TCK"
    )


def cpu_of_hits(server: Server, token: str, hits: int, workers: int) -> float:
    """The server's CPU seconds while simulated workers take and submit this many HITs in all."""
    requester = Api(server.url, token)
    questions = {str(number): {"text": "?"} for number in range(hits + workers)}
    settings = {"name": "Load", "labels": ["a", "b"], "budget": 10 * hits, "hit_size": 1}
    project = requester.start_project(questions, **settings, learn=False)
    team = [requester.enrol(project, f"simulated-{project}-{n}") for n in range(workers)]

    def work(worker: Api, times: int) -> None:
        for _ in range(times):
            worker.answer(worker.take_hit(project)["hit"], lambda _: "a")

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(work, team, [1] * workers))  # This warms the server up.
        start = cpu_seconds(server)
        list(pool.map(work, team, [hits // workers] * workers))
    return cpu_seconds(server) - start


def database_connections(server: Server) -> int:
    """How many connections to SQLite are open. Each has a descriptor of the write-ahead log."""
    descriptors = (fd for pid in processes(server) for fd in Path(f"/proc/{pid}/fd").iterdir())
    return sum(fd.resolve().name == "db.sqlite3-wal" for fd in descriptors)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hits", type=int, default=200)
    parser.add_argument("--serve", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve_as_we_do(options.serve)
        return
    with Site() as site:
        site.serve().stop()
        token, spent = site.token(), {}
        columns = [f"stalled {stall}" for stall in STALLS]
        columns += ["SIGTERM", "CPU", f"CPU with {RUSH} workers", "database connections"]
        print("server", *columns, sep=" | ")
        for name in SERVERS:
            with running(name, site.env) as server:
                found = [with_stalled_clients(server, stall) for stall in STALLS]
                found.append(when_stopped(server))
            real_site = site.env | {"DJANGO_SETTINGS_MODULE": "crowdplatform.settings"}
            with running(name, real_site) as server:
                for workers in (1, RUSH):
                    spent[name, workers] = cpu_of_hits(server, token, options.hits, workers)
                    found.append(f"{spent[name, workers] / spent['ours', workers]:.2f}")
                print(name, *found, database_connections(server), sep=" | ", flush=True)
        for name, stalls in that_hang_up(site.env).items():
            print(f"{name} hangs up on stalled: {', '.join(stalls) or 'nothing'}")


if __name__ == "__main__":
    main()
