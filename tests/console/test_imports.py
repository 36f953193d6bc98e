import csv
import io
import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.models import Import
from crowdplatform.projects.models import Answer, Media, Question
from tests import factories
from tests.console.page_forms import press
from tests.console.scenes import url, words
from tests.exchange import samples
from tests.exchange.files import finish, image, load, queue, source, zipped
from tests.exchange.test_tables import workbook


@pytest.fixture
def empty(requester, client):
    client.force_login(requester)
    return factories.project(requester, questions=0)


def upload(client, project, files):
    uploads = [
        SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)
        for name, content in files.items()
    ]
    return client.post(reverse("admin:imports", args=[project.pk]), {"files": uploads}, follow=True)


def confirm(client, page, **choices):
    return press(client, page, ("Import ", "Try again"), **choices)


def outcome(client, page, **choices):
    page = confirm(client, page, **choices)
    finish(Import.objects.latest("pk"))
    return client.get(page.request["PATH_INFO"])


def test_the_preview_guesses_roles_and_the_requesters_choice_wins(client, empty):
    page = upload(client, empty, {"q.csv": "sku,text,label,truth\nA1,<b>hi</b>,x,yes\nA2,ho,y,\n"})
    roles = {column.name: column.role for column in page.context["seen"].columns}
    assert roles == {"sku": "shown", "text": "shown", "label": "hidden", "truth": "gold"}
    assert "&lt;b&gt;hi&lt;/b&gt;" in page.text
    assert not Question.objects.exists()

    assert "Importing questions" in confirm(client, page, **{"role-0": "id"}).text
    finish(Import.objects.get())
    assert "2 questions added" in client.get(page.request["PATH_INFO"]).text
    assert list(Question.objects.order_by("number").values_list("name", "role")) == [
        ("A1", "gold"),
        ("A2", "open"),
    ]


def test_roles_that_cannot_work_come_back_with_the_reason_and_stay_chosen(client, empty):
    page = upload(client, empty, {"q.csv": "id,text,more\n1,a,b\n"})
    page = confirm(client, page, **{"role-1": "gold", "role-2": "gold"})
    assert "At least one column must be shown" in page.text
    assert [column.role for column in page.context["seen"].columns] == ["id", "gold", "gold"]
    assert Import.objects.get().state == "uploaded"


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        ("task,worker,label\nq1,w,yes\n", "answers"),
        ("id,prediction\nq1,yes\n", "predictions"),
        ("id,p(yes),p(no)\nq1,0.2,0.8\n", "predictions"),
        ("question,gold\nq1,yes\n", "gold"),
        ("id,text,gold\nq11,new,yes\n", "questions"),
        (samples.TURKLE, "answers"),
        ("id,ann,bob\nq1,yes,no\nq2,no,no\n", "answers"),
        ("id,text,is_new,in_stock\nx1,Pans,yes,no\nx2,Pots,no,no\n", "questions"),
    ],
)
def test_the_preview_tells_what_kind_of_file_it_is(client, project, content, kind):
    client.force_login(project.owner)
    seen = upload(client, project, {"file.csv": content}).context["seen"]
    assert (seen.kind, seen.problem) == (kind, "")


def test_the_requester_picks_the_field_of_a_label_studio_export(client, empty):
    page = upload(client, empty, {"export.json": samples.LABEL_STUDIO})
    [slot] = page.context["seen"].slots
    assert (slot.options, slot.guessed) == (["topics", "fresh"], "fresh")
    assert page.context["seen"].answers[0] == ("Crisp lettuce", "7", "yes", None)
    assert "is several labels" in confirm(client, page, **{"values.label": "topics"}).text
    confirm(client, page, **{"values.label": "fresh"})
    assert finish(Import.objects.get()).added == 4


def test_a_failed_import_shows_why_and_can_be_tried_again(client, empty):
    job = finish(queue(empty, "id,text,gold\n1,a,maybe\n"))
    page = client.get(reverse("admin:import", args=[empty.pk, job.pk]))
    assert "row 2: There is no label “maybe”" in page.text
    confirm(client, page, **{"role-2": "hidden"})
    assert finish(job).added == 1


