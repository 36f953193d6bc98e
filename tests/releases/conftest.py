from pathlib import Path
from typing import NamedTuple

import pytest

from benchmarks.releases import RELEASES, check_out


class Release(NamedTuple):
    version: str
    #: It holds the release's code and docs.
    folder: Path


def checked_out(version, tmp_path_factory):
    return Release(version, check_out(RELEASES[version], tmp_path_factory.mktemp("release")))


@pytest.fixture(scope="session", params=RELEASES)
def release(request, tmp_path_factory):
    return checked_out(request.param, tmp_path_factory)


@pytest.fixture(scope="session")
def last_release(tmp_path_factory):
    return checked_out(list(RELEASES)[-1], tmp_path_factory)
