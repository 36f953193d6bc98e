"""A worker corrects a recent answer."""

import csv
import io
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, EarlierAnswer, Hit, Project, Question, Worker
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.projects.review import lessons, notes
from crowdplatform.results.feed import settling
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from crowdplatform.work import audits, consenting, own_answers
from crowdplatform.work.training import feedback
from tests import factories
from tests.api.client import Api
from tests.console.page_forms import press
from tests.feed.scenes import feed_of, judge


@pytest.fixture
def project(requester):
    return factories.project(requester, ("yes", "no", "maybe"), questions=3, r_max=1, budget=3)


@pytest.fixture
def hit(worker):
    return factories.submit(factories.next_hit(worker), "yes")


def fresh(project):
    return Project.objects.get(pk=project.pk)


def first(hit):
    return Question.objects.get(project=hit.project_id, number=hit.questions[0])


def correct(hit, label="no", place=0):
    project = Project.objects.get(pk=hit.project_id)
    return own_answers.correct(hit, hit.keys[place], factories.value(project, label))


def books(project):
    assert verifying.faults(fresh(project)) == []
    counters = ("spent", "shortfall", "last_answer", "state")
    return [
        list(Project.objects.values_list(*counters)),
        list(Worker.objects.order_by("pk").values()),
        list(Answer.objects.order_by("pk").values_list("number", "price", "hit", "created_at")),
        list(Hit.objects.order_by("pk").values()),
    ]


def test_a_correction_reaches_results_and_downloads_and_leaves_the_books(project, worker, hit):
    refitting.refit(project.pk)
    Results(fresh(project)).overview()
    before, name = books(project), first(hit).name
    api, owner = Api.of(worker.user, project), Api.of(project.owner, project)
    row = next(row for row in api.rows("recent-answers/") if row["key"] == hit.keys[0])
    assert (row["label"], row["earlier"], row["can_correct"]) == ("yes", [], True)
    for label in ("no", "no", "maybe"):
        row = api.call("PUT", f"/hits/{hit.pk}/answers/{hit.keys[0]}/", {"label": label})
    assert [each["label"] for each in [*row["earlier"], row]] == ["yes", "no", "maybe"]
    assert factories.submit(hit, "yes").kept == 3  # A late repeat of the submit undoes nothing.
    assert books(project) == before

    assert list(refitting.due()) == [project]
    results, number = Results(fresh(project)), hit.questions[0]
    [(_, page)] = results.pages()
    assert page.public(number) == results.of([first(hit)]).public(0) == "maybe"
    assert results.overview()[0][number] == 2
    [answer] = owner.rows(f"answers/?question={name}")
    assert [each["label"] for each in [*answer["earlier"], answer]] == ["yes", "no", "maybe"]
    for table, labels in [("answers", ["maybe"]), ("corrections", ["yes", "no"])]:
        rows = csv.DictReader(io.StringIO(owner.download(f"{table}.csv").decode("utf-8-sig")))
        assert [row["label"] for row in rows if row["question"] == name] == labels


def test_the_pages_list_fill_in_and_correct_an_answer(client, project, worker, hit):
    client.force_login(worker.user)
    address = reverse("work:correct", args=[hit.pk, hit.keys[0]])
    assert address in client.get(reverse("work:recent", args=[project.pk])).text
    page, name = client.get(address), f"label.label-{hit.keys[0]}"
    assert 'value="skip"' not in page.text
    assert "Before:" not in press(client, page, "Submit").text
    assert press(client, page, "Submit", **{name: ""}).status_code == 400
    listed = press(client, page, "Submit", **{name: factories.label(project, "no").pk})
    assert "Before: <b><bdi>yes</bdi></b>" in listed.text
    client.force_login(project.owner)
    shown = client.get(reverse("admin:question", args=[project.pk, first(hit).pk])).text
    assert "Corrected" in shown
    assert ": yes</small>" in shown


def test_a_swapped_comparison_is_shown_and_corrected_as_the_worker_saw_it(requester):
    specs = [{"key": "better", "kind": "preference", "between": ["x", "y"]}]
    pairs = [{"x": f"x{n}", "y": f"y{n}"} for n in range(24)]
    project = factories.project(requester, questions=pairs, specs=specs, hit_size=24)
    worker = factories.worker(project, "w")
    api = Api.of(worker.user, project)
    api.answer(api.post("hits/")["hit"], "A")
    rows = api.rows("recent-answers/")
    assert {row["label"] for row in rows} == {"A"}
    row = next(row for row in rows if row["data"]["x"].startswith("y"))
    row = api.call("PUT", f"/hits/{row['hit']}/answers/{row['key']}/", {"label": "B"})
    assert (row["label"], row["earlier"][0]["label"]) == ("B", "A")
    [stored] = Api.of(requester, project).rows(f"answers/?question=q{row['data']['x'][1:]}")
    assert (stored["label"], stored["earlier"][0]["label"]) == ("A", "B")


def test_a_settled_result_is_taken_back_and_settles_again(project, hit):
    setup.update(project, project.owner, settle_at=0.99)
    judge(project)
    correct(hit)
    judge(project)
    own = [(e["reason"], e["label"]) for e in feed_of(project) if e["question"] == first(hit).name]
    assert own == [("r_max", "yes"), ("reopened", None), ("r_max", "no")]


def test_a_correction_that_comes_while_its_question_is_judged_is_not_missed(
    project, hit, monkeypatch
):
    setup.update(project, project.owner, settle_at=0.99)
    verdicts = settling._verdicts
    with monkeypatch.context() as patch:
        patch.setattr(settling, "_verdicts", lambda *given: (correct(hit), verdicts(*given))[1])
        judge(project)
    judge(project)
    assert [e["label"] for e in feed_of(project) if e["question"] == first(hit).name] == ["no"]


