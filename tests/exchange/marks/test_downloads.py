"""Spans and boxes going out, in each format's own unit and origin."""

import base64
import io
import json
import zipfile
from xml.etree import ElementTree

import numpy as np
import pytest
import yaml
from django.core.exceptions import ValidationError
from django.urls import reverse
from PIL import Image

from tests import factories
from tests.api.client import Api
from tests.exchange.files import export, image, load
from tests.exchange.marks import scenes
from tests.exchange.marks.scenes import PICTURES, SPANS, TEXTS, box, span, unzipped

NESTED = "The Bank of Peru opened"
NESTED_SPANS = [span(NESTED, "Bank of Peru ", "Person"), span(NESTED, "Peru", "Place")]


def test_coco_has_pixels_and_the_projects_classes(requester):
    files = unzipped(scenes.with_pictures(requester), "coco")
    coco = json.loads(files["annotations.json"])
    assert [(c["id"], c["name"]) for c in coco["categories"]] == [
        *((1, "Bird"), (2, "Dog"), (3, "Cat"))
    ]
    assert [(i["id"], i["file_name"], i["width"], i["height"]) for i in coco["images"]] == [
        (1, "images/a.jpg", 100, 50),
        (2, "images/a~2.png", 30, 30),
        (3, "images/turned.jpg", 20, 40),
    ]
    assert [(a["image_id"], a["category_id"], a["bbox"]) for a in coco["annotations"]] == [
        (1, 2, [0, 0, 10, 20]),
        (1, 3, [20, 10, 80, 40]),
        (3, 2, [0, 30, 20, 10]),
    ]
    assert files["images/a.jpg"] == PICTURES["day/a.jpg"]
    assert b"Questions left out, since they have no result: 1." in files["notes.txt"]


def test_pictures_are_upright_and_at_full_size(requester):
    pictures = {"turned.jpg": PICTURES["turned.jpg"], "wide.bmp": image((5000, 4), "BMP")}
    project = scenes.with_pictures(requester, pictures, dict.fromkeys(pictures, ()))
    files = unzipped(project, "coco")
    turned = Image.open(io.BytesIO(files["images/turned.jpg"]))
    assert (turned.size, dict(turned.getexif())) == ((20, 40), {})
    assert turned.getpixel((10, 5))[0] < 20 < 235 < turned.getpixel((10, 35))[0]
    assert Image.open(io.BytesIO(files["images/wide.png"])).size == (5000, 4)


def test_yolo_has_shares_from_the_centre(requester):
    files = unzipped(scenes.with_pictures(requester), "yolo")
    names = {0: "Bird", 1: "Dog", 2: "Cat"}
    assert yaml.safe_load(files["data.yaml"]) == {
        "train": "images",
        "val": "images",
        "names": names,
    }
    numbers = [list(map(float, line.split())) for line in files["labels/a.txt"].splitlines()]
    assert numbers == [[1, 0.05, 0.2, 0.1, 0.4], [2, 0.6, 0.6, 0.8, 0.8]]
    assert list(map(float, files["labels/turned.txt"].split())) == [1, 0.5, 0.875, 1, 0.25]
    assert files["labels/a~2.txt"] == b""
    assert not any("unanswered" in path for path in files)


def test_voc_counts_pixels_from_1(requester):
    files = unzipped(scenes.with_pictures(requester), "voc")
    root = ElementTree.fromstring(files["Annotations/a.xml"])
    corners = [[int(edge.text) for edge in each] for each in root.iter("bndbox")]
    assert corners == [[1, 1, 10, 20], [21, 11, 100, 50]]
    assert f"{root.findtext('folder')}/{root.findtext('filename')}" in files
    assert files["ImageSets/Main/train.txt"].split() == [b"a", b"a~2", b"turned"]


def test_pictures_that_are_not_uploads(requester):
    project = scenes.draft(requester, "boxes")
    inline = "data:image/png;base64," + base64.b64encode(image((9, 7), "PNG")).decode()
    marks = [box(1, 1, 2, 2, "Cat")]
    shown = ["https://example.com/a.jpg", inline]
    load(project, {"q.jsonl": scenes.lines({"image": each, "gold": marks} for each in shown)})
    images = json.loads(unzipped(project, "coco")["annotations.json"])["images"]
    assert [(each["file_name"], each.get("width")) for each in images] == [
        *((shown[0], None), ("images/2.png", 9))
    ]
    assert b"their size is unknown: 1." in unzipped(project, "yolo")["notes.txt"]


def test_conll_breaks_tokens_at_the_edges_of_spans(requester):
    text = unzipped(scenes.with_texts(requester, key="names"), "conll")["spans.conll"].decode()
    assert [part.replace("\t", "/").split("\n") for part in text.split("\n\n")[:-1]] == [
        ["👩🏽‍🚒/O", "Ana/B-Person", "left/O", "Paris/B-Place", ",/O", "France/O", "./O"],
        ["我/O", "住/O", "在/O", "北/B-Place", "京/I-Place", "市/O"],
        [
            *("Order/O", "AB/B-Part_number", "-/I-Part_number", "12/I-Part_number", "x/O"),
            *("from/O", "नई/B-Place", "दिल्ली/I-Place"),
        ],
        ["Nothing/O", "here/O", "./O"],
    ]


