from datetime import timedelta

import numpy as np
import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from assignment import Answers, Task, Tree
from assignment.kinds.choice.task import ChoiceTask
from assignment.quality import review
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.fields import values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Feedback, Review
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import reviews
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits
from crowdplatform.work.assigning import handout
from tests import factories
from tests.api.client import Api
from tests.console import several_fields
from tests.console.page_forms import press
from tests.review import scenes
from tests.review.scenes import FLAGGED, SPLIT, fresh, question, queued, take
from tests.work.test_concurrency import at_once


@pytest.fixture
def project(requester):
    return scenes.disputed(requester)


@pytest.fixture
def lead(project):
    return scenes.reviewer(project)


@pytest.fixture
def split(project, lead):
    """The lead's review of a question on which one worker of three said “no”."""
    reviews.skip(take(project, lead), lead)
    return take(project, lead)


def open_queue(client, project):
    return client.get(reverse("admin:review", args=[project.pk]))


def test_dissent_counts_people_who_contradict_and_not_those_who_are_less_specific():
    task = ChoiceTask(Task(Tree([-1, 0, 0], ["Dog", "Beagle", "Whippet"])))
    machine = np.array([False, False, False, True])
    answers = Answers([0] * 4, range(4), [1, 0, 2, 2], n_questions=2, n_workers=4, machine=machine)
    assert review.dissent(task, np.array([1, 1]), answers).tolist() == pytest.approx([1 / 3, 0])


def test_each_sign_of_trouble_raises_the_doubt():
    confidence, dissent = np.array([0.95, 0.7, 0.95, 0.95]), np.array([0, 0, 0.4, 0])
    doubt = review.doubt(confidence, dissent, np.arange(4) == 3)
    assert (doubt[1:] > doubt[0]).all()
    flagged = review.with_flags(np.full(3, 0.1), np.array([0, 1, 1]), np.array([3, 3, 0]))
    assert flagged.tolist() == pytest.approx([0.1, 0.325, 1])


def test_the_queue_has_the_doubtful_questions_and_the_worst_first(project, lead):
    first, *rest = queued(project, lead)
    assert (first, set(rest)) == (FLAGGED, set(SPLIT))


def test_a_question_waits_for_its_first_answers_and_for_its_audit(project, lead):
    setup.update(project, project.owner, r_min=4)
    assert queued(project, lead) == [FLAGGED]
    audits.draw(project, lead, 20)
    assert queued(project, lead) == []


def test_reviewers_who_ask_at_once_get_different_questions(transactional_db, project):
    team = [scenes.reviewer(project, f"reviewer-{n}") for n in range(4)]
    taken = at_once(lambda user: take(project, user), [*team, *team])
    assert sorted(r.question.name for r in taken[:4] if r) == sorted([*SPLIT, FLAGGED])
    assert taken[:4] == taken[4:]


def test_an_overdue_hold_stands_until_another_takes_it(project, lead):
    client = scenes.signed_in(lead)
    page = open_queue(client, project)
    Review.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert take(project, project.owner).question.name == FLAGGED
    reply = press(client, page, "Accept", note="Mind the <end>")
    assert "no longer hold" in reply.text
    assert "Mind the &lt;end&gt;" in reply.text
    assert question(project, FLAGGED).role == "open"

    Review.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert "Accepted" in press(client, reply, "Accept").text


def test_a_decision_made_elsewhere_is_not_overwritten(project, lead, split):
    scenes.make_gold(project, split.question.name, "no")
    with pytest.raises(ValidationError, match="decided elsewhere"):
        reviews.decide(split, lead)
    assert take(project, lead).question != split.question


def test_a_reviewer_clears_the_queue_and_undoes_it_all(project, lead):
    client, no = scenes.signed_in(lead), factories.label(project, "no").pk
    page = open_queue(client, project)
    assert "It is &lt;cut&gt; off" in page.text
    page = press(client, page, "Accept")
    assert not question(project, FLAGGED).skips.filter(flagged=True)
    page = press(client, page, "Accept", note="Look again", **{"label.label-": no})
    page = press(client, page, "Withdraw")
    assert "Nothing to review" in page.text
    decided = project.reviews.order_by("pk")
    assert [r.state for r in decided] == ["accepted", "corrected", "withdrawn"]
    assert decided[1].question.known == {"label": no}
    assert {note.worker.name for note in Feedback.objects.all()} == {"worker-0", "worker-1"}

    for _ in range(3):
        page = press(client, page, "Undo")
    assert page.context["question"].name == FLAGGED
    assert len(page.context["skips"]) == 2
    assert set(queued(project, lead)) == {FLAGGED, *SPLIT}
    assert not Feedback.objects.exists()
    assert not project.workers.filter(has_news=True)
    assert verifying.faults(fresh(project)) == []


def test_a_note_that_would_reach_nobody_is_kept_and_decides_nothing(project, lead):
    client = scenes.signed_in(lead)
    page = press(client, open_queue(client, project), "Accept", note="Good eye")
    assert "reach nobody" in page.text
    assert "Good eye</textarea>" in page.text
    assert question(project, FLAGGED).role == "open"
    press(client, page, "Save", note="Good eye", to_all="on")
    assert Feedback.objects.get().worker.name == "worker-0"


