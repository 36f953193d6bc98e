"""The programs that the last release's manual shows still work on today's code."""

import csv
import doctest
import io
import json
import re
import shlex

import numpy as np
import pandas
import pytest
from PIL import Image

from benchmarks.clients import Api
from benchmarks.servers import ROOT, Site
from crowdplatform.client import Client
from tests.client.crowd import run_with_workers
from tests.releases.filling.steps import enrol, submit, take

#: A figure that the maths works out, and that a later release may work out better.
DECIMAL = re.compile(r"\d+\.\d* *")


@pytest.fixture(scope="module")
def site():
    with Site() as site:
        site.requester = Api(site.serve().url, site.token())
        yield site


@pytest.fixture
def manual(last_release):
    return lambda page: (last_release.folder / "docs" / page).read_text("utf-8")


@pytest.fixture
def run(site, tmp_path):
    client = Client(site.requester.url, site.requester.token)
    variables = {
        "CROWDPLATFORM_URL": site.requester.url,
        "CROWDPLATFORM_TOKEN": site.requester.token,
    }
    return lambda *arguments, answer: run_with_workers(
        arguments, client, variables, tmp_path, answer=answer
    )


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def test_the_clients_examples_run(manual, run):
    script = "\n".join(blocks(manual("api.md"), "python"))
    output = run("-c", script, answer=lambda data: "bad" if "Broke" in data["text"] else "good")
    settled = dict(re.findall(r"^(r\d) (\w+) [01]\.\d", output, re.MULTILINE))
    assert settled == {"r1": "good", "r2": "bad", "r3": "good"}
    assert "Imported 2" in output


def test_the_script_that_labels_images_runs(last_release, run, tmp_path):
    (tmp_path / "photos").mkdir()
    for size in (8, 9):
        Image.new("RGB", (size, size)).save(tmp_path / f"photos/{size}.png")
    script = last_release.folder / "examples/label_images.py"
    run(script, "photos", "out.csv", "--labels", "dark", "light", answer=lambda data: "dark")
    results = pandas.read_csv(tmp_path / "out.csv")
    assert dict(zip(results["question"], results["label"], strict=True)) == {
        "8.png": "dark",
        "9.png": "dark",
    }


def test_the_requests_for_a_project_with_fields_are_accepted(manual, site):
    settings, reply = map(json.loads, blocks(manual("fields.md"), "json"))
    requester, (answer,) = site.requester, reply["answers"]
    project = requester.start_project({"q": {"text": "Buy now"}}, **settings)
    worker = enrol(requester, f"projects/{project}/", "simulated")
    submit(worker, take(worker, project), lambda data: {"values": answer["values"]})
    (stored,) = requester.get(f"projects/{project}/answers/")["results"]
    assert stored["values"] == answer["values"]
    assert stored["label"] == "remove"


def test_an_event_of_the_feed_has_all_that_was_shown(manual, site):
    (shown,) = map(json.loads, blocks(manual("pipelines.md"), "json"))
    requester, settings = site.requester, {"labels": ["spam", "ham"], "budget": 9, "settle_at": 0.9}
    project = requester.start_project({"a17": {"text": "Buy now"}}, name="Feed", **settings)
    overrule = {"role": "overruled", "label": "spam"}
    requester.send("PATCH", f"projects/{project}/questions/a17/", json=overrule)
    event = next(Client(requester.url, requester.token).project(project).follow())
    assert event.keys() >= shown["results"][0].keys()
    assert (event["question"], event["label"]) == ("a17", "spam")
    assert requester.get(f"projects/{project}/settled/").keys() >= shown.keys()


class AnyFigures(doctest.OutputChecker):
    def check_output(self, want, got, optionflags):
        return DECIMAL.sub("", want) == DECIMAL.sub("", got)


def test_the_librarys_examples_print_the_same_but_for_their_figures(manual):
    examples = doctest.DocTestParser().get_doctest(manual("library.md"), {}, "library", None, 0)
    outcome = doctest.DocTestRunner(AnyFigures()).run(examples)
    assert outcome.attempted > 20
    assert outcome.failed == 0


def test_the_commands_examples_run(manual, site):
    chance = np.random.default_rng(0)
    (site.folder / "rte").mkdir()
    truth = pandas.DataFrame({"item": range(40), "truth": chance.integers(2, size=40)})
    answers = truth.merge(pandas.DataFrame({"worker": range(6)}), how="cross")
    answers["label"] = (answers.pop("truth") + (chance.random(len(answers)) < 0.05)) % 2
    truth.to_csv(site.folder / "rte/truth.csv", index=False)
    answers.to_csv(site.folder / "rte/label.csv", index=False)

    shown = "".join(blocks(manual("commands.md"), "console")).replace("\\\n", "")
    commands = re.findall(r"^\$ crowdplatform ([^>\n]*)", shown, re.MULTILINE)
    aggregated, replayed = (site.run(*shlex.split(command)).stdout for command in commands)
    results = list(csv.DictReader(io.StringIO(aggregated)))
    assert list(results[0])[:4] == ["question", "label", "confidence", "answers"]
    assert [int(row["label"]) for row in results] == list(truth["truth"])
    assert re.findall(r"^(\w+) +120 ", replayed, re.MULTILINE) == ["uniform", "auto"]
    assert (site.folder / "rte.png").stat().st_size


def test_every_documented_option_and_setting_is_still_known(manual, site):
    options = set(re.findall(r"`(--[a-z-]+)", manual("commands.md")))
    helps = site.run("aggregate", "--help").stdout + site.run("replay", "--help").stdout
    assert len(options) > 20
    assert options - set(re.findall(r"--[a-z-]+", helps)) == set()

    variable = re.compile(r"\bCROWDPLATFORM_\w+|\b[A-Z]+_URL\b")
    settings = set(variable.findall(manual("settings.md")))
    assert len(settings) > 20
    assert (
        settings - set(variable.findall((ROOT / "crowdplatform/settings.py").read_text())) == set()
    )
