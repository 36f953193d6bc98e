"""Where a record has at most one match, no decision gives it two."""

import pytest
from django.core.exceptions import ValidationError

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.records import one_match
from crowdplatform.results import bulk_edits
from tests import factories
from tests.api.client import Api, file
from tests.matching import scenes

RIGHT, RIVAL = "a | b", "a | c"
REFUSAL = "“a (left)” would have two"


@pytest.fixture
def project(requester):
    sides = {"a": "left", "b": "right", "c": "right"}
    rows = [{"id": id, "data": {"name": f"Old Oak Inn {id}"}, "side": sides[id]} for id in sides]
    yield (made := scenes.project(requester, rows, match="between", one_each=True, r_min=1))
    assert verifying.faults(scenes.fresh(made)) == []


@pytest.fixture
def api(requester, project):
    return Api.of(requester, project)


def matches(project):
    return {each.name for each in Question.objects.all() if one_match.is_match(project, each)}


def relabel(api, label, *questions, status=201):
    body = {"action": "relabel", "value": label, "questions": questions}
    return api.post("bulk-edits/", body, status)


def overrule(project, name, label):
    question = Question.objects.get(name=name)
    decisions.overrule(project, project.owner, question, factories.value(project, label))


def gold_file(api, *rows, **choices):
    text = "\n".join(["question,label", *rows])
    return api.import_files(file("gold.csv", text), kind="gold", **choices)


def test_a_selection_with_two_matches_of_one_record_is_refused_whole(api, project):
    assert REFUSAL in str(relabel(api, "same", RIGHT, RIVAL, status=400))
    gold = [{"question": name, "label": "same"} for name in (RIGHT, RIVAL)]
    assert REFUSAL in str(api.post("gold/", gold, 400))
    assert REFUSAL in gold_file(api, f"{RIGHT},same", f"{RIVAL},same")["error"]
    assert matches(project) == set()


def test_no_way_of_deciding_adds_a_second_match(api, project):
    relabel(api, "same", RIGHT)
    assert REFUSAL in str(relabel(api, "same", RIVAL, status=400))
    assert REFUSAL in str(api.post("gold/", [{"question": RIVAL, "label": "same"}], 400))
    assert REFUSAL in str(api.post("clusters/join/", {"records": [{"id": "a"}, {"id": "c"}]}, 400))
    with pytest.raises(ValidationError, match="would have two"):
        overrule(project, RIVAL, "same")
    relabel(api, "same", RIGHT)
    assert matches(project) == {RIGHT}


def test_a_match_can_move_in_one_request_or_once_it_is_withdrawn(api, project):
    overrule(project, RIGHT, "same")
    moved = [{"question": RIVAL, "label": "same"}, {"question": RIGHT, "label": "different"}]
    api.post("gold/", moved)
    api.post("bulk-edits/", {"action": "withdraw", "questions": [RIVAL]}, 201)
    overrule(project, RIGHT, "same")
    assert matches(project) == {RIGHT}


def test_a_bulk_edit_under_way_passes_over_a_second_match(project, requester):
    overrule(project, RIGHT, "same")
    project, number = scenes.fresh(project), Question.objects.get(name=RIVAL).number
    shown = {number: project.labels.ids[one_match.SAME]}
    edit = bulk_edits.start(
        project, requester, "overrule", [number], project.main_field, shown=shown
    )
    assert (edit.state, edit.changed, matches(project)) == ("done", 0, {RIGHT})
    assert "second match" in bulk_edits.in_words(edit)


def test_no_undo_brings_back_a_match_that_has_been_replaced(api, project):
    overrule(project, RIGHT, "same")
    edit = relabel(api, "different", RIGHT)
    overrule(project, RIVAL, "same")
    assert api.post(f"bulk-edits/{edit['id']}/undo/")["state"] == "undone"
    assert matches(project) == {RIVAL}

    split = api.post("clusters/split/", {"records": [{"id": "a"}]}, 201)
    overrule(project, RIGHT, "same")
    assert REFUSAL in str(api.post(f"mends/{split['id']}/undo/", status=400))

    job = gold_file(api, f"{RIGHT},different", replace=True)
    overrule(project, RIVAL, "same")
    assert REFUSAL in str(api.post(f"imports/{job['id']}/undo/", status=400))
    assert matches(project) == {RIVAL}


def test_the_setting_is_refused_while_a_record_has_two(api, project):
    api.patch("", {"one_each": False})
    relabel(api, "same", RIGHT, RIVAL)
    assert REFUSAL in str(api.patch("", {"one_each": True}, 400))
    Project.objects.update(one_each=True)
    assert "second match" in str(verifying.faults(scenes.fresh(project)))
    relabel(api, "different", RIVAL)
