"""Other tools' exports, in small made-up jobs."""

import csv
import io
import json

import pytest

from crowdplatform.exchange.readers.answers import AnswerReader
from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping.wanted import Wanted, WantedField
from crowdplatform.exchange.readers.questions import QuestionReader
from crowdplatform.exchange.readers.uploads.bundle import open_bundle
from crowdplatform.exchange.readers.uploads.source import BadFile
from tests.exchange.files import source, zipped


def written(*rows, separator=","):
    """A cell that is not text becomes JSON."""
    text = io.StringIO()
    cells = ([c if isinstance(c, str) else json.dumps(c) for c in row] for row in rows)
    csv.writer(text, delimiter=separator).writerows(cells)
    return text.getvalue()


def lines(*records):
    return "\n".join(map(json.dumps, records))


def result(**value):
    return [{"from_name": "fresh", "value": value}]


def zooniverse(value):
    return [{"task": "T0", "task_label": "Fresh?", "value": value}]


SUBJECT = {"9": {"retired": None, "text": "Crisp", "#answer": "yes"}}
SPAN = {"start": 0, "end": 2, "choices": ["no"]}

#: In each, ann says yes and bob says no to question 9, whose text is "Crisp".
EXPORTS = {
    "studio.json": json.dumps(
        {
            "9": {
                "id": 9,
                "data": {"text": "Crisp"},
                "completions": [
                    {"completed_by": "ann", "result": result(choices=["yes"]) + result(**SPAN)},
                    {"completed_by": "bob", "result": result(choices=["no"])},
                ],
            }
        }
    ),
    "studio-min.json": json.dumps(
        [
            {"text": "Crisp", "id": 9, "fresh": fresh, "annotator": who, "annotation_id": 1}
            for who, fresh in [("ann", "yes"), ("bob", {"choices": ["no"]})]
        ]
    ),
    "studio.csv": written(
        ["annotation_id", "annotator", "fresh", "id", "lead_time", "text"],
        ["1", "ann", "yes", "9", "1.5", "Crisp"],
        ["2", "bob", [{"taxonomy": [["no"]]}], "9", "2.5", "Crisp"],
    ),
    "mturk-form.csv": written(
        ["HITId", "WorkerId", "Input.text", "Answer.taskAnswers"],
        ["9", "ann", "Crisp", [{"fresh": {"yes": True, "no": False}}]],
        ["9", "bob", "Crisp", [{"fresh": {"yes": False, "no": True}}]],
    ),
    "mturk-radio.csv": written(
        ["HITId", "WorkerId", "Input.text", "Answer.yes.on", "Answer.no.on"],
        ["9", "ann", "Crisp", "true", "false"],
        ["9", "bob", "Crisp", "false", "true"],
    ),
    "toloka.tsv": written(
        [
            "INPUT:text",
            "OUTPUT:fresh",
            *(f"ASSIGNMENT:{x}" for x in ("task_id", "worker_id", "status")),
        ],
        ["Crisp", "yes", "9", "ann", "APPROVED"],
        ["Crisp", "no", "9", "bob", "SUBMITTED"],
        ["Crisp", "no", "9", "cy", "REJECTED"],
        separator="\t",
    ),
    "crowdflower.csv": written(
        ["_unit_id", "_id", "_tainted", "_worker_id", "_city", "fresh", "fresh_gold", "text"],
        ["9", "1", "false", "ann", "Oslo", "yes", "", "Crisp"],
        ["9", "2", "false", "bob", "Lima", "no", "", "Crisp"],
        ["9", "3", "true", "cy", "Rome", "no", "", "Crisp"],
    ),
    "zooniverse.csv": written(
        ["classification_id", "user_name", "user_id", "annotations", "subject_data", "subject_ids"],
        ["1", "ann", "", zooniverse("yes"), SUBJECT, "9"],
        ["2", "bob", "4", [{"task": "T9", "value": zooniverse([{"choice": "no"}])}], SUBJECT, "9"],
    ),
    "zooniverse-dropdown.csv": written(
        ["user_name", "annotations", "subject_data", "subject_ids"],
        ["ann", zooniverse({"select_label": "Fresh?", "value": 0, "label": "yes"}), SUBJECT, "9"],
        ["bob", zooniverse({"select_label": "Fresh?", "value": 1, "label": "no"}), SUBJECT, "9"],
    ),
    "studio-min-own-id.json": json.dumps(
        [
            {"batch": 1, "id": 9, "text": "Crisp", "fresh": x, "annotator": who, "annotation_id": 1}
            for who, x in [("ann", "yes"), ("bob", "no")]
        ]
    ),
    "prodigy.jsonl": lines(
        *(
            {"id": 9, "text": "Crisp", "_input_hash": 1, "options": [{"id": "yes"}, {"id": "no"}]}
            | {"accept": [label], "answer": answer, "_annotator_id": who}
            for who, label, answer in [
                ("ann", "yes", "accept"),
                ("bob", "no", "accept"),
                ("cy", "no", "ignore"),
            ]
        )
    ),
    "argilla.jsonl": lines(
        {
            "id": 9,
            "status": "completed",
            "text": "Crisp",
            "fresh.responses": ["yes", "no", "no"],
            "fresh.responses.users": ["ann", "bob", "cy"],
            "fresh.responses.status": ["submitted", "submitted", "draft"],
            "fresh.suggestion": "yes",
        }
    ),
    "qualtrics.csv": written(
        ["StartDate", "Status", "ResponseId", "9"],
        ["Start Date", "Response Type", "Response ID", "Crisp"],
        [{"ImportId": name} for name in ("startDate", "status", "_recordId", "QID1")],
        ["2025-01-01 09:00:00", "0", "ann", "yes"],
        ["2025-01-01 09:05:00", "0", "bob", "no"],
        ["2025-01-01 08:00:00", "1", "preview", "no"],
    ),
    "doccano.zip": zipped(
        {
            f"{who}.jsonl": lines({"id": 9, "text": "Crisp", "label": [label], "Comments": []})
            for who, label in [("ann", "yes"), ("bob", "no")]
        }
    ),
    "wide.csv": "id,text,ann,bob,cy\n9,Crisp,yes,no,NA\n10,Limp,,,no\n11,Cold,no,yes,\n",
}


