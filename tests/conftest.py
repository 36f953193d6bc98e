import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def recorded_data():
    folder = os.environ.get("CROWDPLATFORM_RECORDED_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("CROWDPLATFORM_RECORDED_DATA does not name the folder of recorded answers")
    return Path(folder)
