import pytest

from crowdplatform.projects.models import Project
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.predictions import distributions
from tests import factories
from tests.api.client import Api, file


@pytest.fixture
def api(requester):
    return Api.of(requester, factories.project(requester, ["cat", "dog", "fox"], questions=3))


def stored():
    project = Project.objects.get()
    return (
        distributions(project, project.main_field, Evidence.of_project(project).ids)
        .toarray()
        .round(3)
    )


@pytest.mark.parametrize(
    "table",
    [
        "question,p(cat),p(dog),p(fox)\nq0,0.5,0.45,0.05\n",
        "question,fox,dog,cat\nq0,5%,45%,50%\n",
        "question,label,confidence,p_cat,p_dog,p_fox,score_logit\nq0,cat,0.5,.5,.45,.05,3.2\n",
        "question,label,prob_cat,prob_dog,prob_fox,prob_typo\nq0,cat,.5,.45,.05,0.1\n",
    ],
)
def test_a_files_whole_distribution_is_kept(api, table):
    assert api.import_files(file("model.csv", table), kind="predictions")["added"] == 1
    assert stored()[0].tolist() == pytest.approx([0.5, 0.45, 0.05])


def test_the_runner_up_shows_in_the_result_and_other_questions_get_none(api):
    rows = [
        {"question": "q0", "distribution": {"cat": 0.5, "dog": 0.49, "fox": 0.01}},
        {"question": "q1", "distribution": {"cat": 0.5, "dog": 0.01, "fox": 0.49}},
    ]
    api.post("predictions/", rows, 201)
    first, second, third = api.rows("results/")
    assert [chance["label"] for chance in first["distribution"]][-1] == "fox"
    assert [chance["label"] for chance in second["distribution"]][-1] == "dog"
    assert third["label"] is None


@pytest.mark.parametrize("row", [{}, {"distribution": {"cow": 1}}, {"distribution": {"cat": 2}}])
def test_a_prediction_needs_a_label_or_a_sound_distribution(api, row):
    api.post("predictions/", [{"question": "q0"} | row], 400)
    assert api.rows("answers/") == []
