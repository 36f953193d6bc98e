"""Overruling, relabelling and withdrawing many questions, and undoing that."""

from itertools import permutations

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects import steps
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import deleting, setup
from crowdplatform.projects.models import BulkEdit, BulkEditPart, Project, Question
from crowdplatform.projects.questions import bulk_decisions, correcting, decisions
from crowdplatform.results import bulk_edits
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.feed.scenes import feed_of, judge, question

TEXTS = ["A refund", "Refund me", "No refund?", "Thanks", "Fine", "Good"]


@pytest.fixture
def project(requester):
    """Questions 0 to 3 have the result "yes", and the others have none."""
    made = factories.project(
        requester, ("yes", "no", "maybe"), [{"text": text} for text in TEXTS], r_max=2
    )
    rows = [{"question": f"q{n}", "worker": "w", "label": "yes"} for n in range(4)]
    Api.of(requester, made).post("answers/", rows, 201)
    return fresh(made)


@pytest.fixture
def api(project):
    return Api.of(project.owner, project)


def fresh(project):
    return Project.objects.get(pk=project.pk)


def facts(project):
    project = fresh(project)
    assert verifying.faults(project) == []
    rows = Question.objects.order_by("number").values_list(*decisions.FACTS)
    return list(rows), project.shortfall, project.gold_count, project.state


def decided(project):
    facts(project)
    kind = fresh(project).main_field.type
    return {
        q.number: kind.text(q.known["label"]) if q.role == "overruled" else q.role
        for q in Question.objects.exclude(role="open")
    }


def start(project, action, label=None, numbers=range(6)):
    project = fresh(project)
    value = label and factories.value(project, label)["label"]
    return bulk_edits.start(
        project, project.owner, action, numbers, project.main_field, value=value
    )


@pytest.mark.parametrize(
    ("body", "outcome"),
    [
        ({"action": "overrule"}, {0: "gold", 1: "withdrawn", 2: "maybe", 3: "yes"}),
        (
            {"action": "relabel", "value": "no"},
            {0: "gold", 1: "withdrawn", 2: "no", 3: "no", 4: "no", 5: "no"},
        ),
        ({"action": "withdraw"}, dict.fromkeys(range(6), "withdrawn")),
    ],
)
def test_each_action_changes_what_it_should_and_is_undone_exactly(project, api, body, outcome):
    api.post("gold/", [{"question": "q0", "label": "yes"}])
    api.patch("questions/q1/", {"role": "withdrawn"})
    api.patch("questions/q2/", {"role": "overruled", "label": "maybe"})
    before, was = facts(project), decided(project)
    edit = api.post("bulk-edits/", body | {"everything": True}, 201)
    assert decided(project) == outcome
    changed = len(outcome.items() - was.items())
    assert (edit["state"], edit["selected"], edit["changed"]) == ("done", 6, changed)
    for _ in range(2):
        undone = api.post(f"bulk-edits/{edit['id']}/undo/")
        assert (undone["state"], undone["restored"]) == ("undone", changed)
    assert facts(project) == before


def test_the_api_selects_by_search_filter_and_id_and_never_everything_by_mistake(project, api):
    body = {"action": "withdraw"}
    for query, wrong in [("", {}), ("?qq=x", {}), ("?q=", {}), ("", {"questions": []})]:
        api.refusal("POST", f"bulk-edits/{query}", body | wrong)
    assert "no “q9”" in api.refusal("POST", "bulk-edits/", body | {"questions": ["q9"]})["message"]
    api.refusal("POST", "bulk-edits/?q=refund", {"action": "relabel"})
    api.refusal("POST", "bulk-edits/?q=refund", {"action": "overrule", "value": "no"})
    assert decided(project) == {}
    assert [row["question"] for row in api.rows("results/?q=REFUND&limit=2")] == ["q0", "q1", "q2"]
    api.post("bulk-edits/?q=refund&label=yes", body | {"questions": ["q1", "q3"]}, 201)
    assert decided(project) == {1: "withdrawn"}
    assert [row["id"] for row in api.rows("questions/?q=refund&role=open&limit=1")] == ["q0", "q2"]


def test_the_gallery_edits_a_whole_filter_or_the_ticked_and_undoes_it(client, project):
    client.force_login(project.owner)
    address = reverse("admin:results", args=[project.pk])
    page = client.get(address, {"q": "refund"})
    assert "Select all 3" in page.text
    assert "Tick at least one" in press(client, page, "Withdraw").text
    assert "Choose the value" in press(client, page, "Relabel", everything="on").text
    assert "tick each result" in press(client, page, "Make gold", everything="on").text
    page = press(client, page, "Relabel", everything="on", value="no")
    assert "Relabelled 3 questions as “no”." in page.text
    assert decided(project) == dict.fromkeys(range(3), "no")
    page = press(client, page, "Undo")
    assert (decided(project), page.request["QUERY_STRING"]) == ({}, "q=refund")

    page = client.get(address)
    on_screen = f"{question(project, 'q3').pk}:{factories.label(project, 'maybe').pk}"
    ticks = {"question": on_screen, "without_result": question(project, "q5").pk}
    assert "Passed over 1" in press(client, page, "Overrule as shown", **ticks).text
    assert decided(project) == {3: "maybe"}
    listed = client.get(reverse("admin:bulk-edits", args=[project.pk])).text
    assert (listed.count("Undone."), listed.count(">Undo<")) == (1, 1)


