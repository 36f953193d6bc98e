import base64
import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas
import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from PIL import Image

from assignment import InputError
from crowdplatform.accounts.models import Submission
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.work import audits
from taxonomy.building import NewLabel
from tests import factories
from tests.api.client import Api, file
from tests.console.scenes import url
from tests.learning.scenes import TOPICS, catch_up, headlines, learning, npz, taught, topic

NEW = headlines(40, first=1000)
TRUTH = list(TOPICS) * 20


def answer(project, said, count=80):
    rows = [
        {"question": f"q{n}", "worker": who, "values": said(n)}
        for n in range(count)
        for who in "ab"
    ]
    Api.of(project.owner, project).post("answers/", rows, 201)
    return catch_up(project)


def test_the_site_the_command_and_the_library_give_the_same_right_labels(requester, take):
    taken, items = take(taught(requester)), [*NEW, {"text": ""}]
    by_library = [(each.label, each.confidence) for each in taken.library.predict(items)]
    assert [label for label, _ in by_library] == [*TRUTH, None]
    assert all(0.5 < confidence < 1 for _, confidence in by_library[:-1])
    assert [(row["label"], row["confidence"]) for row in taken.by_site(items)] == by_library
    rows = taken.by_command("new.csv", taken.table(items))
    assert list(rows[0]) == ["question", "label", "confidence", "answers", "decided_by"]
    assert [(row["label"], float(row["confidence"])) for row in rows[:-1]] == by_library[:-1]
    assert list(rows[-1].values()) == ["n40", "", "", "0", ""]

    texts = [item["text"] for item in items]
    assert taken.library.predict(texts) == taken.library.predict(pandas.DataFrame(items))
    assert taken.library.predict(texts[5:6])[0] == taken.library.predict(texts * 20)[5 + 41 * 19]


def test_it_labels_a_copy_of_a_question_as_content_labelled_that(requester, take):
    taken = take(taught(requester))
    results = [row for row in taken.api.rows("results/") if row["decided_by"] == "content"]
    copies = taken.by_site([headlines(1, int(row["question"][1:]))[0] for row in results])
    assert [row["label"] for row in copies] == [row["label"] for row in results]
    gaps = [a["confidence"] - b["confidence"] for a, b in zip(copies, results, strict=True)]
    assert np.abs(gaps).mean() < 0.01


def test_the_command_needs_no_site(requester, take, tmp_path):
    taken = take(taught(requester))
    (tmp_path / "new.jsonl").write_text("\n".join(map(json.dumps, NEW)))
    environment = {"PYTHONPATH": os.getcwd(), "HOME": str(tmp_path / "home")}  # noqa: PTH109
    command = [sys.executable, "-m", "crowdplatform", "predict", "classifier.zip", "new.jsonl"]
    printed = subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
    assert pandas.read_csv(io.StringIO(printed))["label"].tolist() == TRUTH
    assert {path.name for path in tmp_path.iterdir()} <= {"classifier.zip", "new.jsonl", "media"}
    # Where the file gives no id, both make the same one.
    first = taken.api.post("predict/", [{"data": NEW[0]}])["results"][0]["question"]
    assert printed.splitlines()[1].startswith(f"{first},")


def test_predicting_stores_nothing(requester, take):
    taken = take(taught(requester))
    with CaptureQueriesContext(connection) as queries:
        taken.by_site(NEW)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}


def test_every_kind_that_content_learns_is_predicted(requester, take):
    tree = [NewLabel("news"), NewLabel("sport", 0), NewLabel("money", 0)]
    specs = [
        {"key": "topic", "kind": "choice", "labels": tree, "metric": "hit-rate"},
        {"key": "tags", "kind": "multi", "labels": ["fun", "dull", "old"]},
        {"key": "stars", "kind": "rating", "shown_if": {"field": "topic", "value": "news"}},
        {"key": "luck", "kind": "choice", "labels": ["x", "y"]},
        {"key": "why", "kind": "text", "required": False},
    ]
    luck = np.random.default_rng(0).choice(["x", "y"], 80).tolist()

    def said(n):
        own = {"topic": TRUTH[n % 2], "tags": [["fun", "old"], ["dull"]][n % 2], "luck": luck[n]}
        return own | {"stars": [5, 1][n % 2]}

    taken = take(answer(learning(requester, specs=specs), said))
    sport, money = found = taken.by_site(NEW[:2])
    assert [(row["label"], row["values"]["tags"]) for row in found] == [
        ("sport", ["fun", "old"]),
        ("money", ["dull"]),
    ]
    assert (sport["values"]["stars"], money["values"]["stars"]) == pytest.approx((5, 1), abs=0.8)
    assert sport["values"]["luck"] is None
    assert sport["details"]["stars"]["standard_error"] > 0
    assert [each.values for each in taken.library.predict(NEW[:2])] == [r["values"] for r in found]
    row = taken.by_command("new.csv", taken.table(NEW[:2]))[0]
    assert (row["path"], json.loads(row["tags"])) == ("news > sport", ["fun", "old"])
    assert float(row["stars"]) == pytest.approx(sport["values"]["stars"])


