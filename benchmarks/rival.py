"""Turkle 3.1.0 on loopback, in an environment of its own.

python -m venv TURKLE && TURKLE/bin/pip install turkle==3.1.0 waitress
"""

import subprocess
from pathlib import Path

from benchmarks.servers import Server


class Turkle(Server):
    """Entering it imports `questions`, a CSV with a `text` column, and then serves them."""

    def __init__(
        self, environment: Path, questions: Path, workers: int = 0, processes: int = 1
    ) -> None:
        super().__init__(ready="Turkle is up.")
        program = [environment.resolve() / "bin/python", Path(__file__).with_name("turkle_site.py")]
        self._load = [*program, "load", questions.resolve(), str(workers)]
        self.command = [*program, "serve", self.port, processes]
        self.url = f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        self.import_seconds = float(subprocess.check_output(self._load, **self.options))
        super().start()
