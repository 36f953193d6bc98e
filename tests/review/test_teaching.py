import pytest
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Media, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import lessons, notes
from crowdplatform.work import consenting
from crowdplatform.work.assigning import gold
from crowdplatform.work.training import feedback
from tests import factories
from tests.api.client import Api
from tests.console import several_fields
from tests.console.page_forms import press
from tests.exchange.files import load
from tests.review import scenes
from tests.review.scenes import fresh, make_gold, question, signed_in

WHY = "Odd <numbers> are yes"
ESCAPED = "Odd &lt;numbers&gt; are yes"


def visit(worker, page, *args):
    address = reverse(f"work:{page}", args=[worker.project_id, *args])
    return signed_in(worker.user).get(address, follow=True)


def drawn(project, worker):
    """The numbers of the gold that the worker's quiz could have."""
    project = fresh(project)
    project.quiz_size = 50
    return sorted(gold.for_quiz(project, worker))


def test_practice_comes_first_shows_the_answer_and_counts_for_nothing(project, worker):
    make_gold(project, "q1", use="practice", explanation=WHY)
    make_gold(project, "q3", use="practice")
    client, yes, no = signed_in(worker.user), *project.labels.ids
    page = visit(worker, "hit")
    assert "Question 1 of 2" in page.text
    assert "numbers" not in page.text
    verdict = press(client, page, "Submit", **{"label.label-practice": no})
    assert "Not quite" in verdict.text
    assert ESCAPED in verdict.text
    press(client, page, "Submit", **{"label.label-practice": yes})  # The first try stands.

    page = visit(worker, "hit")
    assert "Question 2 of 2" in page.text
    assert "That is right" in press(client, page, "Submit", **{"label.label-practice": yes}).text
    assert visit(worker, "hit").context["mode"] == "work"
    assert "1&nbsp;of&nbsp;2" in visit(worker, "feedback").text
    assert (Answer.objects.count(), fresh(project).spent) == (0, 0)


def test_gold_either_checks_or_teaches(project, worker):
    secret, taught = make_gold(project, "q1", explanation=WHY), make_gold(project, "q3")
    lessons.change(project, project.owner, taught, use="practice")
    assert drawn(project, worker) == [1]
    lessons.change(project, project.owner, taught, use="check")  # Nobody has seen it yet.
    assert drawn(project, worker) == [1, 3]

    lessons.change(project, project.owner, taught, use="practice")
    assert "Question 1<" not in visit(worker, "try", secret.pk).text
    Api.of(worker.user, project).refusal("POST", f"practice/{secret.pk}/", {"label": "no"}, 404)
    with pytest.raises(ValidationError, match="has been shown it"):
        lessons.change(project, project.owner, taught, use="check")
    decisions.reopen(project, project.owner, taught)
    make_gold(project, "q3")
    assert drawn(project, worker) == [1]


def test_the_quiz_keeps_enough_gold_and_its_holder_cannot_look_it_up(project, worker):
    first = make_gold(project, "q1")
    setup.update(project, project.owner, quiz_size=1)
    with pytest.raises(ValidationError, match="The quiz needs"):
        lessons.change(project, project.owner, first, use="practice")
    quiz = factories.next_hit(worker)
    make_gold(project, "q3")
    lessons.change(project, project.owner, first, use="practice")
    api = Api.of(worker.user, project)
    assert api.post("practice/")["question"] is None
    factories.submit(quiz)
    assert api.post("practice/")["question"]["id"] == first.pk


def test_practice_has_every_kind_of_field_and_names_no_column(requester):
    rows = [several_fields.row(number) for number in range(2)]
    project = factories.project(requester, questions=rows, specs=several_fields.specs())
    right = several_fields.truth(1)
    make_gold(project, "q1", right, use="practice")
    worker = factories.worker(project, "learner")
    api = Api.of(worker.user, project)
    asked = api.post("practice/")["question"]
    assert set(asked["data"]) == {"prompt", "a", "b"}
    verdict = api.post(f"practice/{asked['id']}/", {"values": right | {"better": "B"}})
    assert (verdict["is_right"], verdict["right"]["better"]) == (False, "A")
    lines = visit(worker, "try", asked["id"]).context["example"].lines
    assert [line.right for line in lines] == ["harmful", "rude", "2", "A"]


