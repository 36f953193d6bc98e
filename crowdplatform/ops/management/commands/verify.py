from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from django.core.files.storage import default_storage
from django.core.management.base import BaseCommand, CommandError
from django.db import Error, connection

from crowdplatform.ops import invariants, recounts
from crowdplatform.projects.models import Media, Project
from taxonomy.models import Example

FAULTS_SHOWN_A_CHECK = 20


class Command(BaseCommand):
    help = "Check the invariants and counters against the facts. It only reads, and stops nobody."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--media", action="store_true", help="also look for every stored file")

    def handle(self, *, media: bool, **_: Any) -> None:
        checks = [*invariants.CHECKS, *recounts.CHECKS, *([_files_exist] if media else [])]
        broken = 0
        try:
            with _one_moment():
                projects = list(Project.objects.order_by("pk"))
                for project in projects:
                    faults = [
                        f"  {fault}"
                        for check in checks
                        for fault in islice(check(project), FAULTS_SHOWN_A_CHECK)
                    ]
                    verdict = "BROKEN" if faults else "ok"
                    self.stdout.write("\n".join([f"{project.pk} {project}: {verdict}", *faults]))
                    broken += bool(faults)
        except Error as error:
            raise CommandError(
                f"The database cannot be read: {error}. Check CROWDPLATFORM_DATA and DATABASE_URL."
            ) from error
        if broken:
            raise CommandError(f"Broken projects: {broken} of {len(projects)}.")
        self.stdout.write(f"All is well. Projects checked: {len(projects)}.")


@contextmanager
def _one_moment() -> Iterator[None]:
    """A reader's transaction. `atomic()` would take SQLite's write lock and stall every worker."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _files_exist(project: Project) -> Iterator[str]:
    media = Media.objects.filter(project=project).values_list("file", "thumbnail")
    examples = Example.objects.filter(label__taxonomy=project.taxonomy_id).values_list("file")
    for row in (*media, *examples):
        for name in row:
            if name and not default_storage.exists(name):
                yield f"The stored file {name} is missing."
