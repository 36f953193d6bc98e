from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError
from django.db import Error, connection

from crowdplatform.ops.database import backups


class Command(BaseCommand):
    help = "Write the SQLite database, the media and the secret key to a ZIP. Safe while serving."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as backup.zip")

    def handle(self, *, file: Path, **_: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("`backup` is for SQLite. Back PostgreSQL up with pg_dump.")
        try:
            if not backups.has_site():
                raise CommandError(f"There is no site in {settings.DATA}. Set CROWDPLATFORM_DATA.")
            if file.exists():
                raise CommandError(f"{file} exists already. Give the name of a new file.")
            backups.write(file)
        except (OSError, Error) as error:
            raise CommandError(f"{file} was not written: {error}") from error
        self.stdout.write(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB).")
        if settings.S3_BUCKET:
            self.stdout.write(f"The media is not in it: copy the bucket {settings.S3_BUCKET} too.")
