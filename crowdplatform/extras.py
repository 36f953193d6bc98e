"""The optional dependencies, and the command that installs them where this site runs."""

import shlex
import sys
from importlib.util import find_spec

#: As in `pyproject.toml`. Naming them works from any folder, however this package was installed.
REQUIREMENTS = {
    "learn": ["sentence-transformers>=6.3", "torch>=2.13", "transformers>=5.27.1"],
    "postgres": ["psycopg[binary]>=3.3.11"],
    "s3": ["django-storages[s3]>=1.14.6", "smart-open>=10.1"],
}


def install_command(extra: str) -> str:
    """Return a shell command for this very Python. An environment made by uv has no pip."""
    with_pip = [sys.executable, "-m", "pip", "install"]
    with_uv = ["uv", "pip", "install", "--python", sys.executable]
    return shlex.join([*(with_pip if find_spec("pip") else with_uv), *REQUIREMENTS[extra]])