def test_a_note_reaches_its_worker_alone_with_the_right_answer(requester):
    project = scenes.disputed(requester)
    other, _, worker = project.workers.order_by("number")
    decisions.overrule(project, requester, question(project, "q3"), factories.value(project, "yes"))
    client = signed_in(scenes.reviewer(project))
    page = client.get(reverse("admin:notes", args=[project.pk, worker.pk]))
    assert "Not read" in press(client, page, "Send", text=WHY, question="q3").text

    assert "written you a note" in visit(worker, "hit").text
    page = visit(worker, "feedback")
    assert ESCAPED in page.text
    assert page.context["notes"][0].example.lines[0][1:4] == ("no", "yes", 0)
    assert "written you a note" not in visit(worker, "hit").text
    assert ESCAPED not in visit(other, "feedback").text
    make_gold(project, "q3")
    assert drawn(project, factories.worker(project, "newcomer")) == []

    members.change(worker, requester, blocked=True)
    page = visit(worker, "feedback")
    assert ESCAPED in page.text
    assert "Question 3" not in page.text


def test_nothing_is_told_of_gold_until_it_is_retired(requester):
    project = scenes.disputed(requester)
    worker = project.workers.get(name="worker-2")
    notes.write(worker, requester, "It is yes", question(project, "q3"))
    secret = make_gold(project, "q3", explanation=WHY)
    file = default_storage.save("picture.png", ContentFile(b"picture"))
    media = Media.objects.create(project=project, file=file, content_type="image/png")
    Question.objects.filter(pk=secret.pk).update(media={"text": media.pk})
    api = Api.of(worker.user, project)

    with pytest.raises(ValidationError, match="gold in use"):
        notes.write(worker, requester, "Really", secret)
    assert api.get("feedback/") == {"notes": [], "mistakes": [], "standing": None}
    assert visit(worker, "lesson-media", secret.pk, 0).status_code == 404

    Api.of(requester, project).call("PATCH", "lessons/q3/", {"use": "retired"}, 200)
    told = api.get("feedback/")
    assert told["notes"][0]["example"] == told["mistakes"][0]
    assert told["mistakes"][0]["explanation"] == WHY
    assert visit(worker, "lesson-media", secret.pk, 0).getvalue() == b"picture"
    newcomer = factories.worker(project, "newcomer")
    assert visit(newcomer, "lesson-media", secret.pk, 0).status_code == 404


def test_a_standing_is_the_same_whatever_the_golds_answer_is(requester):
    project = scenes.disputed(requester, show_standing=True)
    first, _, third = project.workers.order_by("number")
    assert "100%" in visit(first, "feedback").text
    assert feedback.standing(project, third) == {"label": None}  # They gave 19 answers.
    figures = []
    for label in ("yes", "no"):
        for name in ("q1", "q7", "q9"):
            make_gold(project, name, label)
        figures.append(feedback.standing(fresh(project), first))
    assert figures == [{"label": 1}] * 2
    for name in ("q1", "q7", "q9"):
        lessons.change(project, requester, question(project, name), use="retired")
    assert feedback.standing(fresh(project), first) == {"label": 0.85}

    setup.update(project, requester, show_standing=False)
    assert "85%" not in visit(first, "feedback").text


def test_explanations_come_from_a_column_that_workers_never_see(requester):
    project = factories.project(requester, questions=0)
    why = "A long sentence that says why this is the answer"
    load(project, f"id,text,gold,gold_explanation\na,One,yes,{why}\nb,Two,no,Theirs\nc,Three,,\n")
    client = signed_in(requester)
    page = client.get(reverse("admin:lesson", args=[project.pk, question(project, "b").pk]))
    page = press(client, page, "Save", explanation="Mine", use="practice")
    assert ">One</small>" in page.text
    assert "Added" not in press(client, page, "Take them").text, "No column is chosen unasked."
    page = press(client, page, "Take them", column="gold_explanation")
    assert "Added 1 explanation." in page.text
    listed = Api.of(requester, project).rows("lessons/")
    assert [(row["explanation"], row["use"]) for row in listed] == [
        (why, "check"),
        ("Mine", "practice"),
    ]
    with pytest.raises(ValidationError, match="hidden from workers"):
        lessons.explain_from_column(project, requester, "text")


def test_consent_comes_before_practice(requester):
    project = factories.project(requester, consent="Your answers are kept.")
    taught = make_gold(project, "q1", use="practice")
    worker = factories.worker(project, "learner")
    assert "Your answers are kept." in visit(worker, "try", taught.pk).text
    consenting.decide(worker, 1, accepted=True)
    assert visit(worker, "hit").context["mode"] == "practice"
