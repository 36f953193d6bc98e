import logging
import os
import socket
import sys
import threading
from argparse import ArgumentParser
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management.base import BaseCommand, CommandError
from django.core.servers.basehttp import get_internal_wsgi_application
from django.db import connection, transaction

from crowdplatform.background.scheduler import Scheduler
from crowdplatform.ops import demo
from crowdplatform.ops.configuration import checks
from crowdplatform.ops.configuration.public_url import LOOPBACK_HOSTS
from crowdplatform.ops.database import first_start, scratch, upgrading
from crowdplatform.ops.monitoring import lock_waits
from crowdplatform.ops.server import web
from crowdplatform.ops.server.supervisor import Supervisor
from crowdplatform.ops.server.turns import InTurns

logger = logging.getLogger(__name__)


class Command(BaseCommand):
    help = "Back up and migrate the database if need be, then serve the site and run its jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument(
            "--port", type=int, default=settings.PORT, help="default: PORT, or 8000"
        )
        parser.add_argument(
            "--demo", action="store_true", help="add the demo projects, if the site is new"
        )

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        listener = _listen(host, port)
        self.check(tags=[checks.TAG], include_deployment_checks=True)
        with first_start.alone():
            upgrading.migrate()
            sign_ins = self._populate(with_demo=options["demo"])
        scratch.sweep(settings.DATA)
        _prepare_to_fork()

        address = self._address(host, listener.getsockname()[1])
        application: WSGIApplication = get_internal_wsgi_application()
        # With PostgreSQL a thread mostly waits for the network, and the others can use that time.
        if connection.vendor == "sqlite":
            application = InTurns(application)
        web_process = partial(web.serve, application, listener)
        supervisor = Supervisor(
            {"scheduler": partial(_schedule, listener)}
            | {f"web process {n + 1}": web_process for n in range(settings.WEB_PROCESSES)}
        )
        supervisor.start()
        try:
            self._announce(address, sign_ins)
            supervisor.watch()
        finally:
            listener.close()
            supervisor.stop()

    @transaction.atomic
    def _populate(self, with_demo: bool) -> list[first_start.SignIn]:
        """Make the first accounts and the demo, and return their sign-ins.

        One transaction holds it all, so that an interrupted start leaves no password that nobody
        saw.
        """
        sign_ins = first_start.ensure_operator()
        if with_demo and demo.is_welcome():
            self.stdout.write("Drawing the demo's pictures and letting its simulated crowd work…")
            self.stdout.flush()
            sign_ins += demo.create()
        return sign_ins

    def _address(self, host: str, port: int) -> str:
        if settings.PUBLIC_URL:
            logger.info("Listening on %s, port %d.", host, port)
            return f"{settings.PUBLIC_URL}/"
        name = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host)
        if name:
            logger.warning(
                "Other machines will be refused until CROWDPLATFORM_URL gives the address that "
                "they use, such as http://%s:%d.",
                socket.gethostname(),
                port,
            )
        else:
            name = f"[{host}]" if ":" in host else host
            settings.ALLOWED_HOSTS = [*LOOPBACK_HOSTS, name]
        return f"http://{name}:{port}/"

    def _announce(self, address: str, sign_ins: list[first_start.SignIn]) -> None:
        lines = ["", self.style.SUCCESS(f"Crowdplatform is running at {address}"), ""]
        if not settings.PASSWORDS:
            lines += ["Passwords are off. Sign in by single sign-on."]
        elif sign_ins:
            lines += ["Sign in as one of these. The passwords are shown only now.", ""]
            lines += [f"  {s.username:<10} {s.password}   {s.role}" for s in sign_ins]
        else:
            lines += [f"Lost a password? Set a new one with: {_program()} changepassword admin"]
        self.stdout.write("\n".join([*lines, "", "Ctrl-C stops it."]))
        self.stdout.flush()


def _prepare_to_fork() -> None:
    """Close this process's connections.

    Processes that shared a connection would read each other's replies.
    """
    lock_waits.forget()
    connection.close()
    if bucket := getattr(default_storage, "bucket", None):
        bucket.meta.client.close()


def _schedule(listener: socket.socket, stopping: threading.Event) -> None:
    listener.close()
    Scheduler().run(stopping)


def _program() -> str:
    """Return this program's name as the operator would type it."""
    name = sys.argv[0]
    return f"{os.path.relpath(sys.executable)} {name}" if name.endswith(".py") else name


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        raise CommandError(
            f"Cannot listen on {host}, port {port}: {error}. "
            "Choose another with --host or --port, or set PORT."
        ) from error
