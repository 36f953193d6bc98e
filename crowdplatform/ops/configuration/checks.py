"""Start-up checks, run by `serve` and `check --deploy`. Each says how to mend the fault."""

import uuid
from typing import Any

from django.conf import settings
from django.core import checks
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.db.migrations.loader import MigrationLoader

from crowdplatform.accounts.sign_on import protocol
from crowdplatform.ops.monitoring import health

TAG = "startup"
Findings = list[checks.CheckMessage]


@checks.register(TAG, deploy=True)
def database_is_usable(**_: Any) -> Findings:
    try:
        migrations = MigrationLoader(connection)
    except DatabaseError as error:
        hint = (
            f"Let this user write to {connection.settings_dict['NAME']} and its folder. "
            "If the file is damaged, restore a backup into a new folder."
            if connection.vendor == "sqlite"
            else "Start PostgreSQL and create the database, or correct DATABASE_URL."
        )
        return [checks.Error(f"The database cannot be opened: {error}", hint, id="ops.E001")]
    if is_from_newer_version(migrations):
        hint = "Install that version, or restore a backup from before the upgrade."
        return [checks.Error("A newer version has changed the database.", hint, id="ops.E002")]
    return []


def is_from_newer_version(migrations: MigrationLoader) -> bool:
    return bool(set(migrations.applied_migrations) - set(migrations.disk_migrations))


@checks.register(TAG, deploy=True)
def media_is_writable(**_: Any) -> Findings:
    try:
        default_storage.delete(default_storage.save(f"probe-{uuid.uuid4()}", ContentFile(b"?")))
    except Exception as error:  # boto3's errors share no base class.
        hint = (
            f"Create the bucket {settings.S3_BUCKET}, or correct AWS_ENDPOINT_URL, "
            "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            if settings.S3_BUCKET
            else f"Let this user write to {settings.MEDIA_ROOT}."
        )
        return [checks.Warning(f"Uploads will fail: {error}", hint, id="ops.W001")]
    return []


@checks.register(TAG, deploy=True)
def redis_answers(**_: Any) -> Findings:
    if settings.REDIS_URL and (fault := health.redis_fault()):
        hint = "Start Redis, or correct REDIS_URL. Until then `serve` runs the tasks itself."
        return [checks.Warning(f"Redis does not answer: {fault}", hint, id="ops.W002")]
    return []


@checks.register(TAG, deploy=True)
def provider_answers(**_: Any) -> Findings:
    if settings.SIGN_ON and (fault := protocol.check(settings.SIGN_ON)):
        hint = f"Correct CROWDPLATFORM_OIDC_ISSUER, or make {settings.SIGN_ON.metadata_url} answer."
        return [checks.Warning(f"Single sign-on will fail: {fault}", hint, id="ops.W003")]
    return []
