"""Spans and boxes coming in, from other tools and from our own downloads."""

import json

import pytest

from crowdplatform.exchange.importing import imports, previews
from crowdplatform.projects.models import Question
from tests.exchange.files import attempt, export, image, load, source, zipped
from tests.exchange.marks import scenes
from tests.exchange.marks.scenes import BOXES, SPANS, TEXTS, answers, box, gold, lines, span

PHOTO = image((200, 100))
#: Cleaning would strip it, compose its accent and change its line break.
UNTIDY = " Rene\u0301e\r\nin  Paris "
UNTIDY_SPANS = [span(UNTIDY, "Rene\u0301e", "Person"), span(UNTIDY, "Paris", "Place")]
FORMATS = dict.fromkeys(("coco", "yolo", "voc"), "boxes")
FORMATS |= dict.fromkeys(("conll", "spacy", "doccano"), "spans")


def labelled(owner, kind):
    if kind == "boxes":
        return scenes.with_pictures(owner), BOXES
    spans = SPANS | {"untidy": UNTIDY_SPANS}
    return scenes.with_texts(owner, TEXTS | {"untidy": UNTIDY}, spans), spans


def texts(project):
    return {question.name: question.data["text"] for question in Question.objects.of(project)}


def coco(bbox=(20, 10, 100, 50), name="a.jpg", size=(200, 100), **more):
    picture = {"id": 7, "file_name": name, "width": size[0], "height": size[1]}
    drawn = {"id": 1, "image_id": 7, "category_id": 90, "bbox": bbox, "segmentation": [[1, 2]]}
    categories = [{"id": 90, "name": "Cat"}]
    return json.dumps(
        {"images": [picture], "annotations": [drawn | more], "categories": categories}
    )


def voc(xmin=21, xmax=120):
    corners = f"<xmin>{xmin}</xmin><ymin>11</ymin><xmax>{xmax}</xmax><ymax>60</ymax>"
    part = "<part><name>head</name><bndbox><xmin>1</xmin></bndbox></part>"
    drawn = f"<object><name>Cat</name>{part}<bndbox>{corners}</bndbox></object>"
    return f"<annotation><filename>a.jpg</filename>{drawn}</annotation>"


@pytest.mark.parametrize(("name", "kind"), FORMATS.items())
def test_a_download_imports_again_as_it_was(requester, name, kind):
    project, marks = labelled(requester, kind)
    download, copy = {"set.zip": export(project, name, "zip")}, scenes.draft(requester, kind)
    load(copy, download, "gold")
    assert gold(copy) == marks
    assert kind == "boxes" or texts(copy).items() <= texts(project).items()
    count = project.question_count
    load(project, download, "predictions", model="detector")
    assert project.question_count == count
    assert {q: x for (q, who), x in answers(project).items() if who == "detector"} == marks


@pytest.mark.parametrize("kind", ["spans", "boxes"])
def test_our_tables_import_again(requester, kind):
    project, marks = labelled(requester, kind)
    for format in ("csv", "jsonl", "xlsx", "parquet"):
        copy = (scenes.with_pictures if kind == "boxes" else scenes.with_texts)(
            requester,
            **({"boxes": {}} if kind == "boxes" else {"texts": texts(project), "spans": {}}),
        )
        load(copy, {f"a.{format}": export(project, "answers", format)}, "answers")
        load(copy, {f"r.{format}": export(project, "results", format)}, "gold")
        assert (answers(copy), gold(copy)) == (answers(project), marks), format


@pytest.mark.parametrize("format", ["csv", "jsonl", "xlsx", "parquet"])
def test_a_marked_text_keeps_every_character(requester, format):
    project = scenes.with_texts(requester, {"a": UNTIDY, "b": " =Ana"}, {"a": UNTIDY_SPANS})
    copy, results = scenes.draft(requester, "spans"), export(project, "results", format)
    load(copy, {f"r.{format}": results}, roles={"label": "gold", "question": "id"})
    assert (texts(copy), gold(copy)) == ({"a": UNTIDY, "b": " =Ana"}, {"a": UNTIDY_SPANS})


