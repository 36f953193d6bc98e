"""A backup is a ZIP of the data folder: the SQLite database, the media and the secret key."""

import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection, connections
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.migrations.executor import MigrationExecutor

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.ops.configuration import checks
from crowdplatform.ops.configuration.data_folder import KEY_FILE
from crowdplatform.ops.database import moving, scratch

DATABASE = "db.sqlite3"
MEDIA = "media/"


def write(path: Path, *, with_media: bool = True) -> None:
    """Back up a site on SQLite, even while it serves. The file appears only once it is whole."""
    media = Path(settings.MEDIA_ROOT) if with_media else None
    with scratch.folder(path.parent) as folder:
        draft, database = folder / "backup.zip", folder / DATABASE
        draft.touch(mode=0o600)
        with ZipFile(draft, "w", strict_timestamps=False) as archive:
            # The media is added both before and after the database, so that each file which that
            # names is caught, whether that is uploaded or deleted meanwhile.
            _add_media(archive, media)
            sql.copy_sqlite_to(database)
            _add_media(archive, media)
            archive.write(database, DATABASE, ZIP_DEFLATED, compresslevel=1)
            with suppress(FileNotFoundError):  # The key may be in the environment.
                archive.write(settings.DATA / KEY_FILE, KEY_FILE)
        with draft.open("rb") as file:
            os.fsync(file.fileno())
        draft.replace(path)


def _add_media(archive: ZipFile, folder: Path | None) -> None:
    added = set(archive.namelist())
    for file in folder.rglob("*") if folder else []:
        name = MEDIA + file.relative_to(settings.MEDIA_ROOT).as_posix()
        if name not in added and file.is_file():
            with suppress(FileNotFoundError):
                archive.write(file, name)


def restore(path: Path) -> None:
    """Restore into a new site, on either database and storage. A failed try can be repeated."""
    if has_site():
        raise CommandError(
            "There is a site here already, and nothing was changed. Restore with a new "
            "CROWDPLATFORM_DATA folder or, on PostgreSQL, into a new database."
        )
    try:
        with ZipFile(path) as archive, _opened_database(archive) as source:
            _restore_files(archive)
            # The database comes last, and all at once. Until then there is no site here.
            if connection.vendor == "sqlite":
                source.connection.backup(connection.connection)
            else:
                call_command("migrate", interactive=False, verbosity=0)
                moving.copy_to_postgresql(source)
    except (
        BadZipFile,
        zlib.error,
        EOFError,
        SuspiciousFileOperation,
        sqlite3.DatabaseError,
    ) as error:
        raise CommandError(f"{path} is damaged, or is not a backup: {error}") from error


@contextmanager
def _opened_database(archive: ZipFile) -> Iterator[DatabaseWrapper]:
    """Open the backup's database, and migrate it to this version."""
    if DATABASE not in archive.namelist():
        raise BadZipFile(f"it has no {DATABASE}.")
    with scratch.folder(settings.DATA) as folder:
        options: dict[str, Any] = {"NAME": archive.extract(DATABASE, folder), "OPTIONS": {}}
        options["DISABLE_SERVER_SIDE_CURSORS"] = False  # Or it would be read whole.
        with closing(DatabaseWrapper(connection.settings_dict | options, "backup")) as source:
            connections["backup"] = source
            migrations = MigrationExecutor(source)
            if checks.is_from_newer_version(migrations.loader):
                raise CommandError("A newer version made this backup. Install that one first.")
            migrations.migrate(migrations.loader.graph.leaf_nodes())
            yield source


def _restore_files(archive: ZipFile) -> None:
    for entry in archive.infolist():
        if entry.filename == KEY_FILE:
            key = settings.DATA / KEY_FILE
            key.touch(mode=0o600)
            key.write_bytes(archive.read(entry))
        elif entry.filename.startswith(MEDIA) and not entry.is_dir():
            name = entry.filename.removeprefix(MEDIA)
            # Or the storage would pick another name, where an earlier try left this one.
            default_storage.delete(name)
            with archive.open(entry) as file:
                default_storage.save(name, File(file))


def has_site() -> bool:
    return User._meta.db_table in connection.introspection.table_names() and User.objects.exists()
