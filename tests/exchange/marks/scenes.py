"""Small projects of spans and of boxes, with texts and pictures that are easy to get wrong."""

import io
import json
import zipfile

from PIL import Image

from crowdplatform.projects.models import Answer, Question
from tests import factories
from tests.exchange.files import export, image, load

TEXTS = {
    "emoji": "👩🏽‍🚒 Ana left Paris, France.",
    "chinese": "我住在北京市",
    "code": "Order AB-12x  from\r\nनई दिल्ली",
    "empty": "Nothing here.",
    "unanswered": "Nobody read this.",
}


def span(text, quote, label):
    start = text.index(quote)
    return {"start": start, "end": start + len(quote), "label": label}


def box(x, y, width, height, label):
    return {"x": x, "y": y, "width": width, "height": height, "label": label}


SPANS = {
    "emoji": [span(TEXTS["emoji"], "Ana", "Person"), span(TEXTS["emoji"], "Paris", "Place")],
    "chinese": [span(TEXTS["chinese"], "北京", "Place")],
    "code": [
        span(TEXTS["code"], "AB-12", "Part number"),
        span(TEXTS["code"], "नई दिल्ली", "Place"),
    ],
    "empty": [],
}
BOXES = {
    "day/a.jpg": [box(0, 0, 10, 20, "Dog"), box(20, 10, 80, 40, "Cat")],
    "night/a.png": [],
    "turned.jpg": [box(0, 30, 20, 10, "Dog")],
}


def turned_photo():
    """It is stored 40 × 20 with its right half white. Upright it is 20 × 40, and white below."""
    stored, exif, file = Image.new("RGB", (40, 20)), Image.Exif(), io.BytesIO()
    stored.paste("white", (20, 0, 40, 20))
    exif[0x0112] = 6
    stored.save(file, "JPEG", exif=exif)
    return file.getvalue()


PICTURES = {
    "day/a.jpg": image((100, 50)),
    "night/a.png": image((30, 30), "PNG"),
    "turned.jpg": turned_photo(),
    "unanswered.jpg": image(),
}


def draft(owner, kind, key="label", **options):
    labels = {"spans": ["Person", "Place", "Part number"], "boxes": ["Bird", "Dog", "Cat"]}[kind]
    spec = {"key": key, "kind": kind, "labels": labels, **options}
    return factories.project(owner, labels=(), questions=0, specs=[spec])


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def with_texts(owner, texts=TEXTS, spans=SPANS, key="label"):
    project = draft(owner, "spans", key)
    load(project, {"q.jsonl": lines({"id": name, "text": text} for name, text in texts.items())})
    return _answered(project, spans)


def with_pictures(owner, pictures=PICTURES, boxes=BOXES):
    project = draft(owner, "boxes")
    load(project, {"q.jsonl": lines({"id": name, "image": name} for name in pictures)} | pictures)
    return _answered(project, boxes)


def _answered(project, values):
    rows = [
        {"question": name, "worker": worker, "label": marks}
        for name, marks in values.items()
        for worker in ("w1", "w2", "w3")
    ]
    if rows:
        load(project, {"a.jsonl": lines(rows)}, "answers")
    return project


def unzipped(project, name, **options):
    with zipfile.ZipFile(io.BytesIO(export(project, name, "zip", **options))) as archive:
        return {path: archive.read(path) for path in archive.namelist()}


def gold(project):
    field, questions = project.main_field, Question.objects.of(project)
    return {q.name: field.type.public(q.known[field.key]) for q in questions if q.known}


def answers(project):
    field = project.main_field
    return {
        (answer.question.name, answer.worker.name): field.type.public(answer.values[field.key])
        for answer in Answer.objects.of(project)
    }