def test_what_bio_cannot_say_is_counted(requester):
    project = scenes.with_texts(requester, {"a": NESTED}, {})
    load(project, {"g.jsonl": scenes.lines([{"question": "a", "label": NESTED_SPANS}])}, "gold")
    files = unzipped(project, "conll")
    assert files["spans.conll"].split()[1::2] == b"O B-Person I-Person I-Person O".split()
    assert files["notes.txt"].decode().splitlines()[1:] == [
        "Spans that lost the white space at their edges: 1.",
        "Spans left out, since they overlap one that is kept: 1.",
    ]
    line = json.loads(unzipped(project, "spacy")["spacy.jsonl"])
    assert (len(line["ents"]), len(line["spans"]["sc"])) == (1, 2)


def test_doccano_counts_in_utf_16(requester):
    first = unzipped(scenes.with_texts(requester), "doccano")["doccano.jsonl"].splitlines()[0]
    start, end, label = json.loads(first)["label"][0]
    quote = TEXTS["emoji"].encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")
    assert (quote, label) == ("Ana", "Person")


def test_filters_apply_and_other_kinds_are_refused(requester):
    project = scenes.with_texts(requester)
    assert unzipped(project, "doccano", among=np.array([1]))["doccano.jsonl"].count(b"\n") == 1
    with pytest.raises(ValidationError, match="COCO holds boxes, and this project has none"):
        export(project, "coco", "zip")


def test_the_admin_offers_the_formats_of_the_projects_kinds(requester, client):
    project = scenes.with_texts(requester)
    client.force_login(requester)
    page = client.get(reverse("admin:downloads", args=[project.pk])).content.decode()
    address = reverse("admin:download", args=[project.pk, "conll", "zip"])
    assert address in page
    assert "coco.zip" not in page
    assert b"".join(client.get(address, {"marked": "label"}).streaming_content)[:2] == b"PK"


def test_the_api_sends_the_field_that_is_asked_for(requester):
    specs = [{"key": key, "kind": "spans", "labels": ["Person", "Place"]} for key in ("a", "b")]
    project = factories.project(requester, labels=(), questions=0, specs=specs)
    row = {"text": "Ana", "gold_a": [], "gold_b": [span("Ana", "Ana", "Person")]}
    load(project, {"q.jsonl": scenes.lines([row])})
    api = Api.of(requester, project)
    for query, tag in (("", b"O"), ("?field=b", b"B-Person")):
        with zipfile.ZipFile(io.BytesIO(api.download(f"conll.zip{query}"))) as archive:
            assert archive.read("spans.conll").split() == [b"Ana", tag]


@pytest.mark.pretrained
def test_pycocotools_reads_and_scores_coco(requester, tmp_path):
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    path = tmp_path / "annotations.json"
    path.write_bytes(unzipped(scenes.with_pictures(requester), "coco")[path.name])
    coco = COCO(path)
    assert coco.getImgIds(catIds=coco.getCatIds(["Cat"])) == [1]
    found = [
        {"image_id": image_id, "category_id": category, "bbox": place, "score": 1}
        for image_id, category, place in [(1, 2, [0, 0, 10, 20]), (3, 2, [0, 30, 20, 10])]
    ]
    scoring = COCOeval(coco, coco.loadRes(found), "bbox")
    scoring.evaluate(), scoring.accumulate(), scoring.summarize()
    assert scoring.stats[0] == pytest.approx(0.5)  # Both dogs are found, and the cat is not.


@pytest.mark.pretrained
def test_spacy_reads_its_lines_and_conll(requester):
    import spacy
    from spacy.training.converters import conll_ner_to_docs

    project, vocabulary = scenes.with_texts(requester), spacy.blank("xx").vocab
    records = map(json.loads, unzipped(project, "spacy")["spacy.jsonl"].splitlines())
    for name, record in zip(SPANS, records, strict=True):
        doc = spacy.tokens.Doc(vocabulary).from_json(record)
        found = [{"start": e.start_char, "end": e.end_char, "label": e.label_} for e in doc.ents]
        assert (doc.text, found) == (TEXTS[name], SPANS[name])
        assert len(doc.spans["sc"]) == len(found)
    conll = unzipped(project, "conll")["spans.conll"].decode()
    docs = conll_ner_to_docs(conll, n_sents=1, no_print=True)
    assert [[e.text for e in doc.ents] for doc in docs] == [
        *(["Ana", "Paris"], ["北 京"], ["AB - 12", "नई दिल्ली"], [])
    ]
