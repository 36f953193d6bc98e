import pytest

from crowdplatform.api import access
from tests.api.client import Api


@pytest.fixture(autouse=True)
def _fresh_throttle():
    access._requests_in.cache_clear()


@pytest.fixture
def api(requester, project):
    """The owner, with routes relative to the project."""
    return Api.of(requester, project)


@pytest.fixture
def worker_api(worker, project):
    return Api.of(worker.user, project)
