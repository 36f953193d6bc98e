"""A guarantee from asking to the download, and what later changes do to it."""

import pytest
from django.urls import reverse

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Guarantee, GuaranteeLabel, Question
from crowdplatform.projects.people import sharing
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api
from tests.by_field.scenes import KEEP, REMOVE, moderation
from tests.console.scenes import question, url, words
from tests.guarantee.scenes import Crowded, truth


@pytest.fixture
def scene(requester):
    return Crowded(requester)


def test_labelling_until_no_hit_is_left_gives_a_download_that_keeps_the_promise(scene):
    assert len(scene.wrong()) == 40
    assert scene.api.get("guarantee/")["accuracy"] is None
    asked = scene.api.post("guarantee/", {"accuracy": 0.9})
    assert (asked["accuracy"], asked["met"], asked["covers"]) == (0.9, False, 300)
    assert 20 < asked["to_label"] < 200

    numbers = scene.label(hits=1)
    assert not scene.api.get("guarantee/")["met"]
    numbers += scene.label()
    now = scene.api.get("guarantee/")
    assert (now["met"], now["to_label"], now["void"]) == (True, 0, None)
    assert now["labelled"] == len(numbers) == len(set(numbers)) < 200
    assert len(scene.wrong()) <= 30
    assert scene.downloaded()[numbers[0]]["decided_by"] == "requester"
    assert scene.api.get("summary/")["audit"] is None
    assert (scene.project.spent, verifying.faults(scene.project)) == (0, [])


def test_asking_for_the_same_again_keeps_the_draw_and_a_higher_one_keeps_the_labels(scene):
    first = scene.guaranteed()
    assert scene.api.post("guarantee/", {"accuracy": 0.9})["met"]
    assert not set(first) & set(scene.guaranteed(accuracy=1))
    assert not scene.wrong()


def test_precision_and_recall_are_kept(scene):
    scene.guaranteed(precision=0.9, recall=0.9, label="yes")
    reported = {n for n, row in scene.downloaded().items() if row["label"] == "yes"}
    found = len({n for n in reported if truth(n) == "yes"})
    assert min(found / len(reported), found / 100) >= 0.9
    assert scene.api.get("guarantee/")["label"] == "yes"


def test_new_results_void_it_until_they_are_labelled(scene, client):
    scene.guaranteed()
    client.force_login(scene.owner)
    assert "the 300 results have at least 90% accuracy" in words(
        client.get(url("report", scene.project))
    )
    factories.add_questions(scene.project, 30)
    now = scene.api.get("guarantee/")
    assert (now["met"], now["uncovered"]) == (True, 30)

    scene.answer(range(300, 330))
    now = scene.api.get("guarantee/")
    assert (now["met"], now["changed"], now["to_label"]) == (False, 30, 27)
    assert now["void"] == "30 results are new or have changed since it was asked for."
    for page in ("report", "guarantee", "dashboard"):
        assert now["void"] in words(client.get(url(page, scene.project)))
    assert min(scene.label()) >= 300
    assert scene.api.get("guarantee/")["met"]


def test_a_result_that_later_answers_overturn_voids_it(scene):
    number = min(set(range(300)) - set(scene.guaranteed()) - scene.wrong())
    other = {"yes": "no", "no": "yes"}[truth(number)]
    rows = [{"question": f"q{number}", "worker": f"late{n}", "label": other} for n in range(30)]
    scene.api.post("answers/", rows, 201)
    assert scene.api.get("guarantee/")["void"]
    assert number in scene.label()
    assert scene.api.get("guarantee/")["met"]


def test_a_new_label_voids_it_for_good(scene):
    scene.guaranteed()
    scene.api.post("labels/", {"name": "maybe"}, 201)
    now = scene.api.get("guarantee/")
    assert (now["met"], now["to_label"], scene.label()) == (False, 0, [])
    assert "Ask again" in now["void"]
    scene.guaranteed()


