import pytest

from assignment import constants
from assignment.kinds.regions import priors


@pytest.fixture
def no_shared_errors(monkeypatch):
    """Make no allowance for shared errors, to see what the model finds in a crowd that has none."""
    monkeypatch.setattr(constants, "HIGHEST_CORRELATION", 0)
    monkeypatch.setattr(priors, "MISLEADING", 0)
