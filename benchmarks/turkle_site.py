"""A Turkle 3.1.0 site, which its package leaves to the operator. It runs in its own environment.

    python turkle_site.py load QUESTIONS.csv WORKERS     prints the seconds that the import took
    python turkle_site.py serve PORT PROCESSES

It gets what we give ourselves: as many processes of waitress, with four threads each, and SQLite
with WAL and immediate transactions, without which most of its concurrent requests would fail.
"""

import os
import socket
import sys
import time
from pathlib import Path

import django
from django.conf import settings
from django.db.backends.sqlite3.base import DatabaseWrapper

OVERLAP = 3
TEMPLATE = """<p>${text}</p>
<label><input type="radio" name="label" value="yes">yes</label>
<label><input type="radio" name="label" value="no">no</label>"""

CONTRIB = ["admin", "auth", "contenttypes", "humanize", "messages", "sessions", "staticfiles"]
settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    AUTHENTICATION_BACKENDS=[
        "django.contrib.auth.backends.ModelBackend",
        "guardian.backends.ObjectPermissionBackend",
    ],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": "turkle.sqlite3",
            "CONN_MAX_AGE": None,
            "OPTIONS": {"timeout": 60},
        }
    },
    INSTALLED_APPS=["turkle", *(f"django.contrib.{app}" for app in CONTRIB), "guardian"],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
        "django.contrib.messages.middleware.MessageMiddleware",
    ],
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    ROOT_URLCONF=__name__,
    SECRET_KEY="a throwaway site on loopback",
    STATIC_URL="/static/",
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "APP_DIRS": True,
            "OPTIONS": {
                "context_processors": [
                    "django.template.context_processors.request",
                    "django.contrib.auth.context_processors.auth",
                    "django.contrib.messages.context_processors.messages",
                    "turkle.utils.turkle_vars",
                ]
            },
        }
    ],
    TURKLE_AUTO_ACCEPT_DEFAULT=True,
    USE_TZ=True,
)
# Turkle pins Django 4.2, which has no setting for this.
DatabaseWrapper._start_transaction_under_autocommit = lambda self: self.cursor().execute(
    "BEGIN IMMEDIATE"
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.core.management import call_command  # noqa: E402
from django.core.wsgi import get_wsgi_application  # noqa: E402
from django.db import connection, transaction  # noqa: E402
from django.urls import include, path  # noqa: E402
from turkle.models import Batch, Project  # noqa: E402
from waitress import create_server  # noqa: E402

urlpatterns = [path("", include("turkle.urls")), path("", include("django.contrib.auth.urls"))]


def load(questions: str, workers: str) -> None:
    connection.cursor().execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0)
    for number in range(int(workers)):
        User.objects.create_user(f"worker-{number}", password="password")
    project = Project(name="Load", html_template=TEMPLATE, assignments_per_task=OVERLAP)
    project.process_template()
    project.save()
    start = time.perf_counter()
    # One transaction, as in its admin.
    with transaction.atomic(), Path(questions).open(encoding="utf-8", newline="") as file:
        batch = Batch.objects.create(project=project, name="Load", assignments_per_task=OVERLAP)
        batch.create_tasks_from_csv(file)
    print(time.perf_counter() - start)


def serve(port: str, processes: str) -> None:
    application, listener = get_wsgi_application(), socket.create_server(("127.0.0.1", int(port)))
    print("Turkle is up.", flush=True)
    for _ in range(int(processes) - 1):
        if not os.fork():
            break
    create_server(application, sockets=[listener], threads=4).run()


if __name__ == "__main__":
    {"load": load, "serve": serve}[sys.argv[1]](*sys.argv[2:])