def test_skips_count_as_mistakes_and_are_asked_again_by_a_new_guarantee(scene):
    scene.api.post("guarantee/", {"accuracy": 0.9})
    skipped = scene.label(lambda number: None)
    now = scene.api.get("guarantee/")
    assert (now["met"], now["to_label"]) == (False, 0)
    assert 30 < now["skipped"] <= len(skipped) == len(set(skipped))
    scene.guaranteed()


def test_deleting_a_labelled_question_does_not_forget_that_it_was_right(requester):
    scene = Crowded(requester, 309)
    right = sorted(set(scene.guaranteed()) - {n for n in range(309) if n % 10 == 1 or n % 30 == 0})
    ids = Question.objects.filter(number__in=right[:9]).values_list("pk", flat=True)
    correcting.delete(scene.project, requester, list(ids))
    now = scene.api.get("guarantee/")
    assert (now["met"], now["covers"]) == (True, 300)
    deleting.delete(scene.project)
    assert not Guarantee.objects.exists()
    assert not GuaranteeLabel.objects.exists()


def test_a_question_that_is_started_afresh_needs_a_new_label(scene):
    number = scene.guaranteed()[0]
    scene.api.patch(f"questions/q{number}/", {"data": {"text": "New"}, "keep_answers": False})
    scene.answer([number])
    assert scene.api.get("guarantee/")["changed"] == 1
    assert scene.label()[0] == number


def test_gold_and_overrules_are_never_asked_and_count_as_right(scene):
    for number in range(1, 300, 10):
        known = factories.value(scene.project, truth(number))
        decisions.overrule(scene.project, scene.owner, question(scene.project, f"q{number}"), known)
    scene.api.post("gold/", [{"question": "q0", "label": "yes"}])
    numbers = scene.guaranteed()
    assert not {0, *range(1, 300, 10)} & set(numbers)
    assert len(numbers) < 100


def test_it_and_an_audit_share_their_labels_and_discarding_those_voids_it(scene):
    scene.api.post("audit/", {"size": 200})
    numbers = scene.guaranteed()
    assert len(numbers) == len(set(numbers))
    assert scene.api.get("summary/")["audit"]["size"] == 200
    scene.api.delete("audit/")
    assert scene.api.get("guarantee/")["void"]


def test_colleagues_get_different_questions_and_a_viewer_can_only_look(requester):
    scene = Crowded(requester, hit_size=10)
    colleague = factories.user("colleague", is_staff=True)
    sharing.set_role(scene.project, scene.owner, colleague, sharing.Colleague.REVIEWER)
    theirs = Api.of(colleague, scene.project)
    theirs.post("guarantee/", {"accuracy": 0.9})
    hits = [audits.next_hit(scene.project, user) for user in (scene.owner, colleague)]
    assert not set(hits[0].questions) & set(hits[1].questions)
    sharing.set_role(scene.project, scene.owner, colleague, sharing.Colleague.VIEWER)
    theirs.delete("guarantee/", 403)
    assert theirs.get("guarantee/")["accuracy"] == 0.9


def test_dropping_it_ends_the_labelling_and_keeps_the_labels(scene):
    scene.api.post("guarantee/", {"accuracy": 0.9})
    numbers = scene.label(hits=1)
    scene.api.delete("guarantee/")
    assert scene.label() == []
    assert scene.downloaded()[numbers[0]]["decided_by"] == "requester"


