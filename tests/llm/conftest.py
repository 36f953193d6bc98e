import pytest

from crowdplatform.llm import pacing
from tests.llm.endpoint import StandIn


@pytest.fixture
def server(settings, monkeypatch):
    """The site's one endpoint. It says yes to everything, until a test sets its `answer`."""
    monkeypatch.setattr(pacing, "FIRST_WAIT", 0.005)
    with StandIn() as server:
        settings.LLM_ENDPOINTS = {"default": server.endpoint}
        yield server
