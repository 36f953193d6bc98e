import atexit
import os
import shutil
import tempfile

_scratch = tempfile.mkdtemp(prefix="crowdplatform-tests-")
atexit.register(shutil.rmtree, _scratch, ignore_errors=True)
os.environ["CROWDPLATFORM_DATA"] = _scratch

from crowdplatform.settings import *  # noqa: E402, F403
from crowdplatform.settings import DATABASES  # noqa: E402

# A file, not memory: the concurrency tests need real connections.
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["TEST"] = {"NAME": f"{_scratch}/test.sqlite3"}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
