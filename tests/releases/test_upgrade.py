"""A site that a release has filled opens whole under today's code."""

import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

import pytest

from benchmarks.clients import Api
from benchmarks.servers import ROOT, Postgres, Site
from tests.receiver import Receiver
from tests.releases.filling import features_of, fill
from tests.releases.filling.steps import submit

#: The lists and downloads of a project that each release added.
TABLES = {
    "1.0.0": [
        *("labels/", "questions/", "answers/", "workers/", "imports/", "invitations/"),
        *("payouts/", "log/", "rounds/", "results.csv", "answers.csv", "workers.csv"),
    ],
    "1.1.0": [
        *("fields/", "settled/", "webhooks/", "reviews/", "lessons/", "notes/", "audit/labels/"),
        *("consent/versions/", "payouts/?state=listed", "consents.csv", "participants.csv"),
    ],
}
#: The columns that a refit works out, and that a later release may work out better.
INFERRED = {
    "workers/": "quality",
    "workers.csv": ".*estimated_accuracy|gold_seen|gold_right|standing",
    "results.csv": "label|path|decided_by|verdict|reasons|severity|better|.*(confidence|error)",
    "audit/labels/": "results?|differing_.*",
}
#: An upgrade fills these in where they were empty: every panel link has its three codes.
FILLED_IN = {"screened_out_code", "no_consent_code"}


def facts(version, requester, filled):
    """All that this release's routes tell of the facts and the books, by route."""
    names = [name for added_in in TABLES if added_in <= version for name in TABLES[added_in]]
    found = {"tokens/": [token["id"] for token in requester.get("tokens/")["results"]]}
    for route in map(filled.route, filled.projects):
        found[route] = requester.get(route)
        found[f"{route}audit/"] = requester.get(f"{route}audit/")
        for name in names:
            if name.endswith(".csv"):
                rows = requester.rows(route + name)
                found[f"{route}{name} columns"] = dict.fromkeys(rows[0] if rows else [])
            elif name == "labels/" and route == filled.given.get("project without labels"):
                continue
            else:
                rows = requester.send("GET", route + name, params={"limit": 1000}).json()["results"]
            is_inferred = re.compile(INFERRED.get(name, "")).fullmatch
            found[route + name] = [{k: row[k] for k in row if not is_inferred(k)} for row in rows]
        for question in found[f"{route}questions/"]:
            for url in question["media"].values():
                found[f"{route} {question['id']}"] = requester.session.get(url).content
    return without_host(found, requester.url)


def without_host(value, url):
    if isinstance(value, dict):
        return {key: without_host(part, url) for key, part in value.items()}
    if isinstance(value, list):
        return [without_host(part, url) for part in value]
    return value.removeprefix(url) if isinstance(value, str) else value


def differences(old, new, path=""):
    """Yield what `new` has lost or changed of `old`. It may have more keys, since replies grow."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if not (key in FILLED_IN and not old[key]):
                yield from differences(old[key], new.get(key, "(missing)"), f"{path} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for number, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{path} {number}")
    elif old != new:
        yield f"{path}: {old!r:.200} became {new!r:.200}"


@dataclass
class OldSite:
    version: str
    site: Site
    filled: object
    facts: dict


@contextmanager
def filled_by(release, **variables):
    program = [sys.executable, release.folder / "manage.py"]
    with (
        Receiver() as receiver,
        Site(program, CROWDPLATFORM_WEBHOOK_HOSTS=receiver.address, **variables) as site,
    ):
        web = site.serve()
        requester = Api(web.url, site.token())
        filled = fill(release.version, requester, receiver)
        told = facts(release.version, requester, filled)
        web.stop()
        yield OldSite(release.version, site, filled, told)


def check_whole(site, old):
    site.env["CROWDPLATFORM_WEBHOOK_HOSTS"] = old.filled.receiver.address
    url = site.serve().url
    requester = Api(url, old.filled.token)
    now = facts(old.version, requester, old.filled)
    changed = list(differences(old.facts, now))
    assert not changed, "\n".join(changed)
    site.run("verify", "--media")

    for features in features_of(old.version):
        features.check(requester, old.filled)
    for token, project, hit, answer in old.filled.open_hits:
        worker = Api(url, token)
        assert worker.take_hit(project)["hit"]["id"] == hit["id"]
        assert submit(worker, hit, lambda _, answer=answer: answer)["kept"] == len(hit["questions"])
    site.run("verify")


@pytest.fixture(scope="module")
def on_sqlite(release):
    with filled_by(release) as old:
        old.site.run("backup", old.site.folder / "backup.zip")
        yield old


@pytest.mark.services
def test_every_table_that_is_compared_has_rows(on_sqlite):
    names = {route.split("/", 2)[-1] for route, told in on_sqlite.facts.items() if told}
    assert set(TABLES[on_sqlite.version]) - names == set()


@pytest.mark.services
def test_a_site_on_sqlite_is_upgraded(on_sqlite):
    with Site(CROWDPLATFORM_DATA=on_sqlite.site.data) as site:
        check_whole(site, on_sqlite)

    # The way back, as the manual gives it.
    old = on_sqlite.site
    (backup,) = old.data.glob("backups/*")
    for file in old.data.glob("db.sqlite3*"):
        file.unlink()
    old.run("restore", backup)
    requester = Api(old.serve().url, on_sqlite.filled.token)
    now = facts(on_sqlite.version, requester, on_sqlite.filled)
    assert list(differences(on_sqlite.facts, now)) == []


@pytest.mark.services
def test_a_site_on_postgresql_is_upgraded(release):
    with (
        Postgres(is_durable=False) as postgres,
        filled_by(release, DATABASE_URL=postgres.url) as old,
        Site(CROWDPLATFORM_DATA=old.site.data, DATABASE_URL=postgres.url) as site,
    ):
        applied = "SELECT app, name FROM django_migrations ORDER BY id"
        before = site.sql(applied)
        check_whole(site, old)

        (dump,) = site.data.glob("backups/*")
        site.sql("CREATE DATABASE earlier")
        with Site(DATABASE_URL=postgres.url.removesuffix("postgres") + "earlier") as earlier:
            subprocess.check_call(["pg_restore", "--dbname", earlier.env["DATABASE_URL"], dump])
            assert earlier.sql(applied) == before
            assert earlier.sql("SELECT COUNT(*) FROM projects_project") == [
                (len(old.filled.projects),)
            ]


@pytest.mark.services
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_backup_is_restored(on_sqlite, database):
    with ExitStack() as stack:
        is_postgresql = database == "postgresql"
        url = stack.enter_context(Postgres(is_durable=False)).url if is_postgresql else ""
        site = stack.enter_context(Site(DATABASE_URL=url))
        site.run("restore", on_sqlite.site.folder / "backup.zip")
        check_whole(site, on_sqlite)


def test_released_migrations_are_unchanged(release):
    migrations = list(release.folder.glob("**/migrations/0*.py"))
    assert migrations
    for path in migrations:
        assert (ROOT / path.relative_to(release.folder)).read_text() == path.read_text(), path
