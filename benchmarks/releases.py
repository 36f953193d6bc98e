"""The code of past releases, taken from git."""

import io
import subprocess
import tarfile
from pathlib import Path

from benchmarks.servers import ROOT

#: The commit of every release, oldest first. None is ever taken out.
RELEASES = {"1.0.0": "f8c3557", "1.1.0": "63050b5"}


def check_out(commit: str, folder: Path) -> Path:
    command = ["git", "archive", commit]
    archive = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return folder
