"""A file that meets what the project has already."""

import io
import zipfile

import pytest

from crowdplatform.exchange.importing import imports
from crowdplatform.exchange.importing.previews import preview
from crowdplatform.exchange.readers.tables.cells import content_id
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer, Question
from crowdplatform.projects.questions import decisions
from tests import factories
from tests.exchange.files import attempt, export, exported, image, load, source, zipped

REPLACE = {"replace": True}


def states(project):
    return [(row["role"], row["label"]) for row in exported(project, "results")]


def test_a_different_photo_of_the_same_name_is_another_question(empty):
    red, blue, green = (image(colour=colour) for colour in ("red", "blue", "green"))
    load(empty, {"1.zip": zipped({"IMG_1.jpg": red, "IMG_2.jpg": green})})
    second = {"2.zip": zipped({"IMG_1.jpg": blue, "IMG_2.jpg": green})}
    job = load(empty, second)
    name = Question.objects.get(number=2).name
    assert (job.added, job.skipped) == (1, 1)
    assert f"“{name}”: An earlier, different file has the same name" in job.notes[0]
    assert load(empty, second).added == 0
    with zipfile.ZipFile(io.BytesIO(export(empty, "media", "zip"))) as archive:
        files = {each: archive.read(each) for each in archive.namelist()}
    assert files == {"IMG_1.jpg": red, "IMG_2.jpg": green, name: blue}


def test_a_different_photo_under_the_same_id_is_reported(empty):
    table = "id,photo\n7,a.jpg\n"
    load(empty, {"t.csv": table, "a.jpg": image()})
    job = load(empty, {"t.csv": table, "a.jpg": image(colour="blue")})
    assert job.notes == ["1 skipped: the project has another question of that id."]


def test_a_corrected_answer_is_reported_and_replaces_the_old_one_on_request(project):
    load(project, "id,worker,label\nq0,ann,yes\nq1,ann,yes\n", "answers")
    later = "id,worker,label\nq0,ann,no\nq1,ann,yes\nq1,ann,no\n"
    assert "choose to replace" in " ".join(load(project, later, "answers").notes)
    assert states(project)[0] == ("open", "yes")
    job = load(project, later, "answers", choices=REPLACE)
    assert job.notes[0] == "1 answer replaced what an earlier import gave."
    assert states(project)[:2] == [("open", "no"), ("open", "yes")]


def test_an_answer_that_was_given_here_is_never_replaced(requester):
    project = factories.project(requester, questions=1)
    factories.work(factories.worker(project, "ann"), "yes")
    load(project, "id,worker,label\nq0,ann,no\n", "answers", choices=REPLACE)
    assert Answer.objects.get().values == factories.value(project, "yes")


@pytest.mark.parametrize(
    ("kind", "table"),
    [
        ("questions", "id,text,gold\na,A,no\nb,B,no\nc,C,no\n"),
        ("gold", "id,gold\na,no\nb,no\nc,no\n"),
    ],
)
def test_later_gold_is_taken_but_yields_to_the_requesters_decisions(empty, kind, table):
    load(empty, "id,text\na,A\nb,B\nc,C\n")
    _, second, third = Question.objects.order_by("number")
    decisions.withdraw(empty, empty.owner, second)
    decisions.overrule(empty, empty.owner, third, factories.value(empty, "yes"))
    notes = " ".join(load(empty, table, kind).notes)
    assert "you withdrew" in notes
    assert "you overruled" in notes
    assert states(empty) == [("gold", "no"), ("withdrawn", ""), ("overruled", "yes")]
    assert "2 gold labels replaced" in " ".join(load(empty, table, kind, choices=REPLACE).notes)
    assert states(empty) == [("gold", "no")] * 3


def test_a_download_imports_after_its_labels_are_renamed_or_moved(requester):
    project = factories.project(requester, factories.ANIMALS, questions=2)
    load(project, "id,worker,label\nq0,ann,Cat\nq1,ann,Animal > Other\n", "answers")
    earlier = export(project, "answers").replace(b"ann", b"bob")
    for old, new in (("Cat", "Feline"), ("Animal", "Beast"), ("Feline", "Felid")):
        label_edits.describe(project, requester, factories.label(project, old), new, "", [])
        project.refresh_from_db()
    load(project, {"answers.csv": earlier}, "answers")
    assert [row["label"] for row in exported(project, "answers")][2:] == ["Felid", "Beast > Other"]


def test_the_preview_says_what_budget_the_questions_need(requester):
    project = factories.project(requester, questions=4, budget=10, r_min=2)
    table = [source("q.csv", "id,text\na,A\nb,B\nc,C\n")]
    warning = preview(imports.upload(project, requester, table)).budget_warning
    assert "covers 1 more question," in warning
    assert "Raise the budget to 14.00" in warning
    project = setup.update(project, requester, budget=14)
    assert preview(imports.upload(project, requester, table)).budget_warning == ""
    assert load(project, "id,text\na,A\nb,B\nc,C\n").added == 3


def test_a_download_imports_after_its_labels_are_merged(requester):
    project = factories.project(requester, factories.ANIMALS, questions=3)
    given = "id,worker,label\nq0,ann,Plant > Other\nq1,ann,Animal > Other\nq2,ann,Beagle\n"
    load(project, given, "answers")
    earlier = export(project, "answers").replace(b"ann", b"bob")
    paths = "".join(f"{r['question']},cy,{r['path']}\n" for r in exported(project, "results"))
    label_edits.describe(project, requester, factories.label(project, "Dog"), "Hound", "", [])
    animal, plant = (factories.label(project, name) for name in ("Animal", "Plant"))
    label_edits.merge(project, requester, animal, plant.pk)
    project.refresh_from_db()
    load(project, {"answers.csv": earlier}, "answers")
    load(project, "id,worker,label\n" + paths, "answers")
    assert [row["label"] for row in exported(project, "answers")] == [
        "Other",
        "Other",
        "Beagle",
    ] * 3


@pytest.mark.parametrize("ids_hold_hidden_cells", [False, True])
def test_a_changed_hidden_cell_makes_no_new_question(empty, ids_hold_hidden_cells):
    assert load(empty, "text,label\nOne,yes\nTwo,no\nTwo,yes\n").added == 3
    for question in Question.objects.all() if ids_hold_hidden_cells else ():
        Question.objects.filter(pk=question.pk).update(name=content_id(question.data))
    job = load(empty, "text,label,gold\nOne,no,no\nTwo,no,\nTwo,yes,\nThree,no,\n")
    assert (job.added, job.skipped) == (1, 3)
    assert "1 skipped: already in the project, with other hidden cells" in " ".join(job.notes)
    assert states(empty) == [("gold", "no"), *[("open", "")] * 3]


def test_labels_for_questions_that_exist_are_not_new_questions(project):
    table = "id,label\nq0,yes\nq1,no\n"
    job = imports.upload(project, project.owner, [source("t.csv", table)])
    job.kind = ""
    assert preview(job).kind == "gold"
    assert "Import it as gold" in attempt(project, table).error