def test_undo_leaves_a_later_decision_alone(project, lead, split):
    reviews.decide(split, lead)
    with pytest.raises(ValidationError, match="no such decision"):
        reviews.undo(split, project.owner)
    scenes.make_gold(project, split.question.name)
    with pytest.raises(ValidationError, match="changed since"):
        reviews.undo(split, lead)


def test_a_skipped_question_goes_to_a_colleague_and_stays_theirs(project, lead):
    skipped = reviews.skip(take(project, lead), lead)
    assert FLAGGED not in queued(project, lead)
    assert take(project, project.owner).question.name == FLAGGED
    with pytest.raises(ValidationError, match="Another reviewer"):
        reviews.undo(skipped, lead)
    assert FLAGGED not in queued(project, lead)


@pytest.mark.parametrize("policy", ["auto", "qf"])
def test_one_sent_back_is_asked_first_and_then_returns(requester, policy):
    project = scenes.disputed(requester, policy=policy)
    reviews.withdraw(take(project, requester), requester)
    name = reviews.send_back(take(project, requester), requester).question.name
    setup.update(project, requester, hit_size=1)
    hits = [factories.next_hit(factories.worker(project, f"late-{n}")) for n in range(2)]
    for hit in hits:
        assert name not in queued(project, requester)
        assert [asked.name for asked in handout.questions_of(hit)] == [name]
        factories.submit(hit, "no")
    assert name in queued(project, requester)


@pytest.mark.parametrize(
    ("limit", "reason"), [({"r_max": 3}, "as many answers"), ({"budget": 60}, "nothing to spare")]
)
def test_sending_back_keeps_to_the_managers_limits(project, lead, split, limit, reason):
    setup.update(project, project.owner, **limit)
    with pytest.raises(ValidationError, match=reason):
        reviews.send_back(split, lead)


def test_every_kind_of_field_is_accepted_as_it_was_shown(requester):
    project, client = scenes.of_every_kind(requester), scenes.signed_in(requester)
    page = open_queue(client, project)
    assert "Reason 1" in page.text
    asked = page.context["question"]
    decisions.overrule(project, requester, asked, factories.value(project, {"severity": 5}))
    press(client, open_queue(client, project), "Accept")
    asked.refresh_from_db()
    expected = several_fields.truth(asked.number) | {"severity": 5, "reason": None}
    assert (asked.role, values.public(project, asked.known)) == ("overruled", expected)

    done = project.reviews.get(state="accepted")
    reviews.undo(done, requester)
    asked.refresh_from_db()
    assert (asked.role, asked.known) == ("open", {"severity": 5})


def test_the_api_takes_decides_and_undoes(project, lead):
    api = Api.of(lead, project)
    offer = api.post("reviews/")
    assert "flagged" in offer["concerns"]
    assert (offer["waiting"], offer["review"]["label"]) == (3, "no")
    route = f"reviews/{offer['review']['id']}/"
    for bad in ({"decision": "correct"}, {"decision": "accept", "label": "yes"}):
        assert "label" in api.refusal("POST", f"{route}decision/", bad)["fields"]
    done = api.post(f"{route}decision/", {"decision": "correct", "label": "yes"})
    assert (done["state"], done["label"]) == ("corrected", "yes")
    assert "already" in api.refusal("POST", f"{route}decision/", {"decision": "skip"})["message"]
    assert api.rows("reviews/") == [done]
    again = api.post(f"{route}undo/")
    assert (again["state"], again["question"], again["label"]) == ("held", FLAGGED, "no")
    assert api.get(f"questions/{FLAGGED}/")["role"] == "open"


def test_the_feed_follows_a_settled_question_that_is_sent_back_or_corrected(requester):
    project = scenes.disputed(requester, settle_at=0.6)
    settling.run(project.pk)
    reviews.skip(take(project, requester), requester)
    sent = reviews.send_back(take(project, requester), requester, 1)
    settling.run(project.pk)
    hit = factories.next_hit(factories.worker(project, "late"))
    assert sent.question.number in hit.questions

    again = reviews.undo(sent, requester)
    refitting.refit(project.pk)
    settling.run(project.pk)
    reviews.decide(again, requester, factories.value(project, "no"))
    events = project.settlements.filter(question=sent.question).order_by("number")
    assert [e.reason for e in events] == ["confidence", "reopened", "confidence", "requester"]
    assert verifying.faults(fresh(project)) == []


def test_undo_goes_back_past_a_decision_that_someone_has_changed(project, lead):
    first, second = (reviews.decide(take(project, lead), lead) for _ in range(2))
    scenes.make_gold(project, second.question.name)
    client = scenes.signed_in(lead)
    page = press(client, open_queue(client, project), "Undo")
    assert f"“{first.question}” is yours again" in page.text
    assert question(project, second.question.name).role == "gold"


def test_undo_does_not_restart_a_project_that_has_reached_its_target(requester):
    project = scenes.disputed(requester, r_min=1, target_quality=0.5)
    assert (project.state, project.ending) == ("finished", "target")
    reviews.undo(reviews.decide(take(project, requester), requester), requester)
    assert factories.next_hit(factories.worker(project, "late")) == "finished"


def test_undo_takes_back_the_ending_that_the_decision_had_brought(requester):
    project = scenes.disputed(requester, r_max=3)
    withdrawal = reviews.withdraw(take(project, requester), requester)
    assert (withdrawal.question.name, fresh(project).ending) == (FLAGGED, "r_max")
    reviews.undo(withdrawal, requester)
    assert fresh(project).state == "running"
