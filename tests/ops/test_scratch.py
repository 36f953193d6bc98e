import subprocess
import sys

from benchmarks.servers import ROOT
from crowdplatform.ops.database import scratch

HOLD = """
import pathlib, sys
from crowdplatform.ops.database import scratch
with scratch.folder(pathlib.Path(sys.argv[1])) as folder:
    (folder / "half.zip").touch()
    print(folder, flush=True)
    input()
"""


def test_a_folder_is_swept_once_its_process_is_killed_and_nothing_else_is(tmp_path):
    (own := tmp_path / "crowdplatform-scratch-notes").mkdir()
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", HOLD, tmp_path], cwd=ROOT, **pipes) as process:
        held = tmp_path / process.stdout.readline().decode().strip()
        scratch.sweep(tmp_path)
        assert (held / "half.zip").exists()
        process.kill()
    with scratch.folder(tmp_path) as new:
        assert set(tmp_path.iterdir()) == {own, new}
    assert list(tmp_path.iterdir()) == [own]
