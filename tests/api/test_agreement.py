"""From stored answers to the figures. The maths has its own tests, in tests/assignment/."""

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Question
from crowdplatform.projects.money import answer_counts
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting
from crowdplatform.results.quality import agreement
from crowdplatform.work import own_answers
from tests import factories
from tests.api.client import Api
from tests.assignment.test_agreement import simulated, theirs
from tests.console import several_fields
from tests.exchange.files import load

LABELS = ["a", "b", "c", "d", "e"]


def imported(owner, grid):
    project = factories.project(owner, LABELS, questions=grid.shape[1])
    rows = [f"q{q},w{w},{LABELS[int(grid[w, q])]}" for w, q in np.argwhere(~np.isnan(grid))]
    load(project, "\n".join(["question,worker,label", *rows]), "answers")
    return project, Api.of(owner, project)


def test_alpha_and_kappa_are_those_of_the_libraries(requester):
    grid = simulated()
    found = imported(requester, grid)[1].get("agreement/")
    assert found["low"] < found["alpha"] == theirs(grid)
    assert found["alpha"] < found["high"]
    assert len(found["pairs"]) == 15
    for pair in found["pairs"]:
        both = grid[[int(name[1:]) for name in pair["workers"]]]
        both = both[:, ~np.isnan(both.sum(axis=0))]
        assert pair["questions"] == both.shape[1]
        assert pair["kappa"] == pytest.approx(cohen_kappa_score(*both))
    for row in found["labels"]:
        assert row["alpha"] == theirs(
            np.where(np.isnan(grid), np.nan, grid == LABELS.index(row["label"]))
        )


def test_the_most_confused_labels_are_named(requester):
    found = imported(requester, np.array([[0, 1, 3, 4], [1, 0, 2, 4]]))[1].get("agreement/")
    assert [(row["labels"], row["questions"]) for row in found["confused"]] == [
        (["a", "b"], 2),
        (["c", "d"], 1),
    ]
    assert (found["first_answers"], found["caveats"]) == (None, [])


def test_uneven_overlap_is_corrected_for_and_told(requester):
    grid = simulated(workers=4, missing=0)
    grid[2:, grid[0] == grid[1]] = grid[1:, :3] = np.nan
    found = imported(requester, grid)[1].get("agreement/")
    assert found["first_answers"]["answers_each"] == 2
    assert found["first_answers"]["alpha"] == theirs(grid[:2])
    weighed, lone = found["caveats"]
    assert "Alpha of the first 2 answers" in weighed
    assert "only one answer (3)" in lone


def test_models_and_left_out_workers_do_not_count(requester):
    grid = simulated()
    project, api = imported(requester, grid)
    members.change(project.workers.get(name="w0"), requester, left_out=True)
    api.post("predictions/", [{"question": f"q{n}", "label": "a"} for n in range(80)], 201)
    found = api.get("agreement/")
    assert found["alpha"] == theirs(grid[1:])
    assert len(found["pairs"]) == 10


def test_a_large_project_is_sampled_alike_each_time_and_says_so(requester, monkeypatch):
    monkeypatch.setattr(agreement, "MOST_ANSWERS", 120)
    api = imported(requester, simulated(missing=0))[1]
    found = api.get("agreement/")
    agreement._drawn.cache_clear()
    assert found == api.get("agreement/")
    assert found["is_sample"]
    assert 18 <= found["questions"] <= 22
    assert f"sample of {found['questions']} of the 80" in found["caveats"][0]


def test_the_figures_follow_every_change_though_the_answers_are_kept_between_views(requester):
    project = factories.project(requester, questions=3, r_min=3)
    api, (ann, bob, cat) = Api.of(requester, project), factories.crowd(project, 3)

    def figures():
        found = api.get("agreement/")
        return found["answers"], {row["label"]: row["answers"] for row in found["labels"]}

    factories.work(ann, "yes")
    factories.submit(hit := factories.next_hit(bob), "yes")
    assert figures() == (6, {"yes": 6})
    own_answers.correct(hit, hit.keys[0], factories.value(project, "no"))
    assert figures() == (6, {"yes": 5, "no": 1})
    factories.work(cat, "no")
    assert figures() == (9, {"yes": 5, "no": 4})
    members.change(bob, requester, left_out=True)
    assert figures() == (6, {"yes": 3, "no": 3})
    correcting.delete(project, requester, [Question.objects.get(number=0).pk])
    assert figures() == (4, {"yes": 2, "no": 2})
    # An import's answers appear first, and its questions are recounted afterwards.
    Question.objects.update(answer_count=0, counted_answers=0)
    assert figures() == (0, {})
    with locked(project.pk) as current:
        answer_counts.recount(current, Question.objects.values("pk"))
    assert figures() == (4, {"yes": 2, "no": 2})


def test_each_kind_of_field_is_measured_at_its_level(requester):
    api = Api.of(requester, several_fields.answered(requester))
    keys = ["verdict", "tags", "severity", "better"]
    found = {key: api.get(f"agreement/?field={key}") for key in keys}
    assert [found[key]["level"] for key in keys] == ["nominal", "set", "interval", "nominal"]
    assert found["verdict"]["alpha"] == 1
    assert {row["label"] for row in found["tags"]["labels"]} == set(several_fields.TAGS)
    ratings = np.array([1 + np.arange(6) % 4] * 4) + np.array([[0], [0], [0], [1]])
    assert found["severity"]["alpha"] == pytest.approx(krippendorff.alpha(ratings))
    # The careful saw the replies in different orders, and meant the same.
    careful = [pair for pair in found["better"]["pairs"] if "biased" not in pair["workers"]]
    assert [pair["kappa"] for pair in careful] == [1, 1, 1]
    api.get("agreement/?field=reason", 400)
    api.get("agreement/?field=absent", 400)


@pytest.mark.parametrize("questions", [0, 3])
def test_without_answers_there_are_no_figures(requester, questions):
    found = Api.of(requester, factories.project(requester, questions=questions)).get("agreement/")
    assert (found["alpha"], found["pairs"], found["questions"]) == (None, [], 0)
