import pytest

from crowdplatform.projects.models import Project, Question
from crowdplatform.results.model_workers import next_questions
from crowdplatform.results.refit import summary
from tests import factories
from tests.api.client import Api
from tests.learning.scenes import TOPICS, catch_up, headlines, learning


def predict(project, numbers):
    """Have the model answer these questions, and return it with the project as it then is."""
    rows = [{"question": f"q{n}", "label": list(TOPICS)[n % 2], "model": "llm"} for n in numbers]
    Api.of(project.owner, project).post("predictions/", rows, 201)
    return Project.objects.get(pk=project.pk), project.workers.get(kind="model")


def test_with_learning_off_every_question_is_asked_once_and_gold_first(requester):
    project = learning(requester, 30, learn=False, r_min=1)
    Api.of(requester, project).post("gold/", [{"question": "q7", "label": "money"}], 200)
    project, model = predict(project, [0])
    found = next_questions(project, model, 100, skip=[3])
    assert found.numbers[0] == 7
    assert sorted(found.numbers) == [n for n in range(1, 30) if n != 3]
    project, model = predict(project, found.numbers)
    assert next_questions(project, model, 100, skip=[3]).state == "done"


def test_with_learning_on_the_model_gets_a_first_round_and_stops_once_content_is_sure(requester):
    project, model = predict(learning(requester, 400), [0])
    first = next_questions(project, model, 1000)
    assert len(first.numbers) == 99
    project, model = predict(project, first.numbers)
    assert next_questions(project, model, 1000).state == "wait"

    project = catch_up(project)
    assert next_questions(project, model, 1000).state == "done"
    figures = summary.read(project)
    assert (figures.decided_by["model"], figures.decided_by["content"]) == (100, 300)
    assert [each.verdict for each in figures.stand_ins] == ["too_early"]


@pytest.mark.parametrize("skipped", [0, 1])
def test_a_new_question_is_asked_only_if_content_is_unsure_of_it(requester, skipped):
    project, model = predict(learning(requester, 400), range(120))
    factories.add_questions(
        catch_up(project), [*headlines(5, 400), {"text": "goal loan"}, {"text": ""}]
    )
    project = Project.objects.get()
    assert next_questions(project, model, 10).state == "wait"
    blank = Question.objects.order_by("number").last().number
    found = next_questions(catch_up(project), model, 10, skip=[blank] * skipped)
    assert set(found.numbers) - {blank - 1} == (set() if skipped else {blank})
