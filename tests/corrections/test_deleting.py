"""Deleting questions, and replacing their files."""

import io
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image

from crowdplatform.exchange.models import Import
from crowdplatform.learning import vectors
from crowdplatform.projects.lifecycle import deleting
from crowdplatform.projects.models import Media, Question
from crowdplatform.projects.questions import unused_media
from crowdplatform.projects.review import notes
from crowdplatform.projects.tasks import delete_unused_media
from crowdplatform.results.refit import refitting
from crowdplatform.results.refit.summary import read
from crowdplatform.work import audits
from tests import factories
from tests.api.client import Api, file
from tests.console.page_forms import press
from tests.corrections.scenes import books, sound
from tests.feed import scenes as feed
from tests.learning import scenes as learning


@pytest.fixture
def api(requester, project):
    return Api.of(requester, project)


def picture(name, colour):
    Image.new("RGB", (8, 8), colour).save(content := io.BytesIO(), "PNG")
    return file(name, content.getvalue())


@pytest.fixture
def pictures(requester, settings, tmp_path):
    """Questions a and b show one file, and c another. Also returns what counts stored files."""
    own = {"BACKEND": "django.core.files.storage.FileSystemStorage"}
    settings.STORAGES = settings.STORAGES | {"default": own | {"OPTIONS": {"location": tmp_path}}}
    project = factories.project(requester, questions=0)
    api, table = Api.of(requester, project), "id,image\na,red.png\nb,red.png\nc,blue.png\n"
    api.import_files(file("t.csv", table), picture("red.png", "red"), picture("blue.png", "blue"))
    return project, api, lambda: sum(map(Path.is_file, tmp_path.rglob("*"))) / len(Media.FILES)


def test_nothing_of_its_content_stays_in_the_database(requester):
    specs = [{"key": "label", "labels": ["yes", "no"]}, {"key": "why", "kind": "text"}]
    rows = [{"text": "A secret"}, {"text": "Plain"}]
    project = factories.project(requester, (), rows, specs=specs)
    api, (first, second) = Api.of(requester, project), factories.crowd(project, 2)
    for why in ("secret", "changed"):  # The footprint of the second keeps what it replaced.
        table = file("t.csv", f"question,worker,label,why\nq0,old,yes,{why}\n")
        api.import_files(table, kind="answers", replace=True)
    factories.work(first, lambda question: {"label": "yes", "why": question.data["text"]})
    factories.work(second, None)
    question = Question.objects.get(name="q0")
    question.skips.update(note="It has a secret.")
    notes.write(first, requester, "About the secret.", question)

    def tables_with_it():
        own = (model for model in apps.get_models() if "crowdplatform" in model.__module__)
        return {m.__name__ for m in own if "secret" in str(list(m._base_manager.values_list()))}

    assert tables_with_it() == {"Question", "Answer", "Skip", "Feedback", "Footprint"}
    before = books(project)
    api.delete("questions/q0/")
    assert tables_with_it() == set()
    assert books(project) == before


def test_it_is_in_no_list_count_page_or_download(api, project, worker, client, requester):
    factories.work(worker)
    audits.draw(project, requester, 10)
    factories.submit(audits.next_hit(project, requester))
    refitting.refit(project.pk)
    gone = Question.objects.get(name="q0")
    assert api.post("deletions/", {"questions": ["q0", "q5", "unknown"]}) == {"deleted": 2}
    left = [f"q{number}" for number in (1, 2, 3, 4, 6, 7, 8, 9)]
    assert [row["id"] for row in api.rows("questions/?limit=3")] == left
    for route in ("results/?limit=3", "results/?field=label&settled=false&limit=3", "answers/"):
        assert sorted(row["question"] for row in api.rows(route)) == left
    for table in ("results", "answers", "audit"):
        assert len(api.download(f"{table}.jsonl").splitlines()) == 8
    summary = read(sound(project))
    assert (api.get("")["question_count"], summary.withdrawn, summary.answers) == (8, 0, 8)
    assert api.rows("questions/?role=withdrawn") == []
    api.post("audit/", {"size": 1}, 400)
    api.get("questions/q0/", 404)

    client.force_login(requester)
    assert client.get(reverse("admin:question", args=[project.pk, gone.pk])).status_code == 404
    assert "8 questions" in client.get(reverse("admin:results", args=[project.pk])).text
    sound(project)


