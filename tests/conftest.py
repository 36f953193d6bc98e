import gc
import os
import random
import zlib
from pathlib import Path

import numpy as np
import pytest

from tests import factories
from tests.provider.server import IdentityProvider

DATABASE_FIXTURES = {"db", "transactional_db", "live_server", "django_db_setup"}


def pytest_itemcollected(item):
    if DATABASE_FIXTURES & set(item.fixturenames) or item.get_closest_marker("django_db"):
        item.add_marker("database")


def pytest_collection_finish():
    # Or each full collection of garbage walks every module and test again.
    gc.freeze()


@pytest.fixture(autouse=True)
def _seeded(request, monkeypatch):
    """The site breaks ties and draws samples at random. Each test gets draws of its own, which
    are the same in every run.
    """
    seed, new_rng = zlib.crc32(request.node.nodeid.encode()), np.random.default_rng
    random.seed(seed)
    own = new_rng(seed)
    monkeypatch.setattr(
        np.random, "default_rng", lambda seed=None: new_rng(own if seed is None else seed)
    )


@pytest.fixture(scope="session")
def recorded_data():
    folder = os.environ.get("CROWDPLATFORM_RECORDED_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("CROWDPLATFORM_RECORDED_DATA does not name the folder of recorded answers")
    return Path(folder)


@pytest.fixture
def requester(db):
    return factories.user("requester", is_staff=True)


@pytest.fixture
def other_requester(db):
    return factories.user("other-requester", is_staff=True)


@pytest.fixture
def superuser(db):
    return factories.user("superuser", is_staff=True, is_superuser=True)


@pytest.fixture
def project(requester):
    """Running, with the labels yes and no, and the text questions q0 to q9."""
    return factories.project(requester)


@pytest.fixture
def worker(project):
    return factories.worker(project, "worker-1")


@pytest.fixture(scope="session")
def provider_server():
    with IdentityProvider() as server:
        yield server


@pytest.fixture
def provider(provider_server, settings, request):
    """Turns on single sign-on, for the live server if the test has one."""
    is_live = "live_server" in request.fixturenames
    site_url = request.getfixturevalue("live_server").url if is_live else "http://testserver"
    return provider_server.serve(settings, site_url)
