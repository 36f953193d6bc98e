"""Answers, gold and predictions, from our own files and from other tools'."""

import json
from decimal import Decimal

import pytest

from crowdplatform.exchange.writers import FORMATS
from crowdplatform.projects.models import Answer, Worker
from crowdplatform.work.assigning import handout
from tests import factories
from tests.exchange.files import attempt, export, exported, image, load, zipped
from tests.exchange.samples import LABEL_STUDIO, MTURK, TURKLE, annotation, task

COLUMNS = ("question", "worker", "label")


def answers(project, columns=COLUMNS):
    return [tuple(row[name] for name in columns) for row in exported(project, "answers")]


def test_imported_answers_are_free_evidence_that_counts_towards_r_max(requester):
    project = factories.project(requester, questions=2, r_max=2, method="mv")
    table = "task,worker,label\nq0,a,no\nq0,b,no\nq1,a,yes\nq1,a,no\nq1,b,\n"
    first, second = load(project, table, "answers"), load(project, table, "answers")
    assert [(job.added, job.skipped) for job in (first, second)] == [(3, 2), (0, 5)]
    assert (project.spent, project.shortfall) == (0, 0)
    assert [row["label"] for row in exported(project, "results")] == ["no", "yes"]
    assert factories.next_hit(factories.worker(project, "worker")).questions == [1]


@pytest.mark.parametrize(
    ("last_row", "message"),
    [
        ("q1,w,maybe", "row 2412: There is no label “maybe”"),
        ("q10,w,yes", "row 2412: There is no question “q10”"),
        ("q1,,yes", "row 2412: The worker is blank"),
    ],
)
def test_a_late_fault_leaves_no_answer_and_no_worker(project, last_row, message):
    rows = "".join(f"q{n % 10},w{n // 10},yes\n" for n in range(2410))
    assert message in attempt(project, f"task,worker,label\n{rows}{last_row}", "answers").error
    assert not Answer.objects.exists()
    assert not Worker._base_manager.exists()


def test_a_label_studio_export_brings_its_tasks_answers_and_predictions(empty):
    job = load(empty, {"export.json": LABEL_STUDIO}, "answers", field="fresh")
    assert job.notes == [
        "3 questions came with them.",
        "1 answer marked as ground truth became gold.",
        "Cancelled annotations, left out: 1.",
        "Answers that go into no field, and are left out: “topics”.",
    ]
    assert empty.gold_count == 1
    assert answers(empty, (*COLUMNS, "worker_kind")) == [
        ("51", "7", "yes", "imported"),
        ("51", "8", "no", "imported"),
        ("52", "7", "no", "imported"),
        ("52", "v2", "no", "model"),
    ]
    assert [column["name"] for column in empty.columns] == ["text"]
    assert load(empty, {"export.json": LABEL_STUDIO}, "answers", field="fresh").added == 0
    assert load(empty, {"export.json": LABEL_STUDIO}, "gold", field="fresh").skipped == 1
    assert (empty.question_count, empty.gold_count) == (3, 1)


def test_of_several_fields_that_fit_one_must_be_chosen(empty):
    tasks = [task(1, {"text": "Crisp"}, annotation(7, cheap=["no"], fresh=["yes"]))]
    job = attempt(empty, {"export.json": json.dumps(tasks)}, "answers")
    assert "Choose the column of the label. It could be “cheap” or “fresh”" in job.error
    assert empty.question_count == 0


def test_label_studio_paths_and_file_names_find_our_labels_and_pictures(requester):
    project = factories.project(requester, factories.ANIMALS, questions=0)
    load(project, {"a.zip": zipped({"set/rex.jpg": image(), "set/fern.jpg": image()})})
    data = {"image": "/data/upload/3/0a1b2c3d-fern.jpg"}
    tasks = [task(1, data, annotation({"email": "a@example.org"}, kind=[["Plant", "Other"]]))]
    load(project, {"export.json": json.dumps(tasks)}, "answers")
    assert answers(project) == [("set/fern.jpg", "a@example.org", "Plant > Other")]
    assert project.question_count == 2