def test_a_field_is_left_blank_where_its_condition_is_not_met(requester, take):
    specs = [
        {"key": "topic", "kind": "choice", "labels": list(TOPICS)},
        {
            "key": "size",
            "kind": "choice",
            "labels": ["big", "small"],
            "shown_if": {"field": "topic", "value": "sport"},
        },
    ]
    rows = [
        {"text": f"{r['text']} {['huge giant', 'tiny wee'][n // 2 % 2]}"}
        for n, r in enumerate(headlines(200))
    ]

    def said(n):
        return {"topic": TRUTH[n % 2]} | ({} if n % 2 else {"size": ["big", "small"][n // 2 % 2]})

    taken = take(answer(learning(requester, rows, specs=specs), said, 160))
    assert [each.values["size"] for each in taken.library.predict(rows[196:])] == [
        "big",
        None,
        "small",
        None,
    ]


def test_a_classifier_of_your_own_vectors_takes_vectors(requester, take):
    vectors = (
        1e6 + np.random.default_rng(0).normal(size=(220, 5)) + 6 * (np.arange(220) % 2)[:, None]
    )
    project = learning(requester)
    own = npz(ids=[f"q{n}" for n in range(200)], vectors=vectors[:200])
    Api.of(requester, project).upload("vectors/", 201, file=file("own.npz", own))
    taken = take(answer(project, lambda n: {"label": TRUTH[n % 2]}))
    by_library = [(each.label, each.confidence) for each in taken.library.predict(vectors[200:])]
    assert [label for label, _ in by_library] == TRUTH[:20]
    found = taken.api.post(
        "predict/", [{"id": 1, "vector": each} for each in vectors[200:].tolist()]
    )
    assert [(row["label"], row["confidence"]) for row in found["results"]] == by_library
    rows = taken.by_command("new.npz", npz(ids=list(range(20)), vectors=vectors[200:]))
    assert [(row["label"], float(row["confidence"])) for row in rows] == by_library
    for bad in [1, 2], "text", None, [[1] * 5], [1, 2, 3, 4, "x"]:
        refusal = taken.api.refusal("POST", "predict/", [{"vector": bad}])
        assert "0.vector" in refusal["fields"]


def test_a_models_labels_alone_make_a_classifier(requester, take):
    project = learning(requester)
    rows = [{"question": f"q{n}", "label": TRUTH[n % 2]} for n in range(200)]
    Api.of(requester, project).post("predictions/", rows, 201)
    library = take(catch_up(project)).library
    assert [each.label for each in library.predict(NEW)] == TRUTH
    assert library.card["fields"][0]["learnt_from"] == {
        "answers": 0,
        "predictions": 200,
        "known": 0,
    }


def test_a_download_is_frozen_and_the_next_has_the_audit_and_the_new_names(requester, take):
    project = taught(requester)
    before = take(project).library
    audits.draw(project, requester, 20)
    while hit := audits.next_hit(project, requester):
        factories.submit(hit, topic)
    label_edits.describe(project, requester, factories.label(project, "sport"), "games", "", [])
    after = take(project).library
    assert [each.card["fields"][0]["audit"] for each in (before, after)] == [
        None,
        {"accuracy": 1, "size": 20},
    ]
    assert [each.predict(NEW)[0].label for each in (before, after)] == ["sport", "games"]
    assert before.card["version"] != after.card["version"]


def test_what_cannot_be_labelled_is_refused_with_its_cause(requester, take):
    def refusal(project, body):
        return Api.of(requester, project).refusal("POST", "predict/", body)["message"]

    assert "Learning is off" in refusal(factories.project(requester), [])
    assert "no classifier yet" in refusal(catch_up(learning(requester)), [])
    Api.of(requester, learning(requester)).refusal("GET", "classifier.zip", status=409)
    taken = take(project := taught(requester))
    assert "1.data: The classifier reads “text”" in refusal(
        project, [{"data": NEW[0]}, {"data": {"txt": "a"}}]
    )
    assert "at most 10,000" in refusal(project, [{}] * 10_001)
    with pytest.raises(InputError, match="even for one"):
        taken.library.predict("A goal")
    with pytest.raises(CommandError, match="reads “text”, and the columns here are"):
        taken.by_command("new.csv", "title,body\nA late goal,It won the cup.\n")
    with pytest.raises(CommandError, match=r"no questions|empty|no rows"):
        taken.by_command("new.csv", "id,text\n")
    assert taken.by_command("new.csv", "Headline\ngoal match coach\n")[0]["label"] == "sport"


def test_the_learning_page_tries_an_item_without_storing_it_and_offers_the_file(client, requester):
    client.force_login(requester)
    project = catch_up(learning(requester))
    assert "Try it" not in client.get(url("learning", project)).text
    refused = client.get(url("download-classifier", project), follow=True)
    assert "no classifier yet" in refused.text

    project = taught(requester)
    token = client.get(url("learning", project)).context["csrf_token"]
    form = {"item-0": "<b>bank shares</b> profit", "csrfmiddlewaretoken": token}
    page = client.post(url("try-classifier", project), form)
    assert '<strong dir="auto">money</strong>' in page.text
    assert "<b>bank" not in page.text
    assert not Submission.objects.exists()
    assert "something to label" in client.post(url("try-classifier", project), {}).text
    content = client.get(url("download-classifier", project)).getvalue()
    assert "card.json" in zipfile.ZipFile(io.BytesIO(content)).namelist()


def picture(number):
    rng = np.random.default_rng(number)
    pixels = np.where(np.indices((32, 32))[number % 2] // 4 % 2, 200, 50) + rng.integers(
        40, size=(32, 32)
    )
    Image.fromarray(pixels.astype(np.uint8)).save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def zipped(numbers):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for number in numbers:
            archive.writestr(f"{number}.png", picture(number))
    return buffer.getvalue()


@pytest.mark.pretrained
def test_a_pretrained_model_labels_pictures_and_fetches_none(requester, take, tmp_path, client):
    project = factories.project(requester, ["across", "down"], questions=0, learn=True, r_min=0)
    api = Api.of(requester, project)
    api.import_files(file("stripes.zip", zipped(range(10, 34))))
    rows = [{"question": f"{n}.png", "label": ["across", "down"][n % 2]} for n in range(10, 34)]
    api.post("gold/", rows)
    taken = take(catch_up(project))
    assert len(taken.library.card["encoder"]["revision"]) == 40
    (tmp_path / "1.png").write_bytes(picture(1))
    found = taken.library.predict([Image.open(io.BytesIO(picture(0))), tmp_path / "1.png"])
    assert [each.label for each in found] == ["across", "down"]
    sure = pytest.approx([each.confidence for each in found], abs=1e-4)
    urls = [f"data:image/png;base64,{base64.b64encode(picture(n)).decode()}" for n in (0, 1)]
    assert [row["confidence"] for row in taken.by_site([{"file": each} for each in urls])] == sure
    assert [float(row["confidence"]) for row in taken.by_command("new.zip", zipped([0, 1]))] == sure
    for cell in "https://pictures.example/1.png", str(tmp_path / "1.png"), urls[0][:61]:
        assert "0.data" in api.refusal("POST", "predict/", [{"data": {"file": cell}}])["fields"]
    assert "at most 100" in api.refusal("POST", "predict/", [{}] * 101)["message"]
    client.force_login(requester)
    page = client.post(url("try-classifier", project), {"item-0": file("1.png", picture(1))})
    assert '<strong dir="auto">down</strong>' in page.text


@pytest.mark.pretrained
def test_a_pretrained_model_labels_text(requester, take):
    project = learning(requester, 40, encoder="sentence-transformers/all-MiniLM-L6-v2")
    taken = take(answer(project, lambda n: {"label": TRUTH[n % 2]}, 40))
    items = [{"text": "A footballer scored"}, {"text": "Stocks and bonds fell"}]
    assert [each.label for each in taken.library.predict(items)] == TRUTH[:2]
    assert [row["label"] for row in taken.by_site(items)] == TRUTH[:2]


def test_a_column_that_has_just_been_hidden_is_in_no_classifier(requester, take):
    rows = [row | {"private": row["text"]} for row in headlines(80)]
    project = answer(catch_up(learning(requester, rows)), lambda n: {"label": TRUTH[n % 2]})
    assert take(project).library.card["encoder"]["columns"] == ["text", "private"]
    setup.set_columns(project, requester, [{"name": "private", "hidden": True}])
    Api.of(requester, project).refusal("GET", "classifier.zip", status=409)
    assert take(catch_up(project)).library.card["encoder"]["columns"] == ["text"]
