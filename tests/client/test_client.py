"""The client against a real site, with a relay in between where the network has to fail."""

import socket
import subprocess
import sys
import threading
import time
from decimal import Decimal
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas
import pytest
from PIL import Image

from benchmarks.clients import new_session
from benchmarks.servers import ROOT, free_port
from crowdplatform.client import ApiError, Client, ImportFailed, Unreachable, connection, records


class Relay(ThreadingHTTPServer):
    """Passes requests on. It also works as an HTTP proxy for its target.

    Each of `faults` takes one request: a status to give in the site's place, `"cut"` to drop the
    connection halfway through the site's reply, or `"lost"` to drop it before the reply.
    """

    def __init__(self, target, port=0):
        super().__init__(("127.0.0.1", port), _Relaying)
        self.target, self.faults = target, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relaying(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        fault = self.server.faults.pop(0) if self.server.faults else None
        status, content = fault, b"<h1>From the relay</h1>"
        if fault in (None, "cut", "lost"):
            headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
            url = self.server.target + self.path.removeprefix(self.server.target)
            reply = new_session().request(self.command, url, data=body, headers=headers)
            status, content = reply.status_code, reply.content
        if fault == "lost":
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.send_header("Retry-After", "1" if status == 429 else "0")
        self.end_headers()
        self.wfile.write(content[: len(content) // 2] if fault == "cut" else content)

    def do_GET(self):
        self.do_POST()

    def do_PUT(self):
        self.do_POST()

    def do_PATCH(self):
        self.do_POST()

    def log_message(self, *_):
        pass


@pytest.fixture
def relay(served):
    with Relay(served["CROWDPLATFORM_URL"]) as relay:
        yield relay


@pytest.fixture
def client(served, relay):
    with Client(relay.url, served["CROWDPLATFORM_TOKEN"], retry_seconds=10) as client:
        yield client


@pytest.fixture
def project(client):
    return client.create_project("Test", labels=["yes", "no"], budget=Decimal("99.5"), settle_at=1)


def texts(count):
    return ({"id": f"q{number}", "text": f"Text {number}"} for number in range(count))


def test_it_imports_neither_django_nor_pandas():
    code = "import sys, crowdplatform.client; print({'django', 'numpy', 'pandas'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=ROOT).strip() == b"set()"


def test_it_labels_for_a_guarantee_and_reads_the_shares(project):
    project.add_questions(texts(12))
    project.add_answers({"question": f"q{n}", "worker": "w", "label": "no"} for n in range(12))
    assert project.guarantee(accuracy=1)["to_label"] == 12
    assert project.audit(lambda data: "yes" if data["text"] < "Text 2" else "no") == 12
    assert project.guarantee()["met"]
    assert [round(12 * row["share"]) for row in project.shares()] == [8, 4]


def test_a_dataframe_goes_in_and_comes_back(project):
    assert project.results()["label"].empty
    frame = pandas.DataFrame(
        {
            "text": ["One\u2028line", "Two"],
            "stars": pandas.array([4, None], "Int64"),
            "price": [float("nan"), 1.5],
            "seen": pandas.to_datetime(["2026-01-02", None]),
        },
        pandas.Index(["007", "a/b ?#"], name="sku"),
    )
    assert project.add_questions(frame, id="sku", hidden="stars")["added"] == 2
    assert [row["data"] for row in project.rows("questions")] == [
        {"text": "One\u2028line", "stars": "4", "price": "", "seen": "2026-01-02T00:00:00"},
        {"text": "Two", "stars": "", "price": "1.5", "seen": ""},
    ]
    project.set_gold(pandas.DataFrame({"question": ["007"], "label": ["yes"]}))
    project.correct_question("a/b ?#", {"text": "Three"}, keep_answers=True)
    results = project.results().set_index("question")
    assert results["text"].to_dict() == {"007": "One\u2028line", "a/b ?#": "Three"}
    assert (results.loc["007", "label"], results["price"].sum()) == ("yes", 1.5)
    assert list(project.results(role="gold")["question"]) == ["007"]
    with pytest.raises(ValueError, match="no id in the column “skew”"):
        project.add_questions(frame, id="skew")


def test_it_sends_in_batches_and_reads_in_pages_even_while_deleting(project, monkeypatch):
    monkeypatch.setattr(records, "BATCH_ROWS", 3)
    monkeypatch.setattr(connection, "_PAGE", 2)
    assert project.add_questions(texts(7))["added"] == 7
    predicted = [{"question": name, "label": "no"} for name in ("q0", "q1", "q2", "q3", "")]
    with pytest.raises(ApiError, match=r"1\.question") as refused:
        project.add_predictions(predicted)
    assert "first 3 rows are stored" in refused.value.__notes__[0]
    assert sum(project.delete_questions(row["id"]) for row in project.rows("questions")) == 7


def test_it_edits_in_bulk_corrects_an_answer_and_erases_a_worker(client, project):
    project.update(paid=False)
    project.add_questions(texts(3))
    project.start()
    worker = project.enrol("simulated-1", simulated=True)
    hit = worker.take_hit()
    assert worker.renew(hit)
    worker.submit(hit, lambda data: "yes")
    assert worker.correct(next(worker.recent_answers()), "no")["earlier"][0]["label"] == "yes"

    edit = project.bulk_edit("relabel", value="no", q='"text 1"')
    assert [row["id"] for row in project.rows("questions", role="overruled")] == ["q1"]
    assert project.undo_bulk_edit(edit["id"])["restored"] == 1
    assert project.bulk_edit("withdraw", ["q0", "q2"])["changed"] == 2

    [row] = project.rows("workers")
    assert len(project.worker_data(row["id"])["work"][0]["answers"]) == 3
    with Client(client._connection.url, worker.token) as own:
        own.erase_account(own.personal_data()["account"]["username"])
    project.erase_worker(row["id"])
    assert [row["name"] for row in project.rows("workers")] == ["former-worker-1"]


def test_a_prediction_is_replaced_only_on_request(project):
    project.add_questions(texts(1))
    for label, replace, kept in [("no", False, "no"), ("yes", False, "no"), ("yes", True, "yes")]:
        project.add_predictions([{"question": "q0", "label": label}], replace=replace)
        assert [row["label"] for row in project.rows("answers")] == [kept]


def test_the_feed_goes_on_after_a_cursor(project):
    project.update(r_min=0)
    project.add_questions(texts(1005))
    project.start()
    project.set_gold({"question": f"q{number}", "label": "no"} for number in range(1004))
    events = list(project.settled())
    assert [event["question"] for event in events] == [f"q{number}" for number in range(1004)]
    following = project.follow(events[-2]["id"], poll_seconds=0.05, idle_seconds=0.3)
    assert next(following) == events[-1]
    project.set_gold([{"question": "q1004", "label": "yes"}])
    assert [event["question"] for event in following] == ["q1004"]


def test_files_are_imported_and_downloaded_whole(project, relay, tmp_path):
    (folder := tmp_path / '猫 "1"').mkdir()
    Image.new("RGB", (8, 8)).save(folder / "a.png")
    relay.faults = [429]  # The form is then sent again from its start.
    assert project.import_files(folder, skip_unreadable=True)["added"] == 1
    relay.faults = ["cut"]
    project.download("results.csv", tmp_path / "out.csv")
    assert pandas.read_csv(tmp_path / "out.csv")["question"].tolist() == ["a.png"]
    (folder / "b.png").write_text("No picture")
    with pytest.raises(ImportFailed, match=r"b\.png"):
        project.import_files(folder)


def test_errors_carry_the_sites_message(client, project, relay):
    with pytest.raises(ApiError, match="Did you mean “budget”") as refused:
        project.update(budgett=1)
    assert (refused.value.status, refused.value.code) == (400, "invalid")
    assert list(refused.value.fields) == ["budgett"]
    for status, message in ((500, "replied 500"), (200, "did not reply with JSON")):
        relay.faults = [status]
        with pytest.raises(ApiError, match=message):
            project.read()


def test_what_is_safe_is_sent_again(project, relay):
    relay.faults, began = ["cut", 503, 409, 429], time.monotonic()
    assert project.add_questions([{"text": "With no id"}])["skipped"] == 1
    assert (relay.faults, project.read()["question_count"]) == ([], 1)
    assert time.monotonic() - began >= 1


@pytest.mark.parametrize(("fault", "error", "made"), [("cut", Unreachable, 1), (503, ApiError, 0)])
def test_what_is_not_safe_is_sent_once(client, relay, fault, error, made):
    relay.faults = [fault]
    with pytest.raises(error):
        client.create_project(f"Once {fault}", labels=["a", "b"], budget=1)
    assert len(list(client.projects(name=f"Once {fault}"))) == made


def behind_a_proxy(served, proxy_url, retry_seconds):
    address = served["CROWDPLATFORM_URL"], served["CROWDPLATFORM_TOKEN"]
    client = Client(*address, retry_seconds=retry_seconds)
    session = client._connection.session
    session.trust_env, session.proxies = False, {"http": proxy_url}
    return client


def test_what_is_not_safe_is_sent_once_through_a_proxy(served, client, relay):
    relay.faults = ["lost", "lost"]
    with pytest.raises(Unreachable) as failure:
        behind_a_proxy(served, relay.url, 10).create_project("Proxied", labels=["a", "b"], budget=1)
    assert failure.value.may_have_acted
    assert len(list(client.projects(name="Proxied"))) == 1


def test_a_proxy_that_is_down_has_passed_nothing_on(served):
    with socket.socket() as closed:  # Bound, so that nothing else can listen there.
        closed.bind(("127.0.0.1", 0))
        client = behind_a_proxy(served, f"http://127.0.0.1:{closed.getsockname()[1]}", 0.3)
        with pytest.raises(Unreachable) as failure:
            client.create_project("Never", labels=["a", "b"], budget=1)
    assert not failure.value.may_have_acted


def test_anything_waits_for_a_site_that_is_down_but_not_for_ever(served):
    port, relays = free_port(), []
    address = f"http://127.0.0.1:{port}", served["CROWDPLATFORM_TOKEN"]
    with pytest.raises(Unreachable) as failure:
        Client(*address, retry_seconds=0.3).request("GET", "me/")
    assert not failure.value.may_have_acted

    starting = threading.Timer(0.3, lambda: relays.append(Relay(served["CROWDPLATFORM_URL"], port)))
    starting.start()
    assert Client(*address).create_project("Later", labels=["a", "b"], budget=1).id
    starting.join()
    relays[0].__exit__()
