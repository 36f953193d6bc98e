"""Projects with several fields, through the API. The workers are simulated."""

import pytest

from crowdplatform.projects.models import Project
from crowdplatform.results.refit import refitting
from tests.api.client import Api

MODERATION = [
    {"key": "verdict", "kind": "choice", "labels": ["keep", "remove"]},
    {"key": "reasons", "kind": "multi", "labels": ["spam", "abuse > threat", "abuse > slur"]},
    {
        "key": "severity",
        "kind": "rating",
        "min": 1,
        "max": 5,
        "shown_if": {"field": "verdict", "value": "remove"},
    },
    {"key": "comment", "kind": "text", "required": False, "max_length": 20},
]
BETTER = {"key": "better", "kind": "preference", "between": ["a", "b"], "systems": ["by_a", "by_b"]}
POSTS = {f"p{n}": {"text": f"{'nasty' if n % 2 else 'nice'} {n}"} for n in range(12)}
NICE = {"verdict": "keep", "reasons": []}
NASTY = {"verdict": "remove", "reasons": ["spam", "threat"], "severity": 4}


class Job:
    def __init__(self, requester, fields, questions=POSTS, **settings):
        body = {"name": "Job", "fields": fields, "budget": 500, "hit_size": 100} | settings
        self.made = Api.of(requester).post("projects/", body, 201)
        self.api = Api.of(requester, Project.objects.get(pk=self.made["id"]))
        self.api.post("questions/", [{"id": k, "data": data} for k, data in questions.items()], 201)
        self.api.post("start/")
        self.workers = 0

    def enrol(self):
        self.workers += 1
        token = self.api.post("workers/", {"username": f"w{self.workers}"}, 201)["token"]
        return Api(token, f"projects/{self.made['id']}/")

    def work(self, answer, workers=3):
        for _ in range(workers):
            worker = self.enrol()
            send(worker, worker.post("hits/")["hit"], answer)
        refitting.refit(self.made["id"])

    def results(self, query=""):
        return {row["question"]: row for row in self.api.rows(f"results/{query}")}


def send(api, hit, answer, status=200):
    answers = [{"key": q["key"], "values": answer(q["data"])} for q in hit["questions"]]
    return api.post(f"/hits/{hit['id']}/answers/", {"answers": answers}, status)


def moderate(data):
    return NASTY | {"comment": "Vile"} if "nasty" in data["text"] else NICE


@pytest.fixture
def job(requester):
    return Job(requester, MODERATION)


def test_every_field_gets_its_result_and_an_answer_has_one_price(job):
    job.work(moderate)
    nice, nasty = (job.results()[name] for name in ("p0", "p1"))
    assert nice["values"] == NICE | {"severity": None, "comment": []}
    assert nasty["values"] == NASTY | {
        "severity": pytest.approx(4, abs=0.1),
        "comment": ["Vile"] * 3,
    }
    assert (nasty["label"], nasty["confidence"]) == (
        "remove",
        nasty["details"]["verdict"]["confidence"],
    )
    assert 0 < nasty["details"]["severity"]["standard_error"] < 0.5
    assert job.api.get("")["spent"] == "36.0000"
    assert job.api.rows("answers/?question=p1")[0]["values"] == NASTY | {"comment": "Vile"}
    assert len(job.results("?field=reasons&label=abuse")) == 6
    assert len(job.results("?field=severity&label=1")) == 0
    counts = job.api.get("summary/?field=reasons")["label_counts"]
    assert {"label": [], "results": 6} in counts