def test_a_table_that_names_absent_files_gets_a_warning(client, empty):
    page = upload(client, empty, {"q.csv": "id,photo\n1,a.jpg\n"})
    assert "“photo” names files that are not in this upload" in page.text


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "Choose at least one file"),
        ({"page.html": "<script></script>"}, "cannot be imported"),
        ({"a.zip": zipped({"../a.jpg": image()})}, "leads outside the ZIP"),
    ],
)
def test_a_refused_upload_leaves_nothing(client, empty, files, message):
    assert message in upload(client, empty, files).text
    assert not Import.objects.exists()


def test_many_loose_files_share_one_open_file(client, empty, monkeypatch):
    counts, keep = [], imports.upload

    def counting(*arguments):
        counts.append(len(os.listdir("/dev/fd")))  # noqa: PTH208
        return keep(*arguments)

    monkeypatch.setattr(imports, "upload", counting)
    before = len(os.listdir("/dev/fd"))  # noqa: PTH208
    files = {f"{n}.bmp": image((100 + n, 100), "BMP") for n in range(110)}
    confirm(client, upload(client, empty, files))
    assert counts[0] < before + 10
    assert finish(Import.objects.get()).added == Media.objects.count() == 110


def test_discarding_an_upload_cancels_it(client, empty):
    upload(client, empty, {"q.csv": "text\nhello\n"})
    job = Import.objects.get()
    page = client.post(reverse("admin:cancel-import", args=[empty.pk, job.pk]), follow=True)
    assert "Cancelled" in page.text
    assert not finish(job).holds_files


def test_another_projects_import_does_not_exist(client, empty, other_requester):
    theirs = factories.project(other_requester)
    job = imports.upload(theirs, other_requester, [source("q.csv", "text\nsecret\n")])
    for project in (empty, theirs):
        for name in ("import", "cancel-import", "undo-import"):
            address = reverse(f"admin:{name}", args=[project.pk, job.pk])
            assert client.post(address).status_code == 404
        assert client.get(reverse("admin:import", args=[project.pk, job.pk])).status_code == 404
    address = reverse("admin:download", args=[theirs.pk, "results", "csv"])
    assert client.get(address).status_code == 404
    assert Import.objects.get().state == "uploaded"


def test_downloads_are_streamed_attachments(client, empty):
    load(empty, "id,text\n1,a\n")
    assert "1 row" in client.get(reverse("admin:downloads", args=[empty.pk])).text
    address = reverse("admin:download", args=[empty.pk, "results", "csv"])
    reply = client.get(address, {"distribution": "on"})
    assert reply["Content-Disposition"] == 'attachment; filename="test-project-results.csv"'
    header = next(csv.reader(io.StringIO(b"".join(reply.streaming_content).decode())))
    assert header[-2:] == ["p(yes)", "p(no)"]
    assert client.get(address.replace(".csv", ".pdf")).status_code == 404


def test_the_preview_asks_which_column_is_meant_and_shows_the_effect(client, project):
    client.force_login(project.owner)
    page = upload(client, project, {"a.csv": "item,worker,first,second\nq0,w,yes,no\n"})
    assert "It could be “first” or “second”" in page.text
    page = press(client, page, "Update the preview", **{"values.label": "second"})
    assert page.context["seen"].answers == [("q0", "w", "no", None)]
    assert Import.objects.get().state == "uploaded"


def test_the_sheet_and_the_header_are_the_requesters_to_choose(client, empty):
    book = workbook([["id", "text"], [1, "a"]], [["apple"], ["pear"]])
    page = upload(client, empty, {"q.xlsx": book})
    assert "Not read: “Sheet1”" in page.text
    confirm(client, client.get(page.request["PATH_INFO"], {"sheet": "Sheet1", "header": "no"}))
    finish(Import.objects.get())
    assert sorted(question.data["text"] for question in Question.objects.all()) == ["apple", "pear"]


