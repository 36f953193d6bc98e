from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.db import Error

from crowdplatform.ops.database import backups


class Command(BaseCommand):
    help = "Make a new site from a backup. With DATABASE_URL set, this moves it to PostgreSQL."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a ZIP that `backup` wrote")

    def handle(self, *, file: Path, **_: Any) -> None:
        try:
            backups.restore(file)
        except (OSError, Error) as error:
            raise CommandError(f"{file} was not restored: {error}") from error
        self.stdout.write(f"Restored {file}. `verify` checks it, and `serve` starts it.")
