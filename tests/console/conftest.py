import pytest
from django.test import Client

from tests.console.scenes import Busy


@pytest.fixture
def console(requester):
    """A client that is signed in as the requester."""
    client = Client()
    client.force_login(requester)
    return client


@pytest.fixture
def busy(requester):
    return Busy(requester)