def test_its_id_is_free_again_and_the_project_can_be_emptied(api, project, worker):
    factories.work(worker)
    api.post("deletions/", {"questions": [f"q{number}" for number in range(10)]})
    assert (api.rows("results/"), api.download("results.jsonl")) == ([], b"")
    assert api.post("questions/", [{"id": "q0", "data": {"text": "New"}}], 201)["added"] == 1
    factories.work(worker, "no")
    assert [(row["question"], row["label"]) for row in api.rows("results/")] == [("q0", "no")]
    deleting.delete(sound(project), owed_at_most=11)


def test_a_held_hit_is_still_paid_and_an_emptied_one_makes_way(api, project):
    first, second = factories.crowd(project, 2)
    hits = [factories.next_hit(first), factories.next_hit(second)]
    api.post("deletions/", {"questions": [f"q{n}" for hit in hits for n in hit.questions]})
    assert factories.submit(hits[0]).earned == 3
    assert len(factories.next_hit(second).asked) == 3
    assert api.rows("answers/") == []
    assert sound(project).spent == 3


def test_the_feed_says_so(requester):
    project, _ = feed.settled_project(requester)
    Api.of(requester, project).delete("questions/q3/")
    last = feed.feed_of(project)[-1]
    assert (last["question"], last["reason"], last["label"]) == ("q3", "deleted", None)


@pytest.mark.parametrize("is_own", [False, True])
def test_its_vector_goes(requester, is_own):
    project = learning.catch_up(learning.learning(requester, 40))
    api = Api.of(requester, project)
    if is_own:
        own = learning.npz(ids=[f"q{n}" for n in range(40)], vectors=vectors.load(project))
        api.upload("vectors/", 201, file=file("own.npz", own))
    api.delete("questions/q7/")
    for current in (sound(project), learning.catch_up(project)):
        assert vectors.load(current).any(axis=1).tolist() == [n != 7 for n in range(40)]
    assert {"state": "ready", "problem": ""}.items() <= api.get("learning/").items()


def test_a_file_goes_with_the_last_question_that_shows_it(pictures):
    project, api, stored = pictures
    for name, left in (("a", 2), ("c", 1), ("b", 0)):
        api.delete(f"questions/{name}/")
        assert stored() == Media.objects.count() == left
        sound(project)


def test_files_that_the_storage_keeps_are_deleted_later(pictures, monkeypatch):
    project, api, stored = pictures
    with monkeypatch.context() as patch:
        patch.setattr(default_storage, "delete", lambda name: Path("/").unlink())
        api.delete("questions/c/")
    assert (stored(), delete_unused_media.take_due()) == (2, [])
    monkeypatch.setattr(unused_media, "GRACE", unused_media.GRACE * 0)
    assert delete_unused_media.take_due() == [("delete_unused_media", project.pk, False)]
    assert delete_unused_media.take_due() == []
    delete_unused_media(project.pk)
    assert stored() == 1


def test_a_file_can_be_replaced(pictures):
    project, api, stored = pictures
    form = {"column": "image", "keep_answers": "true"}
    api.upload("files/c/", 400, file=file("green.png", "No picture"), **form)
    assert stored() == 2
    new = api.upload("files/c/", 200, file=picture("green.png", "green"), **form)
    assert (new["data"], stored()) == ({"image": "green.png"}, 2)
    assert sorted(Media.objects.values_list("name", flat=True)) == ["green.png", "red.png"]
    sound(project)


def test_imports_can_still_be_undone_and_are_waited_for(api, project):
    first, second = (
        api.import_files(file("t.csv", f"id,text\n{name}1,A\n{name}2,B\n")) for name in "ab"
    )
    api.post("deletions/", {"questions": ["q0", "a1", "b1"]})
    api.post(f"imports/{first['id']}/undo/")
    assert sound(project).question_total == len(api.rows("results/")) == 10
    Import.objects.filter(pk=second["id"]).update(state=Import.State.RUNNING)
    assert api.refusal("DELETE", "questions/b2/", status=409)["code"] == "busy"


def test_the_page_asks_first(client, requester, project):
    client.force_login(requester)
    pk = Question.objects.get(name="q1").pk
    page = client.get(reverse("admin:delete-question", args=[project.pk, pk]))
    assert sound(project).question_total == 10
    press(client, page, "Delete the question")
    assert sound(project).question_total == 9
