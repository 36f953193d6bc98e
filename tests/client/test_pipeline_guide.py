"""The three programs of the guide to pipelines work as printed, on the samples that ship."""

import re
import shutil

from benchmarks.servers import ROOT, wait_for
from crowdplatform.samples import FOLDER


def test_new_messages_settle_and_each_is_received_once(served, tmp_path, monkeypatch, capsys):
    guide = (ROOT / "docs/guides/pipeline.md").read_text("utf-8")
    make, send, receive = re.findall(r"```python\n(.*?)```", guide, re.DOTALL)
    for sample in FOLDER.glob("*messages*.csv"):
        shutil.copy(sample, tmp_path)
    monkeypatch.chdir(tmp_path)
    for name, value in served.items():
        monkeypatch.setenv(name, value)

    def run(program):
        exec(program.replace("idle_seconds=30", "idle_seconds=0"), {})
        return capsys.readouterr().out

    assert "/join/" in run(make)
    assert (run(send), run(send)) == ("60 added\n", "0 added\n")

    lines = []

    def has_a_new_message():
        lines.extend(run(receive).splitlines())
        return any(re.fullmatch(r"m6(?!00)\d\d \w+ confidence content", line) for line in lines)

    wait_for(has_a_new_message, "a new message to settle")
    questions = [line.split()[0] for line in lines]
    assert len(set(questions)) == len(questions) < 660