def test_an_undo_leaves_what_was_changed_or_deleted_since(project, api):
    api.patch("questions/q2/", {"role": "overruled", "label": "maybe"})
    edit = start(project, "relabel", "no")
    api.patch("questions/q0/", {"role": "overruled", "label": "yes"})
    correcting.delete(project, project.owner, [question(project, "q1").pk])
    label_edits.delete(fresh(project), project.owner, factories.label(project, "maybe"))
    assert bulk_edits.undo(edit, project.owner).restored == 3
    assert decided(project) == {0: "yes", 1: "withdrawn", 2: "no"}


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_edits_of_the_same_questions_are_undone_in_any_order(project, order):
    before = facts(project)
    edits = [
        start(project, "overrule"),
        start(project, "relabel", "no", [2, 3, 4]),
        start(project, "withdraw", numbers=[1, 3, 4, 5]),
    ]
    for at in order:
        bulk_edits.undo(edits[at], project.owner)
    assert facts(project) == before


def test_an_undo_in_the_list_returns_to_it_and_says_what_was_left(client, project, api):
    start(project, "relabel", "no")
    api.patch("questions/q0/", {"role": "withdrawn"})
    client.force_login(project.owner)
    address = reverse("admin:bulk-edits", args=[project.pk])
    page = press(client, client.get(address), "Undo")
    assert page.request["PATH_INFO"] == address
    assert "undone for 5 of its 6 questions" in page.text
    assert (
        "which had changed 6 questions." in client.get(reverse("admin:log", args=[project.pk])).text
    )


def test_the_feed_tells_of_an_edit_and_of_its_undoing(project):
    setup.update(project, project.owner, settle_at=0.999)
    judge(project)
    bulk_edits.undo(start(project, "relabel", "no", [4]), project.owner)
    told = [(event["question"], event["reason"], event["label"]) for event in feed_of(project)]
    assert told == [("q4", "requester", "no"), ("q4", "reopened", None)]


def test_only_the_chosen_field_is_decided(requester):
    specs = [
        {"key": "a", "labels": ["x", "y"]},
        {"key": "b", "kind": "multi", "labels": ["u", "v"]},
    ]
    project = factories.project(requester, questions=2, specs=specs)
    api = Api.of(requester, project)
    api.post(
        "bulk-edits/?field=b", {"action": "relabel", "value": ["u", "v"], "everything": True}, 201
    )
    rows = [(row["role"], row["values"]) for row in api.rows("questions/")]
    assert rows == [("open", {"a": None, "b": ["u", "v"]})] * 2
    facts(project)


@pytest.fixture
def in_steps(monkeypatch):
    """An edit of six questions is large, and its third step crashes once."""
    monkeypatch.setattr(bulk_edits, "AT_ONCE", 2)
    monkeypatch.setattr(steps, "SMALLEST_STEP", 1)
    withdraw, calls = bulk_decisions.withdraw, []

    def crashing(project, ids):
        calls.append(ids)
        changes = withdraw(project, ids)
        if len(calls) == 3:
            raise ConnectionError
        return changes

    monkeypatch.setattr(bulk_decisions, "withdraw", crashing)


@pytest.mark.parametrize("then", ["goes on", "is undone", "is renumbered", "is deleted"])
@pytest.mark.usefixtures("in_steps")
def test_a_large_edit_is_whole_at_each_step(project, then):
    before, edit = facts(project), start(project, "withdraw")
    assert (list(bulk_edits.due()), decided(project)) == ([edit], {})
    with pytest.raises(ConnectionError):
        bulk_edits.run(edit.pk)
    assert decided(project) == {0: "withdrawn", 1: "withdrawn"}
    if then == "is undone":
        bulk_edits.undo(edit, project.owner)
    elif then == "is renumbered":
        Project.objects.update(numbering=9)
    elif then == "is deleted":
        deleting.delete(project)
    bulk_edits.run(edit.pk)
    assert not bulk_edits.due()
    if then == "goes on":
        assert (len(decided(project)), BulkEdit.objects.get().changed) == (6, 6)
    elif then == "is renumbered":
        assert "stopped 4 short" in bulk_edits.in_words(BulkEdit.objects.get())
    else:
        assert not BulkEditPart.objects.exists()
        assert then == "is deleted" or facts(project) == before


def test_marks_cannot_be_relabelled(requester):
    specs = [{"key": "names", "kind": "spans", "labels": ["a", "b"]}]
    project = factories.project(requester, specs=specs)
    with pytest.raises(ValidationError, match="point at places"):
        bulk_edits.start(project, requester, "relabel", [0], project.main_field, value=[])
