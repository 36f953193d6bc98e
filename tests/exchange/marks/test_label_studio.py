"""Label Studio's regions. The exports are made here, in the shapes that its converter writes."""

import csv
import io
import json

import pytest
from django.core.management import call_command

from tests.exchange.files import attempt, image, load
from tests.exchange.marks import scenes
from tests.exchange.marks.scenes import answers, box, gold, span

TEXT = "🙂 Ana left\nParis"
PICTURE = {"image": "/data/upload/1/0a1b2c3d-a.jpg"}
WHEN = "2026-12-29T23:28:02.603721Z"


def region(kind, to_name, value, **more):
    about = {"id": "Xq3", "from_name": "label", "to_name": to_name, "origin": "manual"}
    return more | {"value": value, "type": kind} | about


def words(start, end, quote, label="Person"):
    return region("labels", "text", {"start": start, "end": end, "text": quote, "labels": [label]})


def rectangle(x, y, width, height, rotation=0):
    value = {"x": x, "y": y, "width": width, "height": height, "rotation": rotation}
    size = {"original_width": 200, "original_height": 100, "image_rotation": 0}
    return region("rectanglelabels", "image", value | {"rectanglelabels": ["Cat"]}, **size)


def exported(shape, data, *results, **task):
    """One task, with an annotation by another person for each list of results."""
    if shape == "json":
        annotations = [
            {"id": n, "completed_by": n, "result": result, "was_cancelled": False}
            | {"ground_truth": False, "created_at": WHEN, "lead_time": 4.5}
            for n, result in enumerate(results, 1)
        ]
        whole = {"id": 1, "annotations": annotations, "predictions": [], "data": data} | task
        return {"export.json": json.dumps([whole])}
    rows = []
    for n, result in enumerate(results, 1):
        sizes = ("original_width", "original_height")
        values = [each["value"] | {k: each[k] for k in sizes if k in each} for each in result]
        about = {"annotator": n, "annotation_id": n, "created_at": WHEN, "lead_time": 4.5}
        rows.append(data | {"id": 1} | ({"label": values} if values else {}) | about)
    if shape == "min":
        return {"export.json": json.dumps(rows)}
    writer = csv.DictWriter(file := io.StringIO(), sorted(rows[0]), quoting=csv.QUOTE_NONNUMERIC)
    writer.writeheader()
    writer.writerows(
        row | {"label": json.dumps(row["label"])} if "label" in row else row for row in rows
    )
    return {"export.csv": file.getvalue()}


@pytest.mark.parametrize("shape", ["json", "min", "csv"])
def test_spans_in_code_points_or_in_utf_16(requester, shape):
    project = scenes.draft(requester, "spans")
    today = [words(2, 5, "Ana"), words(6, 16, "left\\nParis", "Place")]
    load(project, exported(shape, {"text": TEXT}, today, [words(3, 6, "Ana")], []), "answers")
    ana, place = span(TEXT, "Ana", "Person"), span(TEXT, "left\nParis", "Place")
    assert answers(project) == {("1", "1"): [ana, place], ("1", "2"): [ana], ("1", "3"): []}


@pytest.mark.parametrize("shape", ["json", "min", "csv"])
def test_rectangles_in_percentages(requester, shape):
    project = scenes.draft(requester, "boxes")
    upright = [rectangle(10, 10, 50, 50), rectangle(-1e-14, 90, 5, 10.0000001)]
    files = exported(shape, PICTURE, upright, [rectangle(50, 10, 20, 10, rotation=90)], [])
    job = load(project, files | {"a.jpg": image((200, 100))}, "answers")
    assert list(answers(project).values()) == [
        [box(0, 90, 10, 10, "Cat"), box(20, 10, 100, 50, "Cat")],
        [box(90, 10, 10, 40, "Cat")],
        [],
    ]
    assert "Rotated boxes, each replaced by the upright box around it: 1." in job.notes


def test_percentages_follow_a_resized_picture_but_not_a_turned_one(requester):
    project, files = (
        scenes.draft(requester, "boxes"),
        exported("json", PICTURE, [rectangle(10, 10, 50, 50)]),
    )
    error = attempt(project, files | {"a.jpg": image((100, 200))}, "answers").error
    assert "drawn on 200 × 100 pixels, but its picture is 100 × 200" in error
    load(project, files | {"a.jpg": image((400, 200))}, "answers")
    assert list(answers(project).values()) == [[box(40, 20, 200, 100, "Cat")]]


def test_predictions_and_ground_truth(requester):
    project, result = scenes.draft(requester, "spans"), [words(2, 5, "Ana")]
    truth = {"completed_by": 1, "result": result, "ground_truth": True}
    guesses = [{"model_version": "ner", "result": result}, {"model_version": "shy", "result": []}]
    files = exported("json", {"text": TEXT}, annotations=[truth], predictions=guesses)
    load(project, files, "answers")
    ana = [span(TEXT, "Ana", "Person")]
    assert answers(project) == {("1", "1"): ana, ("1", "ner"): ana, ("1", "shy"): []}
    assert gold(project) == {"1": ana}


def test_regions_that_cannot_fit_are_refused(requester):
    files = exported("json", {"text": TEXT}, [words(6, 9, "Ana")])
    error = attempt(scenes.draft(requester, "spans"), files, "answers").error
    assert error.startswith("export.json, row 1: The span “Ana” points at “lef”.")
    files = exported("json", PICTURE, [rectangle(90, 0, 20, 10)])
    error = attempt(scenes.draft(requester, "boxes"), files, "answers").error
    assert error.startswith("export.json, row 1: A box from (180, 0) to (220, 10) does not fit")


def test_aggregate_reads_regions_and_a_truth_in_spacys_format(tmp_path, capsys):
    ana = [words(2, 5, "Ana")]
    (tmp_path / "ls.json").write_text(
        exported("json", {"text": TEXT}, ana, ana, ana)["export.json"]
    )
    truth = {"id": 1, "text": TEXT, "ents": [span(TEXT, "Ana", "Person")]}
    (tmp_path / "truth.jsonl").write_text(json.dumps(truth))
    files = [tmp_path / "ls.json", "--truth", tmp_path / "truth.jsonl"]
    call_command("aggregate", *map(str, files), "--kind", "spans")
    printed = capsys.readouterr()
    [row] = csv.DictReader(io.StringIO(printed.out))
    assert [(mark["start"], mark["end"]) for mark in json.loads(row["label"])] == [(2, 5)]
    assert "truth.jsonl, from spaCy" in printed.err
