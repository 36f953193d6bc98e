import json
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.clients import Api
from benchmarks.servers import Postgres, Site, wait_for
from benchmarks.shift import Shift
from tests.ops.visiting import answer_a_hit, signed_in


def files_of(site):
    kept = [site.data / "secret-key", *(site.data / "media").rglob("*")]
    return {path.relative_to(site.data): path.read_bytes() for path in kept if path.is_file()}


def refusal(site, *arguments):
    done = site.run(*arguments, check=False)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


def test_a_backup_taken_while_workers_label_restores_to_a_whole_site(site, demo, tmp_path):
    site.run("restore", demo.backup)
    requester = Api(site.serve().url, site.token())
    with Shift(requester, questions=1000, workers=3, hit_size=1) as shift:
        wait_for(lambda: shift.acknowledged, "an answer")
        before = set(shift.acknowledged)
        site.run("backup", tmp_path / "site.zip")
        assert len(shift.acknowledged) > len(before)
    assert not shift.failures
    assert (tmp_path / "site.zip").stat().st_mode & 0o077 == 0

    with Site() as copy:
        copy.run("restore", tmp_path / "site.zip")
        copy.run("verify", "--media")
        assert files_of(copy) == files_of(site)
        rows = Api(copy.serve().url, requester.token).rows(f"{shift.route}answers.csv")
    restored = {(row["question"], row["worker"], row["label"]) for row in rows}
    assert before <= restored <= set(shift.acknowledged)

    assert "exists already" in refusal(site, "backup", tmp_path / "site.zip")
    assert "There is a site here already" in refusal(site, "restore", demo.backup)
    assert len(requester.get("projects/")["results"]) == 7  # The demo has six.


def test_a_damaged_backup_is_refused_and_leaves_no_site(site, demo, tmp_path):
    with zipfile.ZipFile(demo.backup) as archive:
        start = archive.getinfo("db.sqlite3").header_offset + 100
    damaged = bytearray(demo.backup.read_bytes())
    damaged[start : start + 50] = bytes(50)
    (tmp_path / "damaged.zip").write_bytes(damaged)
    assert "is damaged, or is not a backup" in refusal(site, "restore", tmp_path / "damaged.zip")
    assert "There is no site in" in refusal(site, "backup", tmp_path / "new.zip")


@pytest.mark.services
def test_a_site_moves_from_sqlite_to_postgresql(site, demo):
    site.run("restore", demo.backup)
    with Postgres() as postgres, Site(DATABASE_URL=postgres.url) as moved:
        moved.run("restore", demo.backup)
        tables = site.sql("SELECT name FROM sqlite_master WHERE type = 'table'")
        for (table,) in set(tables) - {("sqlite_sequence",)}:
            count = f"SELECT COUNT(*) FROM {table}"
            assert moved.sql(count) == site.sql(count), table
        facts = ["dumpdata", "accounts", "taxonomy", "projects"]
        assert json.loads(moved.run(*facts).stdout) == json.loads(site.run(*facts).stdout)
        models = "SELECT model FROM results_snapshot ORDER BY project_id"
        assert moved.sql(models) == site.sql(models)

        # Two at once, as a scaled-out site starts. New rows must get ids beyond the old.
        with ThreadPoolExecutor() as pool:
            webs = list(pool.map(lambda _: moved.serve(), range(2)))
        worker = signed_in(webs[0].url, "worker", demo.passwords["worker"])
        answer_a_hit(worker, f"{webs[1].url}/projects/1/", typed="Fish")
        moved.run("verify", "--media")
