"""What the API, the downloads and the pages tell of a comparison."""

import csv
import io
import zipfile
from decimal import Decimal

import pytest
from django.urls import reverse

from assignment.quality.paired import Interval
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.arms import fitting, standings
from crowdplatform.results.arms.standings import Standing
from tests import factories
from tests.api.client import Api
from tests.arms.scenes import audit, bought, comparing, crowd, fresh, noisy, work_until_done
from tests.panel.scenes import Participant, publish
from tests.work.scenes import signed_in


def rows_of(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def is_right(row):
    return row["label"] == ("yes" if int(row["question"][1:]) % 2 else "no")


@pytest.fixture
def compared(requester):
    project = comparing(requester, questions=30, budget=120, r_min=0, hit_size=10)
    fitting.refit(project.pk)
    return work_until_done(project, crowd(project, 6), noisy(0.8))


def test_compare_stands_in_place_of_policy_and_setting_a_policy_ends_it(requester):
    api, new = Api.of(requester), {"name": "A", "budget": 9, "labels": ["yes", "no"]}
    both = new | {"compare": ["qasca", "auto"], "policy": "auto"}
    assert "not both" in api.refusal("POST", "projects/", both)["message"]
    made = api.post("projects/", new | {"compare": ["qasca", "auto"]}, 201)
    route = f"projects/{made['id']}/"
    assert (made["policy"], made["compare"]) == (None, ["qasca", "auto"])
    assert api.patch(route, made) == made
    empty = {"answers": 0, "estimate": None, "value": None, "low": None, "high": None}
    assert all(row.items() >= empty.items() for row in api.get(f"{route}comparison/")["results"])
    ended = api.patch(route, {"policy": "qasca"})
    assert (ended["policy"], ended["compare"]) == ("qasca", [])
    assert api.get(f"{route}comparison/") == {"results": [], "verdict": []}


def test_a_policy_that_cannot_serve_the_metric_is_named(requester):
    project = comparing(requester, ["auto", "qasca"], labels=factories.ANIMALS)
    refusal = Api.of(requester, project).refusal("PATCH", "", {"metric": "coherence"})
    assert "'qasca' cannot be used" in refusal["message"]


def test_lists_and_downloads_go_by_arm(requester, compared):
    api = Api.of(requester, compared)
    for arm, answers in bought(compared).items():
        own = sorted((worker, f"q{number}") for worker, number in answers)
        for rows in (
            api.rows(f"answers/?arm={arm}"),
            rows_of(api.download(f"answers.csv?arm={arm}")),
        ):
            assert sorted((row["worker"], row["question"]) for row in rows) == own
            assert all(arm in row["arms"] and row["hit"] and not row["policy"] for row in rows)
        for rows in (
            api.rows(f"results/?arm={arm}"),
            rows_of(api.download(f"results.csv?arm={arm}")),
        ):
            counts = [sum(number == n for _, number in answers) for n in range(30)]
            assert [int(row["answers"]) for row in rows] == counts
            assert [bool(row["label"]) for row in rows] == list(map(bool, counts))
    assert len(api.rows("answers/")) == compared.spent < 120
    assert "Choose from uniform, random" in api.refusal("GET", "results/?arm=auto")["message"]
    assert "Only results and answers" in api.refusal("GET", "workers.csv?arm=random")["message"]


def test_a_whole_audit_measures_each_arms_own_results_whatever_is_overruled(requester, compared):
    api = Api.of(requester, compared)
    results = {arm: api.rows(f"results/?arm={arm}") for arm in compared.compare}
    audit(compared, 30)
    assert all(map(is_right, api.rows("results/")))
    for arm, rows in results.items():
        assert [r["label"] for r in api.rows(f"results/?arm={arm}")] == [r["label"] for r in rows]
    reply = api.get("comparison/")
    for arm in reply["results"]:
        accuracy = sum(map(is_right, results[arm["policy"]])) / 30
        assert [arm["low"], arm["value"], arm["high"]] == pytest.approx([accuracy] * 3)
        assert [answers for answers, _ in arm["curve"]] == [10, 20, 30, 40, 50, 60]
        assert arm["curve"][0][1] <= 10 / 30
    assert "scored highest" in reply["verdict"][0]

    question = Question.objects.get(project=compared, number=0)
    decisions.overrule(compared, requester, question, factories.value(compared, "yes"))
    setup.update(compared, requester, compare=[], policy="auto", settle_at=0.5)
    later = api.get("comparison/")["results"]
    assert [arm["value"] for arm in later] == pytest.approx(
        [arm["value"] for arm in reply["results"]], abs=0.04
    )


def test_each_field_of_a_form_is_scored(requester):
    specs = [
        {"key": "label", "labels": ["yes", "no"]},
        {"key": "stars", "kind": "rating", "shown_if": {"field": "label", "value": "yes"}},
        {"key": "why", "kind": "text", "required": False},
    ]

    def answer(question):
        return (
            {"label": "yes", "stars": 4, "why": "So."} if question.number % 2 else {"label": "no"}
        )

    project = comparing(requester, ["auto", "uniform"], specs=specs, budget=40)
    work_until_done(project, crowd(project, 3), answer)
    audit(project, 10, lambda q: answer(q) | ({"stars": 1} if q.number == 1 else {}))
    api = Api.of(requester, project)
    for key, value in ("label", 1), ("stars", 0.8), ("why", None):
        values = [arm["value"] for arm in api.get(f"comparison/?field={key}")["results"]]
        assert values == pytest.approx([value] * 2)
    rows = api.rows("results/?arm=uniform")
    assert sum(row["answers"] for row in rows) == 20
    assert all(len(row["values"]["why"]) == row["answers"] for row in rows[1::2])


def test_the_job_is_due_until_every_arm_has_caught_up(requester):
    project = comparing(requester)
    assert list(fitting.due()) == [project]
    fitting.refit(project.pk)
    assert not fitting.due()
    factories.work(*crowd(project, 1), hits=1)
    assert list(fitting.due()) == [project]


def test_the_verdict_says_what_was_saved_and_what_could_be_chance():
    def arm(policy, value, answers=300, **against):
        return Standing(policy, answers, Decimal(answers), None, value, **against)

    arms = [
        arm("random", 0.7, behind=Interval(0.2, 0.1, 0.3), saved=0.4),
        arm("auto", 0.9),
        arm("qasca", 0.89, 200, behind=Interval(0.01, -0.02, 0.04), saved=-0.3),
    ]
    assert standings.verdict(arms) == [
        "auto scored highest: 90.0% from 300 answers.",
        "Its lead over random is more than chance.",
        "Its lead over qasca could be chance.",
        "It matched random with about 40% fewer answers.",
        "The arms have bought unequal numbers of answers, so compare their curves too.",
    ]


def test_the_verdict_calls_a_tie_no_lead():
    best = Standing("auto", 12, Decimal(12), None, 0.9)
    level = Standing("uniform", 12, Decimal(12), None, 0.9, behind=Interval(1e-16, -0.2, 0.2))
    assert standings.verdict([best, level]) == [
        "auto scored highest, in a tie with uniform: 90.0% from 12 answers.",
        "It saved no answers against any other arm.",
    ]


def test_the_page_and_the_report_give_the_verdict_and_the_page_ends_it(requester, compared):
    client, url = signed_in(requester), reverse("admin:comparison", args=[compared.pk])
    page = client.get(url).text
    assert "no verdict yet" in page
    assert page.count("60.00 of 60.00") == 2
    audit(compared, 20)
    assert client.get(url).text.count("<polyline") == 2
    assert "scored highest" in client.get(reverse("admin:report", args=[compared.pk])).text
    assert "Choose one of" in client.post(f"{url}end/", {"policy": "qf"}, follow=True).text
    assert "has ended" in client.post(f"{url}end/", {"policy": "random"}, follow=True).text
    assert (fresh(compared).policy, fresh(compared).state) == ("random", "running")


def test_the_download_for_publishing_names_nobody(requester):
    project = factories.project(requester, ["Cat", "Dog"], name="<i>Pets", policy="uniform")
    participant = Participant(project, publish(project, quota="3")).answer()
    factories.work(factories.worker(project, "margaret"), "Dog", hits=1)
    api = Api.of(requester, project)
    private = rows_of(api.download("answers.csv"))
    assert {row["policy"] for row in private} == {"uniform"}
    assert participant.codes_shown

    archive = zipfile.ZipFile(io.BytesIO(api.download("publication.zip")))
    files = {name: archive.read(name) for name in archive.namelist()}
    everything = b"".join(files.values()).decode()
    secrets = {
        row[name] for row in private for name in ("worker", "study_id", "session_id", "time")
    }
    assert not [secret for secret in secrets if secret and secret in everything]
    public = rows_of(files["answers.csv"])
    assert [(r["hit"], r["label"]) for r in public] == [(r["hit"], r["label"]) for r in private]
    assert len({(row["hit"], row["worker"]) for row in public}) == 2
    assert len({row["worker"] for row in public}) == 2
    assert len(rows_of(files["results.csv"])) == 10
    assert "&lt;i&gt;Pets" in files["README.md"].decode()
    assert b"\n\n" not in files["README.md"]