@pytest.mark.parametrize(
    ("change", "field", "reason"),
    [
        ({"severity": 6}, "severity", "from 1 to 5"),
        ({"severity": "NaN"}, "severity", "from 1 to 5"),
        ({"severity": [4]}, "severity", "from 1 to 5"),
        ({"severity": None}, "severity", "needs an answer"),
        ({"reasons": 3}, "reasons", "a list of labels"),
        ({"reasons": ["spamm"]}, "reasons", "Did you mean"),
        ({"verdict": ["remove"]}, "verdict", "a label's name"),
        ({"verdict": "keep"}, "severity", "asked only where"),
        ({"comment": "x" * 21}, "comment", "Shorten this to 20 characters"),
        ({"mood": "sad"}, "mood", "no such field"),
    ],
)
def test_a_wrong_value_is_refused_by_field_and_the_hit_stays_open(job, change, field, reason):
    worker = job.enrol()
    hit = worker.post("hits/")["hit"]
    fields = send(worker, hit, lambda _: NASTY | change, 400)["error"]["fields"]
    assert reason in fields[f"answers.0.values.{field}"][0]
    assert send(worker, hit, moderate)["kept"] == 12


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ({"key": "verdict", "kind": "text"}, "key"),
        ({"key": "a b", "kind": "text"}, "key"),
        ({"key": "x", "kind": "rating", "min": 5, "max": 5}, "max"),
        ({"key": "x", "kind": "rating", "labels": ["a", "b"]}, "labels"),
        ({"key": "x", "kind": "rating", "metric": "fscore"}, "metric"),
        ({"key": "x", "kind": "multi"}, "labels"),
        ({"key": "x", "kind": "preference"}, "between"),
        ({"key": "x", "kind": "text", "shown_if": {"field": "x", "value": "a"}}, "shown_if"),
    ],
)
def test_a_field_that_cannot_work_is_refused_and_nothing_is_made(requester, spec, name):
    body = {"name": "Job", "fields": [MODERATION[0], spec], "budget": 1}
    assert f"fields.1.{name}" in Api.of(requester).refusal("POST", "projects/", body)["fields"]
    assert not Project.objects.exists()


def test_a_project_made_from_labels_replies_as_any_other(requester, project):
    api = Api.of(requester, project)
    assert [field["key"] for field in api.get("")["fields"]] == ["label"]
    result = api.rows("results/")[0]
    assert result["values"] == {"label": None}
    assert (result["decided_by"], result["settled"]) == (None, False)
    api.patch("fields/label/", {"title": "Is it?"})
    assert api.rows("results/")[0] == result


def test_a_question_is_overruled_field_by_field(job):
    job.work(moderate)
    change = {"role": "overruled", "values": {"severity": 2}}
    assert job.api.patch("questions/p1/", change)["role"] == "open"
    assert job.results()["p1"]["values"]["severity"] == 2
    change["values"] = {"verdict": "remove", "reasons": ["slur"]}
    assert job.api.patch("questions/p1/", change)["role"] == "overruled"
    assert job.results()["p1"]["values"] == {
        "verdict": "remove",
        "reasons": ["slur"],
        "severity": 2,
        "comment": ["Vile"] * 3,
    }


def test_gold_marks_the_quiz_and_the_workers_in_each_field(job):
    job.api.post(
        "gold/", [{"question": "p1", "values": NASTY}, {"question": "p3", "values": NASTY}]
    )
    job.api.patch("", {"quiz_size": 2, "quiz_pass_mark": 0.6})
    job.work(lambda _: NASTY | {"severity": 1}, workers=1)
    job.work(lambda _: NICE, workers=1)
    assert [row["passed_quiz"] for row in job.api.rows("workers/")] == [True, False]
    by_field = {key: job.api.rows(f"workers/?field={key}")[0]["quality"] for key in NASTY}
    assert [each["gold_accuracy"] for each in by_field.values()] == [1, 1, 0]


def test_an_audit_measures_each_field(job):
    job.work(moderate)
    job.api.post("audit/", {"size": 12})
    hit = job.api.post("audit/hits/")["hit"]
    send(job.api, hit, lambda data: NASTY | {"reasons": []} if "nasty" in data["text"] else NICE)
    refitting.refit(job.made["id"])
    figures = {key: job.api.get(f"summary/?field={key}")["audit"] for key in NASTY}
    assert [(each["value"], each["size"]) for each in figures.values()] == [
        (1, 12),
        (0.5, 12),
        (1, 6),
    ]
    [row] = [row for row in job.api.rows("audit/labels/") if row["question"] == "p1"]
    assert row["differing_results"]["reasons"] == ["spam", "threat"]


