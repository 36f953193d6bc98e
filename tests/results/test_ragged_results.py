"""A kind whose values are ragged, from HITs through snapshot pages to the results."""

import pytest

from assignment.kinds import KINDS, Kind
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project, Question
from crowdplatform.results import reading, snapshots
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from tests import factories
from tests.assignment.kinds.toy_spans import SpansTask
from tests.feed.scenes import judge

QUESTIONS = 12


class Spans(Kind):
    title = summary = "Spans"

    def task(self):
        return SpansTask(2000)

    def clean(self, public):
        return public

    def result(self, row):
        return row.tolist()

    def counts(self, table):
        return []

    def details(self, beliefs, row):
        return {"chances": beliefs.probability[row].tolist()}


def true_spans(number):
    """The first question has none, and the last has a thousand."""
    return [[at, at + 1] for at in range(1000 if number == QUESTIONS - 1 else number % 3)]


def truth(question):
    return {"spans": true_spans(question.number)}


@pytest.fixture
def project(requester, monkeypatch):
    monkeypatch.setitem(KINDS, "toy", Spans)
    for module in (reading, snapshots):
        monkeypatch.setattr(module, "PAGE", 5)
    specs = [{"key": "spans", "kind": "toy"}]
    settings = {"hit_size": QUESTIONS, "budget": 1000}
    return factories.project(requester, questions=QUESTIONS, specs=specs, **settings)


def results(project):
    """The three ways of reading results, which must agree."""
    reader = Results(Project.objects.get(pk=project.pk))
    by_page = [page.stored(row) for _, page in reader.pages() for row in range(len(page))]
    chosen = reader.of(list(Question.objects.of(project).order_by("number")))
    assert [chosen.stored(row) for row in range(QUESTIONS)] == by_page
    assert [row.tolist() for row in reader.overview()[0]] == [each or [] for each in by_page]
    return by_page


def test_ragged_results_are_stored_folded_in_and_settled(project):
    workers, expected = factories.crowd(project, 3), list(map(true_spans, range(QUESTIONS)))
    refitting.refit(project.pk)
    assert results(project) == [None] * QUESTIONS

    for worker in workers:  # The board, and then each reader, folds these into the snapshot.
        factories.work(worker, truth, hits=1)
    assert Question.objects.of(project).filter(answer_count=3).count() == QUESTIONS
    assert results(project) == expected

    refitting.refit(project.pk)
    project.refresh_from_db()
    assert results(project) == expected
    *_, (_, last_page) = Results(project).pages()
    afresh = Results(project).of([Question.objects.of(project).latest("number")]).details(0)
    assert len(afresh["chances"]) == 1000
    assert last_page.details(1)["chances"] == pytest.approx(afresh["chances"])

    setup.update(project, project.owner, {}, settle_at=0.9)
    judge(project)
    assert project.settled_count > 0
    assert results(project) == expected
