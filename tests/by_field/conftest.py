import pytest

from tests.by_field.scenes import moderation


@pytest.fixture(autouse=True)
def _media_root(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "media"


@pytest.fixture
def form(requester):
    return moderation(requester)