def read(name, content):
    with open_bundle([source(name, content)]) as bundle:
        reader = AnswerReader(bundle.table)
        return list(reader), reader.notes


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_gives_its_answers_and_shows_workers_only_the_question(name):
    with open_bundle([source(name, EXPORTS[name])]) as bundle:
        reader = AnswerReader(bundle.table)
        answers = [(a.worker, a.label) for a in reader if a.question == "9"]
        questions = QuestionReader(reader.table)
        first = next(iter(questions))
    assert answers == [("ann", "yes"), ("bob", "no")]
    assert [column for column, role in questions.roles.items() if role == "shown"] == ["text"]
    assert (first.id, first.data["text"]) == ("9", "Crisp")


def test_marks_on_spans_label_no_question_and_are_counted():
    assert "no field can take them: 1." in read("a.json", EXPORTS["studio.json"])[1][0]
    task = {"data": {"text": "Crisp"}, "annotations": [{"result": result(**SPAN) * 2}]}
    with pytest.raises(BadFile, match=r"no answers in it\. Marks on spans.*: 2\."):
        read("a.json", json.dumps([task]))


def test_turkles_anonymous_answers_are_not_taken_for_one_persons():
    content = "HITId,AssignmentId,WorkerId,Input.a,Answer.b\n1,1,,x,yes\n1,2,,x,no\n"
    answers, notes = read("turkle.csv", content)
    assert [answer.worker for answer in answers] == ["anonymous 1", "anonymous 2"]
    assert notes == ["Anonymous answers, each given a worker of its own: 2."]


@pytest.mark.parametrize("raters", ["Rater A,Rater B", "label1,label2"])
def test_raters_that_never_agree_are_still_found_by_their_names(raters):
    answers, _ = read("wide.csv", f"item,{raters},truth\n1,up,down,up\n")
    assert [(a.worker, a.label) for a in answers] == list(
        zip(raters.split(","), ["up", "down"], strict=True)
    )


def test_a_folder_of_text_files_gives_a_question_for_each():
    files = {"b/2.txt": "One, two\r\nThree", "a/1.txt": "é".encode("utf-16")}
    with open_bundle([source("texts.zip", zipped(files))]) as bundle:
        questions = [(q.id, q.data) for q in QuestionReader(recognise(bundle.table, Wanted()))]
    assert questions == [("a/1.txt", {"text": "é"}), ("b/2.txt", {"text": "One, two\nThree"})]


def test_the_parts_of_a_data_set_are_not_taken_for_annotators():
    files = {"train.csv": "id,text,label\n1,a,up\n", "test.csv": "id,text,label\n2,b,up\n"}
    with pytest.raises(BadFile, match="both tables"):
        read("set.zip", zipped(files))


def tags(name, content):
    with open_bundle([source(name, content)]) as bundle:
        reader = AnswerReader(bundle.table, Wanted([WantedField(is_list=True)]))
        return [(answer.question, answer.worker, json.loads(answer.label)) for answer in reader]


def test_no_tags_is_an_answer_in_label_studio_but_not_in_doccano():
    said = [{"completed_by": "ann", "result": result(choices=["hot"])}, {"completed_by": "bob"}]
    task = {"id": 1, "data": {"text": "Soup"}, "annotations": said}
    assert tags("a.json", json.dumps([task])) == [("1", "ann", ["hot"]), ("1", "bob", [])]
    files = {
        f"{who}.jsonl": lines({"id": 1, "text": "Soup", "label": label, "Comments": []})
        for who, label in [("ann", ["hot"]), ("bob", [])]
    }
    assert tags("a.zip", zipped(files)) == [("1", "ann", ["hot"])]


def test_prodigys_verdict_is_on_the_label_that_was_offered():
    task = {"id": 1, "text": "Soup", "_input_hash": 5, "_session_id": "ann"}
    content = lines(
        task | {"label": "HOT", "answer": "reject"}, task | {"label": "LATE", "answer": "accept"}
    )
    answers, _ = read("a.jsonl", content)
    assert [(a.question, a.label) for a in answers] == [
        ("1 / HOT", "reject"),
        ("1 / LATE", "accept"),
    ]
    assert tags("a.jsonl", content) == [("1", "ann", ["LATE"])]