@pytest.mark.parametrize(
    "files",
    [
        {"train/_annotations.coco.json": coco(), "train/a.jpg": PHOTO},
        {"Annotations/a.xml": voc(), "JPEGImages/a.jpg": PHOTO},
        {"Annotations/c.xml": voc(), "JPEGImages/c.jpg": PHOTO},
        {"a.txt": "1 .35 .35 .5 .5\n", "classes.txt": "Dog\nCat\n", "a.jpg": PHOTO},
        {"labels/a.txt": "2 .35 .35 .5 .5 0.9", "images/a.jpg": PHOTO, "README.txt": b"\xe9t\xe9"},
        {"labels/a.txt": "0 .35 .35 .5 .5", "data.yaml": "names: [Cat, no]", "a.jpg": PHOTO},
    ],
)
def test_each_format_has_its_unit_and_origin(requester, files):
    project = scenes.draft(requester, "boxes")
    job = load(project, {"ann.zip": zipped(files | {"b.jpg": image()})}, "answers")
    [((_, worker), marks)] = answers(project).items()
    assert (worker, marks, project.question_count) == ("ann", [box(20, 10, 100, 50, "Cat")], 2)
    assert "Pictures that the files say nothing about, which stay unanswered: 1." in job.notes


def test_boxes_find_the_projects_pictures_and_use_their_upright_size(requester):
    project = scenes.with_pictures(requester, boxes={})
    load(project, {"turned.txt": "1 0.5 0.875 1 0.25\n"}, "gold")
    assert gold(project) == {"turned.jpg": BOXES["turned.jpg"]}
    job = attempt(project, {"c.json": coco((0, 0, 5, 5), "turned.jpg", (40, 20))}, "answers")
    assert "drawn on 40 × 20 pixels, but “turned.jpg” is 20 × 40 when upright" in job.error


def test_another_picture_of_the_same_name_is_another_question(requester):
    project = scenes.draft(requester, "boxes")
    for worker, picture in (("x", PHOTO), ("y", image((200, 100), colour="blue")), ("z", PHOTO)):
        load(project, {f"{worker}.json": coco(), "a.jpg": picture}, "answers")
    asked = {worker: question for question, worker in answers(project)}
    assert asked["x"] == asked["z"] != asked["y"]


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"c.json": coco((150, 0, 60, 9))}, "c.json, row 1: In “a.jpg”: A box from (150, 0) to"),
        ({"c.json": coco((0, 0, 0, 9))}, "does not fit the picture, which is 200 × 100 pixels"),
        ({"c.json": coco((1, 2, "x", 4))}, "A bbox must be 4 numbers"),
        ({"c.json": coco(category_id=3)}, "The category “3” is not listed"),
        ({"c.json": coco(image_id=8)}, "A box is on the image “8”, which is not listed"),
        ({"c.json": coco(name="b.jpg")}, "“b.jpg” is neither in the upload nor in the project"),
        ({"c.json": coco()[:-9]}, "c.json: Line 1 is not valid JSON"),
        ({"a.xml": voc(xmax=300)}, "a.xml: A box from (20, 10) to (300, 60) does not fit"),
        ({"a.xml": voc()[:-9]}, "a.xml: This is not valid XML"),
        ({"a.txt": "0 .5 .5 .1 .1\n0 70 35 100 50"}, "a.txt, row 2: A box's centre and size must"),
        ({"a.txt": "3 .5 .5 .1 .1"}, "a.txt, row 1: There is no class 3"),
        ({"a.txt": "0 .1 .1 .2 .1 .2 .2"}, "must be 5 numbers"),
    ],
)
def test_boxes_that_cannot_fit_are_refused(requester, files, error):
    project = scenes.draft(requester, "boxes")
    assert error in attempt(project, files | {"a.jpg": PHOTO}, "answers").error
    assert project.question_count == 0


@pytest.mark.parametrize(
    "tags",
    ["B-Person I-Person B-Place O", "I-Person I-Person I-Place O", "B-Person E-Person S-Place O"],
)
def test_conll_in_each_scheme(requester, tags):
    project, tokens = scenes.draft(requester, "spans"), ["Ana", "Li", "Peru", "#"]
    rows = "".join(f"{word} NN {tag}\r\n" for word, tag in zip(tokens, tags.split(), strict=True))
    load(project, {"eng.txt": f"-DOCSTART- -X- O\r\n\r\n{rows}\r\nNo NN O"}, "gold")
    text = "Ana Li Peru #"
    assert list(texts(project).values()) == [text, "No"]
    assert list(gold(project).values()) == [
        *([span(text, "Ana Li", "Person"), span(text, "Peru", "Place")], [])
    ]


@pytest.mark.parametrize(
    "record",
    [
        {"text": "🙂 Ana", "ents": [{"start": 2, "end": 5, "label": "Person"}], "tokens": []},
        {"text": "🙂 Ana", "entities": [[2, 5, "Person"]]},
        {"id": 4, "text": "🙂 Ana", "label": [[3, 6, "Person"]], "Comments": []},
        {"text": "🙂 Ana", "entities": [{"start_offset": 3, "end_offset": 6, "label": "Person"}]},
        {"text": "🙂 Ana", "spans": [span("🙂 Ana", "Ana", "Person")]}
        | {"_input_hash": 1, "answer": "accept"},
        [["🙂 Ana", {"entities": [[2, 5, "Person"]]}]],
    ],
)
def test_lines_of_spans_have_their_tools_unit(requester, record):
    project = scenes.draft(requester, "spans")
    load(project, {"ann.jsonl": lines([record])}, "answers")
    assert list(answers(project).values()) == [[{"start": 2, "end": 5, "label": "Person"}]]


def test_conll_with_numbered_tokens_that_hold_spaces(requester):
    project = scenes.draft(requester, "spans")
    load(project, {"a.tsv": "1\tIn\tO\n2\tNew York\tB-Place\n"}, "gold")
    assert list(gold(project).values()) == [[span("In New York", "New York", "Place")]]


def test_each_of_doccanos_files_is_a_worker(requester):
    def member(*marks):
        return lines(
            {"id": at, "text": f"Ana {at}", "label": spans, "Comments": []}
            for at, spans in enumerate(marks)
        )

    project, ana = scenes.draft(requester, "spans"), [[0, 3, "Person"]]
    files = {"x.jsonl": member(ana, []), "y.jsonl": member(ana, ana)}
    job = load(project, {"export.zip": zipped(files)}, "answers")
    assert sorted(answers(project)) == [("0", "x"), ("0", "y"), ("1", "y")]
    assert "Texts without spans, which doccano does not tell from unread: 1." in job.notes


@pytest.mark.parametrize(
    ("files", "error"),
    [
        ({"a.conll": "Ana\tB-Person\nleft\n"}, "a.conll, row 2: A line must be a token and a tag"),
        ({"a.conll": "Hi\tO\n\nAna\tB-Dog\n"}, "a.conll, row 3: "),
        ({"a.jsonl": lines([{"text": "Ana", "entities": [[0, 4, "Person"]]}])}, "row 1: In the f"),
        ({"a.jsonl": lines([{"text": "Ana", "entities": [[0, "Person"]]}])}, "row 1: A span must"),
        ({"a.xml": voc()}, "only as spans or boxes, into a field of that kind"),
    ],
)
def test_spans_that_cannot_fit_are_refused(requester, files, error):
    assert error in attempt(scenes.draft(requester, "spans"), files, "gold").error


def test_the_preview_names_the_format_and_shows_the_marks(requester):
    project, files = scenes.draft(requester, "boxes"), {"ann.json": coco(), "a.jpg": PHOTO}
    job = imports.upload(project, requester, [source(*file) for file in files.items()])
    job.kind = ""
    seen = previews.preview(job)
    assert (seen.problem, seen.kind, seen.tool) == ("", "answers", "COCO")
    assert seen.answers == [("a.jpg", "ann", "Cat", None)]


def test_pictures_alone_go_into_the_column_that_the_boxes_are_on(requester):
    project = scenes.draft(requester, "boxes", column="photo")
    load(project, {"a.jpg": PHOTO})
    assert list(Question.objects.of(project).get().media) == ["photo"]


def test_a_project_without_boxes_takes_just_the_pictures(empty):
    job = load(empty, {"set.zip": zipped({"a.xml": voc(), "a.jpg": PHOTO})})
    assert (job.added, job.ignored_count) == (1, 1)
