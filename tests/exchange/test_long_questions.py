import tracemalloc

from crowdplatform.exchange import exports, question_pages
from tests import factories
from tests.exchange.files import exported, load


def test_a_download_holds_only_a_few_long_questions_at_once(requester, monkeypatch):
    monkeypatch.setattr(question_pages, "PAGE_CHARACTERS", 250_000)
    project = factories.project(requester, questions=[{"text": "x" * 100_000}] * 100)
    load(project, "question,worker,label\nq1,ann,yes\nq98,ann,no\n", "answers")
    labels = [row["label"] for row in exported(project, "results")]
    assert labels == ["", "yes", *[""] * 96, "no", ""]

    tracemalloc.start()
    try:
        size = sum(map(len, exports.stream(project, "results", "jsonl")))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < size / 3