def test_turkles_ids_are_not_taken_for_ours(empty):
    load(empty, "id,text\n0,Crisp lettuce\n1,Plain rice\n2,Cold soup\n")
    for _ in range(2):
        load(empty, TURKLE, "answers")
    texts = {row["question"]: row["text"] for row in exported(empty, "results")}
    assert len(texts) == 4
    assert [(texts[question], *rest) for question, *rest in answers(empty)] == [
        ("Crisp lettuce", "3", "yes"),
        ("Crisp lettuce", "4", "no"),
        ("Limp cress", "3", "no"),
    ]


def test_mturk_results_keep_the_requesters_ids_and_leave_out_rejected_work(empty):
    job = load(empty, MTURK, "answers")
    assert answers(empty) == [("s1", "A1", "yes"), ("s2", "A1", "no")]
    assert "1 skipped: rejected in MTurk." in job.notes


def test_an_export_imported_as_questions_gives_each_once_and_no_answers(empty):
    job = load(empty, TURKLE)
    assert (job.added, job.skipped, Answer.objects.count()) == (2, 0, 0)
    assert "holds answers too, which are left out" in job.notes[0]


@pytest.mark.parametrize("format", FORMATS)
def test_exported_answers_import_again_unchanged(requester, format):
    table = 'id,text\n007,a\n=1+1,b\n"a, ""b"" é",c\n'
    labels, settings = ["-1", "+ve"], {"questions": 0, "ask_confidence": True}
    old, new = (factories.project(requester, labels, **settings) for _ in range(2))
    for project in (old, new):
        load(project, table)
    load(old, "id,prediction,confidence\n007,+ve,0.25\n", "predictions", model="@model")
    factories.setup.start(old, requester)
    factories.submit(factories.next_hit(factories.worker(old, "@worker")), "-1", 0.5)
    files = {f"answers.{format}": export(old, "answers", format)}

    assert load(old, files, "answers").added == 0
    load(new, files, "answers")
    columns = (*COLUMNS, "confidence")
    assert answers(new, columns) == answers(old, columns)
    assert len(answers(new)) == 4
    assert dict(new.workers.values_list("name", "kind")) == {
        "@model": "model",
        "@worker": "imported",
    }


def test_a_namesake_of_a_worker_here_is_another_worker(project, worker):
    hit = factories.next_hit(worker)
    table = f"task,worker,label\nq{hit.questions[0]},{worker.name},no\n"
    assert [load(project, table, "answers").added for _ in range(2)] == [1, 0]
    assert factories.submit(hit).kept == 3
    assert dict(project.workers.values_list("name", "answer_count")) == {
        "worker-1": 3,
        "worker-1 (imported)": 1,
    }


def test_predictions_shape_results_but_are_no_answers_and_stay_from_workers(requester):
    project = factories.project(requester, questions=2, r_max=1, budget=Decimal(2))
    load(project, {"llm.csv": "text,label\nQuestion 1,no\n"}, "predictions")
    assert (project.workers.get().name, project.workers.get().kind) == ("llm", "model")
    results = exported(project, "results")
    assert [(row["label"], row["answers"]) for row in results] == [("", "0"), ("no", "0")]
    questions = handout.questions_of(factories.next_hit(factories.worker(project, "worker")))
    assert sorted(str(question.data) for question in questions) == [
        "{'text': 'Question 0'}",
        "{'text': 'Question 1'}",
    ]


def test_gold_is_set_whole_or_not_at_all(project):
    assert "row 3: An earlier row" in attempt(project, "id,gold\nq0,yes\nq0,no\n", "gold").error
    assert project.gold_count == 0
    load(project, "id,gold\nq0,yes\nq1,yes\n", "gold")
    job = load(project, "id,gold\nq0,yes\nq1,no\nq2,\n", "gold")
    assert (job.added, job.skipped, project.gold_count) == (1, 2, 2)
    assert [row["label"] for row in exported(project, "results")[:3]] == ["yes", "no", ""]
