from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from crowdplatform import sql
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project


class Command(BaseCommand):
    help = "Check the invariants and counters against the facts. It only reads, and stops nobody."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--media", action="store_true", help="also look for every stored file")

    def handle(self, *, media: bool, **_: Any) -> None:
        try:
            with sql.one_moment():
                projects = Project.objects.order_by("pk")
                verdicts = [self._report(project, media) for project in projects]
        except Error as error:
            raise CommandError(
                f"The database cannot be read: {error}. Check CROWDPLATFORM_DATA and DATABASE_URL."
            ) from error
        if not all(verdicts):
            raise CommandError(f"Broken projects: {verdicts.count(False)} of {len(verdicts)}.")
        self.stdout.write(f"All is well. Projects checked: {len(verdicts)}.")

    def _report(self, project: Project, media: bool) -> bool:
        faults = verifying.faults(project, with_media=media)
        self.stdout.write(f"{project.pk} {project}: {'BROKEN' if faults else 'ok'}")
        for fault in faults:
            self.stdout.write(f"  {fault}")
        return not faults
