"""What stops a start, or warns at one, says how to mend the fault."""

import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from crowdplatform import __version__
from crowdplatform.ops.configuration import checks


def refusal(site, *arguments):
    done = site.run("serve", *(arguments or ["--port", 0]), check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_port_in_use(site, dead_port):
    assert "Choose another with --host or --port" in refusal(site, "--port", dead_port)


@pytest.mark.parametrize(
    "arguments", ["version", "--version", "serve --version", "replay --version"]
)
def test_the_version_is_ours_and_needs_no_data(site, arguments):
    assert site.run(*arguments.split()).stdout == f"{__version__}\n"
    assert not site.data.exists()


def test_a_wrong_variable(site):
    site.env["PORT"] = "eighty"
    assert refusal(site) == "PORT is 'eighty'. Give a whole number from 0 up.\n"


def test_a_data_folder_that_cannot_be_written(site):
    site.data.mkdir(mode=0o500)
    assert "Set CROWDPLATFORM_DATA to a folder that this user may write to" in refusal(site)


def test_a_damaged_sqlite_file(site):
    site.data.mkdir()
    (site.data / "db.sqlite3").write_bytes(b"not a database" * 100)
    assert "restore a backup" in refusal(site)


def test_postgresql_and_redis_that_do_not_answer(site, dead_port):
    site.env["DATABASE_URL"] = f"postgres://me:hunter2@127.0.0.1:{dead_port}/site"
    site.env["REDIS_URL"] = f"redis://:hunter2@127.0.0.1:{dead_port}/0"
    said = refusal(site)
    assert "Start PostgreSQL and create the database, or correct DATABASE_URL." in said
    assert "Start Redis, or correct REDIS_URL." in said
    assert "hunter2" not in said


@pytest.mark.django_db
def test_a_database_from_a_newer_version():
    assert checks.database_is_usable() == []
    MigrationRecorder(connection).record_applied("projects", "0099_future")
    [error] = checks.database_is_usable()
    assert "Install that version" in error.hint


def test_media_that_cannot_be_written(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"
    assert checks.media_is_writable() == []
    settings.MEDIA_ROOT.rmdir()
    settings.MEDIA_ROOT.touch()
    [warning] = checks.media_is_writable()
    assert warning.hint == f"Let this user write to {settings.MEDIA_ROOT}."


def test_the_deployment_check_is_clean_under_https(site):
    site.env["CROWDPLATFORM_URL"] = "https://localhost/crowd/"
    assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout
