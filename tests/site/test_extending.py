"""The policy and the kind of field in CONTRIBUTING.md work everywhere, just as they are printed."""

import csv
import json
import re
import shlex
from pathlib import Path

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.test import Client
from django.urls import reverse

from assignment import POLICIES, Crowd
from assignment.kinds import KINDS
from crowdplatform.api.fields import Choice
from crowdplatform.api.resources import fields, projects
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.work import audits, intake
from tests import factories
from tests.api.client import Api, file
from tests.api.test_main_job import table
from tests.console.scenes import question, refit, url, words
from tests.console.test_fields import from_template, send

PAGE = (Path(__file__).parents[2] / "CONTRIBUTING.md").read_text(encoding="utf-8")
TRUTH = {"q0": [1, 3], "q1": [], "q2": [2], "q3": [1, 2, 4]}
# The last worker misses a word of q0.
PAST = "question,worker,typos\n" + "".join(
    f'{name},{worker},"{[1] if (name, worker) == ("q0", "w3") else value}"\n'
    for name, value in TRUTH.items()
    for worker in ("w1", "w2", "w3")
)


def printed(heading, language):
    return re.search(rf"### {heading}\n.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture(autouse=True)
def _extended(monkeypatch, settings, tmp_path):
    for heading, registry in [("A policy", POLICIES), ("A kind of field", KINDS)]:
        exec(printed(heading, "python"), module := {"__name__": __name__})
        line = re.search(rf"### {heading}\n.*?Add `(.*?)` to", PAGE, re.DOTALL)[1]
        monkeypatch.setitem(registry, *eval(f"{{{line}}}", module).popitem())

    template = tmp_path / "typos" / "widget.html"
    template.parent.mkdir(parents=True)
    template.write_text(printed("A kind of field", "django"))
    [engine] = settings.TEMPLATES
    settings.TEMPLATES = [engine | {"DIRS": [*engine["DIRS"], tmp_path]}]

    # These read their registry once, on import.
    monkeypatch.setitem(fields.NewField._declared_fields, "kind", Choice(list(KINDS)))
    policy = Choice(list(POLICIES), required=False)
    monkeypatch.setitem(projects.NewProject._declared_fields, "policy", policy)


def create(requester, **body):
    body = {"name": "Toys", "budget": 30, "hit_size": 1, **body}
    project = Project.objects.get(pk=Api.of(requester).post("projects/", body, 201)["id"])
    api = Api.of(requester, project)
    api.post("questions/", [{"id": q, "data": {"text": f"{q} has four words"}} for q in TRUTH], 201)
    return project, api


@pytest.fixture
def typos(requester):
    field = {"key": "typos", "kind": "typos", "title": "Typos"}
    project, api = create(requester, fields=[field], learn=False)
    job = api.import_files(file("past.csv", PAST), kind="answers")
    assert job["state"] == "done", job["error"]
    api.post("start/")
    refit(project)
    return project, api


def test_the_admins_forms_offer_both(client, requester):
    client.force_login(requester)
    project = from_template(client, "classify", policy="closest")
    assert "Typos" in words(client.get(url("fields", project)))
    send(client, url("add-field", project, kind="typos"), title="Typos")
    project.refresh_from_db()
    assert (project.policy, project.fields["typos"].options) == ("closest", {"column": "text"})


def test_a_worker_is_asked_where_the_others_disagreed_and_cannot_point_past_the_text(typos):
    project, api = typos
    worker, browser = factories.worker(project, "worker-1"), Client()
    browser.force_login(worker.user)
    page = browser.get(reverse("work:hit", args=[project.pk]))
    hit = Hit.objects.get()
    assert hit.questions == [0]
    [name] = re.findall(r'<input name="([^"]+)"[^>]*data-entry', page.text)
    address = reverse("work:submit", args=[hit.pk])
    assert "The text has only 4 words." in browser.post(address, {name: "1, 5"}).text
    browser.post(address, {name: "3, 1"})
    assert worker.answers.get().values == {"typos": [1, 3]}
    assert {row["question"]: row["values"]["typos"] for row in api.rows("results/")} == TRUTH
    rows = table(api.download("results.csv?distribution=true"))
    assert {row["question"]: json.loads(row["typos"]) for row in rows} == TRUTH


def test_every_other_way_in_checks_the_value_against_its_question(typos, requester):
    project, api = typos
    for kind, content in [
        ("answers", 'question,worker,typos\nq1,w4,"[9]"\n'),
        ("gold", 'question,typos\nq1,"[9]"\n'),
    ]:
        assert "only 4 words" in api.import_files(file("more.csv", content), kind=kind)["error"]
    with pytest.raises(ValidationError, match="only 4 words"):
        decisions.overrule(project, requester, question(project, "q1"), {"typos": [9]})
    cells = {"text": "shorter"}
    with pytest.raises(ValidationError, match="cannot be kept"):
        correcting.correct(project, requester, question(project, "q3"), cells, keep_answers=True)


def test_the_requesters_pages_show_and_review_it(typos, client, requester):
    project, _ = typos
    client.force_login(requester)
    for address, shown in [
        (url("dashboard", project), "1, 2, 4"),
        (url("results", project), "1, 3"),
        (url("question", project, question(project, "q0").pk), "w3"),
        (url("agreement", project), "alpha"),
        (url("workers", project), "w3"),
        (url("worker", project, project.workers.get(name="w3").pk), "1, 2, 4"),
        (url("report", project), "misspelt words"),
    ]:
        assert shown in words(client.get(address))

    tiles = client.get(url("results", project)).context["tiles"]
    [box] = [tile.box for tile in tiles if tile.question.name == "q3"]
    client.post(url("make-gold", project), {"question": box})
    assert question(project, "q3").known == {"typos": [1, 2, 4]}

    hit = factories.next_hit(factories.worker(project, "worker-2"))
    intake.submit(hit, dict.fromkeys(hit.keys, intake.Response(None, flagged=True)))
    page = client.get(url("review", project))
    [name] = re.findall(r'<input name="([^"]+)"[^>]*data-entry', page.text)
    review = page.context["review"]
    client.post(url("review", project), {"review": review.pk, "decision": "save", name: "4"})
    assert Question.objects.get(pk=review.question_id).known == {"typos": [4]}


def test_an_audit_measures_it(typos, requester):
    project, api = typos
    api.post("audit/", {"size": 4})
    while hit := audits.next_hit(project, requester):
        intake.submit(hit, dict.fromkeys(hit.keys, intake.Response({"typos": [2]})))
    refit(project)
    assert api.get("summary/")["audit"]["value"] == 0.25


def test_the_command_aggregates_it_and_checks_it_against_the_questions(tmp_path, capsys):
    answers, questions = tmp_path / "answers.csv", tmp_path / "questions.csv"
    answers.write_text(PAST.replace("typos", "label"))
    questions.write_text("id,text\n" + "".join(f"{q},this has four words\n" for q in TRUTH))
    call_command("aggregate", answers, "--kind", "typos")
    rows = csv.DictReader(capsys.readouterr().out.splitlines())
    assert {row["question"]: json.loads(row["label"]) for row in rows} == TRUTH

    questions.write_text(questions.read_text().replace("four words", "three"))
    with pytest.raises(CommandError, match="only 3 words"):
        call_command("aggregate", answers, "--kind", "typos", "--questions", questions)


def test_the_library_aggregates_it():
    rows = [(q, worker, value) for q, value in TRUTH.items() for worker in "xyz"]
    results = Crowd(rows, kind="typos").aggregate()
    assert {q: result.label for q, result in results.items()} == TRUTH


def test_the_policy_is_compared_by_the_printed_command(monkeypatch, tmp_path, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [f"q{n},w{w},{n % 2}" for n in range(6) for w in range(3)]
    Path("answers.csv").write_text("\n".join(["question,worker,label", *rows]))
    Path("truth.csv").write_text("id,truth\n" + "".join(f"q{n},{n % 2}\n" for n in range(6)))
    call_command(*shlex.split(printed("A policy", "sh"))[2:])
    assert re.search(r"closest .*1\.000", capsys.readouterr().out)