def test_a_conditional_fields_result_that_should_not_exist_is_a_mistake(requester):
    project = moderation(requester, questions=40, budget=500)
    for worker in factories.crowd(project, 2):
        factories.work(worker, REMOVE)
    api = Api.of(requester, project)
    api.post("guarantee/?field=reason", {"accuracy": 0.9})
    assert api.get("guarantee/")["accuracy"] is None
    while hit := audits.next_hit(project, requester):
        factories.submit(hit, lambda asked: KEEP if asked.number < 20 else REMOVE)
    assert api.get("guarantee/?field=reason")["met"]
    reasons = [row["values"]["reason"] for row in api.rows("results/")]
    assert sum(map(bool, reasons[:20])) <= 2
    assert all(reasons[20:])


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        ({"kind": "rating"}, lambda number, worker: 1 + (number + (worker == 2)) % 5),
        ({"kind": "multi", "labels": ["a", "b"]}, lambda number, worker: [["a"], []][number % 2]),
    ],
)
def test_its_own_labels_change_no_other_result_of_any_kind(requester, spec, value):
    project = factories.project(
        requester, questions=150, budget=150, hit_size=50, specs=[{"key": "own"} | spec]
    )
    api = Api.of(requester, project)
    rows = [
        {"question": f"q{number}", "worker": f"w{worker}", "label": value(number, worker)}
        for number in range(150)
        for worker in range(3)
    ]
    api.post("answers/", rows, 201)
    api.post("guarantee/", {"accuracy": 0.6})
    while hit := audits.next_hit(project, requester):
        factories.submit(hit, lambda asked: {"own": value(asked.number, 0)})
    now = api.get("guarantee/")
    assert (now["met"], now["changed"]) == (True, 0)
    assert 0 < now["labelled"] < 100
    assert sum(row["share"] for row in api.get("shares/")["results"]) == pytest.approx(1)


@pytest.mark.parametrize(
    ("route", "body", "message"),
    [
        ("", {}, "Give an accuracy"),
        ("", {"accuracy": 95}, "less than or equal to 1"),
        ("", {"accuracy": 0.05}, "from 0.5 to 1"),
        ("", {"recall": 0.9}, "Name the label"),
        ("", {"recall": 0.9, "label": "perhaps"}, "perhaps"),
        ("", {"accuracy": 0.9}, "no results to guarantee"),
        ("?field=note", {"accuracy": 0.9}, "gets no result"),
    ],
)
def test_what_cannot_be_promised_is_refused(requester, route, body, message):
    project = factories.project(requester)
    field_edits.add(project, requester, {"key": "note", "kind": "text", "required": False})
    assert message in str(Api.of(requester, project).refusal("POST", f"guarantee/{route}", body))
    assert not Guarantee.objects.exists()


def test_it_serves_a_field_whose_values_are_ragged(requester):
    spec = {"key": "names", "kind": "spans", "column": "text", "labels": ["word", "other"]}
    project = factories.project(requester, questions=40, specs=[spec], hit_size=40)
    api, word = Api.of(requester, project), [{"start": 0, "end": 8, "label": "word"}]
    rows = [
        {"question": f"q{number}", "worker": worker, "label": word if number % 4 else []}
        for number in range(40)
        for worker in ("one", "two")
    ]
    api.post("answers/", rows, 201)
    api.post("audit/", {"size": 5})
    api.post("guarantee/", {"accuracy": 0.9})
    while hit := audits.next_hit(project, requester):
        factories.submit(hit, {"names": word})
    assert api.get("guarantee/")["met"]
    assert sum(row["label"] == [] for row in api.rows("results/")) <= 4
    assert api.get("summary/")["sources"][0]["size"] == 5


def test_its_hits_are_called_so_show_progress_and_end_with_its_verdict(scene, client):
    client.force_login(scene.owner)
    address = reverse("work:audit", args=[scene.project.pk])
    audits.draw(scene.project, scene.owner, 20)
    assert "Audit 0 answered · 20 to go" in words(client.get(address))
    scene.label()
    assert "Nothing is left to audit" in words(client.get(address))

    scene.api.post("guarantee/", {"accuracy": 0.97})
    done, left = len(scene.label(hits=1)), scene.api.get("guarantee/")["to_label"]
    assert f"Guarantee {done} answered · about {left} to go" in words(client.get(address))
    scene.label()
    assert "The guarantee is met" in words(client.get(address))
