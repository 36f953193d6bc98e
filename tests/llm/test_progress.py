"""What a model's page counts and lists."""

import pytest

from crowdplatform.llm import managing, progress
from crowdplatform.llm.progress import Progress
from crowdplatform.projects import feed
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Question, Settlement
from crowdplatform.projects.questions import correcting, decisions
from tests import factories
from tests.api.client import Api
from tests.console.scenes import url
from tests.llm.scenes import add, work


def tried(requester, server, **settings):
    """A model has had q0 to q5, and failed at q1 and q2. Six more questions came afterwards."""
    project = factories.project(requester, questions=6, **settings)
    server.answer = lambda request: {
        "label": "maybe" if any(f"Question {n}" in request.item for n in (1, 2)) else "yes"
    }
    model = work(managing.try_out(add(project), requester, "sample"))
    factories.add_questions(project, 6)
    return project, model, list(Question.objects.order_by("number"))


@pytest.mark.parametrize("settles", [False, True])
def test_the_estimate_counts_the_questions_that_are_still_to_be_asked(requester, server, settles):
    project, model, questions = tried(requester, server)
    decisions.withdraw(project, requester, questions[0])
    decisions.withdraw(project, requester, questions[6])
    correcting.delete(project, requester, [questions[1].pk, questions[7].pk])
    decisions.overrule(project, requester, questions[8], factories.value(project, "no"))
    if settles:
        with locked(project.pk) as current:
            sure = Settlement.Reason.CONFIDENCE
            feed.settle(current, [feed.Decision(questions[n], sure, {}) for n in (3, 9)])
    project.refresh_from_db()
    assert project.settled_count == 2 * settles
    assert progress.estimate(Progress.of(project, model)).questions == 4 - settles


def test_replies_are_listed_by_outcome_and_by_whether_they_differ(requester, server, client):
    project, model, questions = tried(requester, server)
    work(managing.try_out(add(project, name="other"), requester, "sample"))
    for number, label in {3: "no", 4: "yes", 9: "no"}.items():
        decisions.overrule(project, requester, questions[number], factories.value(project, label))
    client.force_login(requester)
    wanted = {"": range(6), "failed": [1, 2], "differs": [3]}
    for show, numbers in wanted.items():
        page = client.get(url("model", project, model.pk), {"show": show}).context["page"]
        assert sorted(reply.question.number for reply in page) == list(numbers)
        assert page.paginator.count == len(numbers)
    api = Api.of(requester, project)
    for outcome, count in {"failed": 2, "invalid": 2, "answered": 4, "error": 0}.items():
        assert len(api.rows(f"models/{model.pk}/replies/?outcome={outcome}")) == count