def test_every_arm_that_bought_an_answer_gets_its_correction(requester):
    project = factories.project(requester, questions=2, compare=["auto", "uniform"], r_max=1)
    worker = factories.worker(project, "w")
    hit = factories.submit(factories.next_hit(worker), "yes")
    factories.work(worker)
    before, api = books(project), Api.of(requester, project)
    api.rows("results/?arm=auto")
    correct(hit)
    for arm in project.compare:
        assert api.rows(f"results/?arm={arm}&question={first(hit).name}")[0]["label"] == "no"
    assert books(project) == before


def test_gold_in_use_is_corrected_like_any_other_until_its_answer_is_shown(project, worker, hit):
    question, owner = first(hit), project.owner
    decisions.set_gold(project, owner, {question.pk: factories.value(project, "no")})
    correct(hit, "maybe")
    lessons.change(project, owner, question, use="retired")
    assert [each.question for each in feedback.read_mistakes(worker)] == [question]
    with pytest.raises(ValidationError, match="may have seen the right answer"):
        correct(hit, "no")


def test_a_note_that_was_read_closes_its_answer(project, worker, hit):
    notes.write(worker, project.owner, "This one is no.", first(hit))
    feedback.read_notes(worker)
    with pytest.raises(ValidationError, match="may have seen the right answer"):
        correct(hit)
    correct(hit, place=1)


def test_a_requester_who_labels_cannot_copy_the_audit(project, worker):
    setup.update(project, project.owner, r_max=2, budget=6)
    theirs = factories.submit(factories.next_hit(worker))
    own = factories.submit(factories.next_hit(factories.worker(project, "requester")))
    refitting.refit(project.pk)
    audits.draw(project, project.owner, 3)
    factories.submit(audits.next_hit(fresh(project), project.owner), "no")
    correct(theirs)
    with pytest.raises(ValidationError, match="may have seen the right answer"):
        correct(own)


def test_a_standing_goes_by_first_answers_so_that_it_cannot_be_probed_for_gold(requester):
    project = factories.project(requester, questions=20, hit_size=20, show_standing=True)
    worker = factories.worker(project, "w")
    hit = factories.submit(factories.next_hit(worker), "yes")
    for question in Question.objects.all():
        decisions.overrule(project, requester, question, factories.value(project, "no"))
    correct(hit)
    assert feedback.standing(fresh(project), Worker.objects.get()) == {"label": 0}


@pytest.mark.parametrize("why", ["old", "blocked", "withdrew", "quiz", "discarded"])
def test_some_answers_cannot_be_corrected(project, worker, hit, why):
    if why == "old":
        Answer.objects.update(created_at=timezone.now() - timedelta(hours=24, seconds=1))
    elif why == "blocked":
        members.change(worker, project.owner, blocked=True)
    elif why == "withdrew":
        setup.update(project, project.owner, consent="Agree?")
        consenting.decide(worker, 1, accepted=False)
    elif why == "quiz":
        Hit.objects.update(kind="quiz")
    else:
        correct(hit, "maybe")
        correcting.correct(project, project.owner, first(hit), {"text": "New"}, keep_answers=False)
    with pytest.raises(ValidationError, match="cannot be corrected"):
        correct(hit)
    assert not EarlierAnswer.objects.exists()


def test_an_answer_has_ten_corrections_and_their_labels_stay(project, hit):
    for label in ["maybe", *["yes", "no"] * 4, "yes"]:
        correct(hit, label)
    with pytest.raises(ValidationError, match="too often"):
        correct(hit)
    with pytest.raises(ValidationError, match="is in use"):
        label_edits.delete(project, project.owner, factories.label(project, "maybe"))


def test_verify_finds_a_history_without_its_answer(project, hit):
    correct(hit)
    EarlierAnswer.objects.update(worker=factories.worker(project, "other"))
    [fault] = verifying.faults(fresh(project))
    assert "corrected an answer" in fault


def test_spans_are_filled_in_checked_against_their_text_and_overruled_in_bulk(client, requester):
    specs = [{"key": "names", "kind": "spans", "labels": ["Person", "Place"]}]
    project = factories.project(requester, questions=[{"text": "Ana in Rome"}], specs=specs)
    worker = factories.worker(project, "w")
    api, owner = Api.of(worker.user, project), Api.of(requester, project)
    api.answer(api.post("hits/")["hit"], [{"start": 0, "end": 3, "label": "Person"}])
    hit, right = Hit.objects.get(), [{"start": 7, "end": 11, "label": "Place"}]
    client.force_login(worker.user)
    page = client.get(reverse("work:correct", args=[hit.pk, hit.keys[0]]))
    listed = press(client, page, "Submit").text
    assert "Your answer is saved" in listed
    assert not EarlierAnswer.objects.exists()

    route = f"/hits/{hit.pk}/answers/{hit.keys[0]}/"
    api.refusal("PUT", route, {"label": [right[0] | {"end": 99}]})
    assert api.call("PUT", route, {"label": right})["label"] == right
    assert (
        owner.post("bulk-edits/", {"action": "overrule", "everything": True}, 201)["changed"] == 1
    )
    assert owner.get("questions/q0/")["label"] == right
    assert verifying.faults(fresh(project)) == []


def test_a_correction_changes_a_result_that_was_delivered(project, hit):
    api = Api.of(project.owner, project)
    assert {row["label"] for row in api.rows("results/")} == {"yes"}
    assert api.get("delivered/")["delivered_at"]
    correct(hit)
    changed = [row["question"] for row in api.rows("results/") if row["label"] == "no"]
    assert changed == [first(hit).name]