def test_a_field_can_be_added_while_a_hit_is_open(job):
    job.work(moderate)
    worker = job.enrol()
    hit = worker.post("hits/")["hit"]
    job.api.post("fields/", {"key": "stars", "kind": "rating"}, 201)
    assert send(worker, hit, moderate)["kept"] == 12
    assert job.results()["p0"]["values"]["stars"] is None
    job.work(lambda data: moderate(data) | {"stars": 5}, workers=1)
    assert job.results()["p0"]["values"]["stars"] == pytest.approx(5, abs=0.3)
    assert "has values" in job.api.refusal("DELETE", "fields/stars/")["message"]
    assert "max" in job.api.refusal("PATCH", "fields/stars/", {"max": 10})["fields"]


def test_the_labels_of_any_field_can_be_edited_but_used_ones_not_deleted(job):
    job.work(moderate, workers=1)
    ids = {row["name"]: row["id"] for row in job.api.rows("labels/?field=reasons")}
    assert "in use" in job.api.refusal("DELETE", f"labels/{ids['abuse']}/")["message"]
    job.api.delete(f"labels/{ids['slur']}/")
    job.api.post(f"labels/{ids['threat']}/merge/", {"into": "spam"})
    assert job.results()["p1"]["values"]["reasons"] == ["spam"]


def test_a_copy_has_the_same_fields_and_a_project_can_be_deleted(job):
    assert job.api.post("clone/", status=201)["fields"] == job.made["fields"]
    job.work(moderate, workers=1)
    job.api.delete("?owed_at_most=12")
    assert Project.objects.count() == 1


def test_imported_answers_and_predictions_have_values(job):
    job.api.post("answers/", [{"question": "p1", "worker": "past", "values": NASTY}], 201)
    job.api.post("predictions/", [{"question": "p0", "values": {"reasons": ["slur"]}}], 201)
    results = job.results()
    assert results["p1"]["values"]["reasons"] == ["spam", "threat"]
    assert results["p0"]["details"]["reasons"]["decided_by"] == "model"


def test_comparisons_are_shuffled_and_rank_their_systems(requester):
    pairs = [("big", "small"), ("small", "tiny"), ("tiny", "big")] * 12
    questions = {
        f"c{n}": {"a": f"{a} {n}", "b": f"{b} {n}", "by_a": a, "by_b": b}
        for n, (a, b) in enumerate(pairs)
    }
    job, shown = Job(requester, [BETTER], questions), []

    def prefer_the_earlier_name(data):
        shown.append(data)
        return {"better": "A" if data["a"] < data["b"] else "B"}

    job.work(prefer_the_earlier_name)
    assert {tuple(data) for data in shown} == {("a", "b")}
    as_given = [data for data in shown if data["a"] == questions[f"c{data['a'].split()[1]}"]["a"]]
    assert 20 < len(as_given) < 88  # Of 108.
    assert [job.results()[f"c{n}"]["label"] for n in range(3)] == ["A", "A", "B"]
    board = job.api.get("leaderboard/")["results"]
    assert [(row["system"], row["comparisons"]) for row in board] == [
        ("big", 72),
        ("small", 72),
        ("tiny", 72),
    ]
    assert board[0]["low"] < board[0]["score"] < board[0]["high"]
    assert (
        "hidden from"
        in job.api.refusal("PATCH", "columns/", [{"name": "by_a", "hidden": False}])["message"]
    )


def test_a_project_may_only_collect_text(requester):
    job = Job(requester, [{"key": "summary", "kind": "text"}])
    job.work(lambda data: {"summary": data["text"][:4]}, workers=2)
    assert job.results()["p0"]["values"] == {"summary": ["nice", "nice"]}
    assert job.results()["p0"]["label"] is None
