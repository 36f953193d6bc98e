"""What a worker's script is told."""

import json
import re

from crowdplatform.projects.models import Question
from crowdplatform.results.refit import refitting
from tests import factories
from tests.api import scene
from tests.api.client import Api, file
from tests.taxonomy.trees import photograph


def test_no_reply_tells_of_gold_answers_predictions_hidden_columns_or_file_names(requester):
    project = factories.project(requester, questions=0, gold_rate=0.5, hit_size=6, r_max=5)
    api = Api.of(requester, project)
    names = [f"secret-{number}" for number in range(6)]
    rows = [f"{name},{name}.jpg,secret,{'no' * (n < 3)}" for n, name in enumerate(names)]
    pictures = [file(f"{name}.jpg", photograph().getvalue()) for name in names]
    table = file("secret.csv", "\n".join(["id,photo,secret-hint,gold", *rows]))
    assert api.import_files(table, *pictures, hidden="secret-hint")["added"] == 6
    opinions = [{"question": name, "label": "no"} for name in names[2:5]]
    api.post("answers/", [row | {"worker": "secret-worker"} for row in opinions], 201)
    api.post("predictions/", [row | {"model": "secret-model"} for row in opinions], 201)
    api.post("start/")
    refitting.refit(project.pk)
    worker = Api.of(factories.worker(project, "worker-1").user, project)

    hit = worker.post("hits/")["hit"]
    assert len(hit["questions"]) == 6
    # But for its key, each question reads the same: gold or not, answered or not.
    alike = {json.dumps(question).replace(question["key"], "KEY") for question in hit["questions"]}
    url = f"http://testserver/hits/{hit['id']}/KEY/0/"
    assert alike == {json.dumps({"key": "KEY", "data": {"photo": url}})}

    replies = [worker.client.get(question["data"]["photo"]) for question in hit["questions"]]
    assert {reply.status_code for reply in replies} == {200}
    gold = Question.objects.get(name=names[0])
    for name, call in scene.CALLS.items():
        if "worker" in call.allowed:
            with scene.undone():
                ids = {"project_id": project.pk, "hit_id": hit["id"], "practice_id": gold.pk}
                replies.append(scene.send(worker, name, ids | {"key": hit["questions"][0]["key"]}))
    for reply in replies:
        assert not re.search(b"secret|gold", reply.serialize_headers() + reply.getvalue())

    receipt = worker.answer(hit, "yes")  # Wrong on all the gold.
    assert receipt == {
        "kept": 6,
        "earned": "6.0000",
        "outcomes": {question["key"]: "kept" for question in hit["questions"]},
    }
    assert [row["can_correct"] for row in worker.rows("recent-answers/")] == [True] * 6
    for route in ("recent-answers/", "/me/data/"):
        assert not re.search(b"secret|gold", worker.download(route))


def test_a_question_has_a_new_key_in_each_hit(requester):
    project = factories.project(requester, questions=1)
    worker = Api.of(factories.worker(project, "worker-1").user, project)
    first = worker.post("hits/")["hit"]
    worker.post(f"/hits/{first['id']}/return/", status=204)
    assert worker.post("hits/")["hit"]["questions"][0]["key"] != first["questions"][0]["key"]
