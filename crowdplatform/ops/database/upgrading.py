"""Migrating the database when `serve` starts, never without a way back."""

import logging
import os
import subprocess
from pathlib import Path

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor

from crowdplatform import sql
from crowdplatform.ops.database import backups, scratch

logger = logging.getLogger(__name__)


def migrate() -> None:
    """Bring the database up to this version. One that holds a site is backed up first."""
    executor = MigrationExecutor(connection)
    if backups.has_site() and executor.migration_plan(executor.loader.graph.leaf_nodes()):
        # The name has the number of migrations applied. So if this upgrade stops halfway, the
        # backup that the next start makes does not replace this one.
        _back_up(f"before-upgrade-{len(executor.loader.applied_migrations)}")
    call_command("migrate", interactive=False, verbosity=0, skip_checks=True)


def _back_up(name: str) -> None:
    is_sqlite = connection.vendor == "sqlite"
    path = settings.DATA / "backups" / f"{name}.{'zip' if is_sqlite else 'dump'}"
    logger.info("This version changes the database, which is first backed up to %s.", path)
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if is_sqlite:
            backups.write(path, with_media=False)
        else:
            _dump_postgresql(path)
    except (OSError, Error) as error:
        program = "`crowdplatform backup FILE`" if is_sqlite else "pg_dump"
        raise CommandError(
            f"This version has to change the database, but could not back it up first: {error}\n"
            f"Nothing was changed. Back it up with {program}, run `crowdplatform migrate`, and "
            "start again."
        ) from error
    logger.info(
        "To go back, stop the site and restore that file with %s. Delete it once all is well.",
        "the earlier version's `restore`" if is_sqlite else "pg_restore",
    )


def _dump_postgresql(path: Path) -> None:
    if sql.is_pooled(connection):
        # It would leave its session's settings behind for the pooler's other clients.
        raise OSError("pg_dump needs a direct connection, and DATABASE_URL leads to a pooler.")
    # pg_dump is told where the database is, and its password, in the same way as psql.
    psql, variables = connection.client.settings_to_cmd_args_env(connection.settings_dict, [])
    with scratch.folder(path.parent) as folder:
        draft = folder / path.name
        command = ["pg_dump", "--no-password", "--format=custom", f"--file={draft}", *psql[1:]]
        done = subprocess.run(
            command, env=os.environ | (variables or {}), capture_output=True, text=True
        )
        if done.returncode:
            raise OSError(done.stderr.strip())
        draft.replace(path)