@pytest.mark.parametrize(
    "files",
    [
        {"q.csv": "id,text\n1,One\n2,Two\n"},
        {"q.csv": "Remark\nOne\nTwo\n"},
        {"q.txt": "One\nTwo\n"},
        {"q.xlsx": workbook([["id", "text"], [1, "One"], [2, "Two"]])},
        {"q.json": '[{"text": "One"}, {"text": "Two"}]'},
        {"q.zip": zipped({"a.txt": "One", "b.txt": "Two"})},
    ],
)
def test_a_preview_that_is_confirmed_unchanged_imports_what_it_showed(client, empty, files):
    page = upload(client, empty, files)
    assert page.context["seen"].columns[-1].cells == ["One", "Two"]
    assert "2 questions added" in outcome(client, page).text
    assert sorted([*q.data.values()] for q in Question.objects.all()) == [["One"], ["Two"]]


def test_an_import_is_undone_from_its_page_or_the_page_says_why_not(client, empty):
    questions = outcome(client, upload(client, empty, {"q.csv": "id,text\n1,One\n"}))
    answers = outcome(client, upload(client, empty, {"a.csv": "id,worker,label\n1,ann,no\n"}))
    questions = press(client, questions, "Undo")
    assert "Undo that one first" in questions.text
    press(client, answers, "Undo")
    page = press(client, questions, "Undo")
    assert "It had added 1 question." in page.text
    assert "Undo the import" not in page.text
    assert not Question.objects.exists()


def test_a_corrected_answer_replaces_the_old_one_only_when_that_is_ticked(client, empty):
    load(empty, "id,text\n1,One\n")
    load(empty, "id,worker,label\n1,ann,no\n", "answers")
    later, before = {"a.csv": "id,worker,label\n1,ann,yes\n"}, Answer.objects.get().values
    assert "choose to replace" in outcome(client, upload(client, empty, later)).text
    assert Answer.objects.get().values == before
    assert "1 answer replaced" in outcome(client, upload(client, empty, later), replace="on").text
    assert Answer.objects.get().values != before


def test_a_damaged_picture_is_named_and_can_be_left_out_without_another_upload(client, empty):
    page = upload(client, empty, {"a.zip": zipped({"a.jpg": image(), "b.jpg": b"broken"})})
    assert "b.jpg: This is not a readable image" in page.text
    page = outcome(client, page)
    assert "The import failed" in page.text
    assert "1 question added, 1 skipped" in outcome(client, page, skip_unreadable="on").text


def test_the_preview_warns_only_of_new_questions_that_the_budget_does_not_cover(client, empty):
    def page(count, header="id,text", more=""):
        rows = "".join(f"{n},Text {n}{more}\n" for n in range(count))
        return upload(client, empty, {"q.csv": f"{header}\n{rows}"})

    empty.budget = 100 * empty.r_min * empty.price
    empty.save()
    assert "The budget covers 100 more questions" in page(101).text
    assert "The budget covers" not in page(101, "id,text,gold", ",yes").text
    exact = page(100)
    assert "The budget covers" not in exact.text
    outcome(client, exact)
    assert "The budget covers" not in page(100).text
    assert "this upload has 2 new" in page(102).text


def test_a_failed_import_can_be_tried_again_from_another_sheet(client, empty):
    book = workbook([["id", "text", "gold"], [1, "a", "maybe"]], [["review"], ["It tore."]])
    job = finish(queue(empty, {"q.xlsx": book}, roles={"id": "id", "gold": "gold"}))
    page = client.get(reverse("admin:import", args=[empty.pk, job.pk]), {"sheet": "Sheet1"})
    assert not page.context["seen"].problem
    assert "1 question added" in outcome(client, page).text


def test_the_outcome_says_in_words_where_a_layout_found_the_workers(console, requester):
    project = factories.project(requester, questions=2)
    table = b"question,rater_1,rater_2\nq0,yes,no\nq1,no,no\n"
    job = imports.upload(project, requester, [source("wide.csv", table)])
    finish(imports.start(job, requester, "answers"))
    page = words(console.get(url("import", project, job.pk)))
    assert "the columns' names as the worker; the columns' cells as the label" in page
