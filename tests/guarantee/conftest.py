import pytest

from tests.guarantee.scenes import seed_draws


@pytest.fixture(autouse=True)
def _seeded(monkeypatch):
    seed_draws(monkeypatch)
