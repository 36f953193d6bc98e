"""Each field of a worker's or a model's answer may come from an import of its own."""

import numpy as np
import pytest
from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import undoing
from crowdplatform.projects.models import Answer
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.predictions import distributions
from tests.api.client import Api
from tests.by_field.scenes import faults, known, overrule, public, question
from tests.exchange.files import load


def said(project):
    return public(project, Answer.objects.get().values)


def stated(project, key):
    """The confidence and the probabilities that the field's model is given."""
    project.refresh_from_db()
    whole = Evidence.of_project(project)
    shares = distributions(project, project.fields[key], whole.ids).toarray()[0]
    return [round(float(each), 3) for each in np.append(whole.confidence(key), shares[shares > 0])]


@pytest.mark.parametrize("replace", [False, True])
@pytest.mark.parametrize(("kind", "who"), [("answers", "worker"), ("predictions", "model")])
def test_a_second_field_joins_the_first(form, kind, who, replace):
    load(form, f"question,{who},verdict\nq0,ann,keep\n", kind)
    job = load(form, f"question,{who},tone\nq0,ann,calm\n", kind, choices={"replace": replace})
    assert (job.added, job.skipped, faults(form)) == (1, 0, [])
    assert said(form) == {"verdict": "keep", "tone": "calm"}
    load(form, f"question,{who},tone\nq0,ann,sad\n", kind, choices={"replace": replace})
    assert said(form) == {"verdict": "keep", "tone": "sad" if replace else "calm"}


def test_one_file_may_give_each_field_a_row(form):
    load(form, "question,worker,verdict,tone\nq0,ann,keep,\nq0,ann,,calm\nq0,ann,,sad\n", "answers")
    assert (said(form), faults(form)) == ({"verdict": "keep", "tone": "calm"}, [])


def test_an_undo_takes_back_its_own_field_and_never_another(form):
    first, second, _ = (
        load(form, f"question,worker,{key}\nq0,ann,{value}\n", "answers")
        for key, value in [("verdict", "remove"), ("tone", "sad"), ("reason", "spam")]
    )
    with pytest.raises(ValidationError, match="added fields to its answers"):
        undoing.undo(first, form.owner)
    undoing.undo(second, form.owner)
    assert said(form) == {"verdict": "remove", "reason": "spam"}


def test_an_undo_does_not_take_a_field_that_came_through_the_api(form):
    job = load(form, "question,worker,verdict\nq0,ann,keep\n", "answers")
    row = {"question": "q0", "worker": "ann", "values": {"tone": "sad"}}
    Api.of(form.owner, form).post("answers/", [row], 201)
    with pytest.raises(ValidationError, match="through the API"):
        undoing.undo(job, form.owner)


def test_each_field_keeps_its_own_probabilities_from_files(form):
    header = "question,model,"
    load(form, f"{header}p(keep),p(remove)\nq0,m,0.9,0.1\n", "predictions")
    load(form, f"{header}p(calm),p(angry),p(sad)\nq0,m,0.1,0.3,0.6\n", "predictions")
    assert said(form) == {"verdict": "keep", "tone": "sad"}
    assert stated(form, "verdict") == [0.9, 0.9, 0.1]
    assert stated(form, "tone") == [0.6, 0.1, 0.3, 0.6]


def test_the_api_replaces_a_prediction_only_when_told_to(form):
    api = Api.of(form.owner, form)
    tone = {"distributions": {"tone": {"calm": 0.7, "sad": 0.3}}}
    for row in ({"distribution": {"keep": 0.9, "remove": 0.1}}, tone):
        assert api.post("predictions/", [{"question": "q0"} | row], 201)["added"] == 1
    newer = [{"question": "q0", "distribution": {"keep": 0.2, "remove": 0.8}}]
    assert api.post("predictions/", newer, 201)["skipped"] == 1
    assert said(form) == {"verdict": "keep", "tone": "calm"}
    reply = api.post("predictions/?replace=true", newer, 201)
    assert reply["notes"] == ["1 prediction replaced what was imported before."]
    assert said(form) == {"verdict": "remove", "tone": "calm"}
    assert (stated(form, "verdict"), stated(form, "tone")) == ([0.8, 0.2, 0.8], [0.7, 0.7, 0.3])
    wrong = [{"question": "q0", "distributions": {"tone": {"keep": 1}}}]
    assert "0.distributions" in api.refusal("POST", "predictions/", wrong)["fields"]


def test_gold_for_one_field_leaves_the_overrule_of_another_and_can_be_undone(form):
    overrule(form, tone="sad")
    job = load(form, "question,verdict,tone\nq0,keep,calm\n", "gold")
    assert (known(form), list(question(form).gold)) == (
        {"verdict": "keep", "tone": "sad"},
        ["verdict"],
    )
    undoing.undo(job, form.owner)
    assert (known(form), question(form).role, faults(form)) == ({"tone": "sad"}, "open", [])
