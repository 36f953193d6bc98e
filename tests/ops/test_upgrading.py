"""`serve` migrates only where it has a way back. `tests/releases/` goes back that way."""

import pytest
from django.core.management import CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crowdplatform.ops.database import upgrading

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def data(settings, tmp_path, requester):
    settings.DATA = tmp_path
    return tmp_path


@pytest.fixture
def behind():
    """Make it seem that the latest migration of the accounts has yet to run."""
    applied = MigrationRecorder(connection).migration_qs.filter(app="accounts")
    latest = applied.latest("name")
    applied.filter(pk=latest.pk).delete()
    yield lambda: not applied.filter(name=latest.name).exists()
    latest.save()


def test_a_start_that_changes_nothing_makes_no_backup(data):
    upgrading.migrate()
    assert list(data.iterdir()) == []


def test_nothing_is_migrated_where_no_backup_can_be_made(data, behind, monkeypatch):
    if connection.vendor == "sqlite":
        (data / "backups").touch()
        advice = "Back it up with `crowdplatform backup FILE`, run `crowdplatform migrate`"
    else:
        monkeypatch.setenv("PATH", str(data))  # It has no pg_dump.
        advice = "Back it up with pg_dump, run `crowdplatform migrate`"
    with pytest.raises(CommandError, match=advice):
        upgrading.migrate()
    assert behind()
