import pytest

from crowdplatform.results.refit import refitting
from tests import factories


def by_parity(question):
    return "no" if question.number % 2 else "yes"


def ids(rows):
    return [row["question"] for row in rows]


def test_with_no_answers_what_is_not_defined_is_null(api):
    result = api.rows("results/")[0]
    assert (result["label"], result["confidence"], result["distribution"]) == (None, None, [])
    summary = api.get("summary/")
    assert summary["estimate"] is summary["audit"] is summary["krippendorff_alpha"] is None


def test_results_are_filtered_across_pages(api, worker):
    factories.work(worker, by_parity)
    assert ids(api.rows("results/?label=no&limit=2")) == ["q1", "q3", "q5", "q7", "q9"]
    api.patch("questions/q2/", {"role": "overruled", "label": "yes"})
    assert ids(api.rows("results/?min_confidence=1")) == ["q2"]
    assert ids(api.rows("results/?label=no&question=q9&limit=1")) == ["q9"]
    distribution = api.rows("results/?question=q0")[0]["distribution"]
    assert sum(chance["probability"] for chance in distribution) == pytest.approx(1)


def test_a_question_is_withdrawn_and_opened_again(api):
    api.patch("questions/q1/", {"role": "withdrawn"})
    assert [row["id"] for row in api.rows("questions/?role=withdrawn")] == ["q1"]
    assert api.patch("questions/q1/", {"role": "open"})["role"] == "open"
    assert "label" in api.refusal("PATCH", "questions/q1/", {"role": "gold"})["fields"]


def test_gold_with_an_unknown_question_sets_none(api):
    rows = [{"question": "q0", "label": "no"}, {"question": "q99", "label": "no"}]
    assert "1.question" in api.refusal("POST", "gold/", rows)["fields"]
    assert api.post("gold/", rows[:1]) == {"gold_count": 1}


def test_an_audit_measures_the_results(api, project, worker):
    factories.work(worker, by_parity)
    assert api.post("audit/", {"size": 10}) == {"drawn": 10, "waiting": 10}
    while hit := api.post("audit/hits/")["hit"]:
        api.answer(hit, "yes")
    refitting.refit(project.pk)
    summary = api.get("summary/")
    assert (summary["audit"]["value"], summary["audit"]["size"]) == (0.5, 10)
    assert {"label": "yes", "results": 10} in summary["label_counts"]
