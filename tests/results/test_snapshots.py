from datetime import timedelta

import numpy as np
import pytest
from django.db.models import F
from django.db.models.functions import Now
from django.utils import timezone

from crowdplatform.background.models import Lease
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results import snapshots, tasks
from crowdplatform.results.models import Snapshot, SnapshotPage
from crowdplatform.results.quality import workers
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting, summary
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.work import audits
from crowdplatform.work.assigning import boards
from tests import factories
from tests.factories import next_hit, submit, work


def fresh(project):
    return Project.objects.get(pk=project.pk)


def parity(question):
    return "no" if question.number % 2 else "yes"


def results(project):
    """The three ways of reading results, which must agree."""
    project = fresh(project)
    reader = Results(project)
    pages = [page for _, page in reader.pages()]
    backwards = reader.of(list(Question.objects.of(project).order_by("-number")))
    result, confidence = reader.overview()
    assert (
        np.concatenate([page.result for page in pages]).tolist()
        == result.tolist()
        == backwards.result.tolist()[::-1]
    )
    np.testing.assert_allclose(np.concatenate([p.confidence for p in pages]), confidence, atol=1e-6)
    return result.tolist()


def answered_by_three(requester, **settings):
    project = factories.project(requester, **{"hit_size": 100} | settings)
    for number in range(3):
        work(factories.worker(project, f"worker-{number}"), parity)
    return project


def test_a_question_with_no_evidence_has_no_result(project):
    assert results(project) == [-1] * 10
    refitting.refit(project.pk)
    assert results(project) == [-1] * 10


@pytest.mark.parametrize("refit_after", [None, 0, 2])
def test_results_cover_every_answer_whenever_the_last_refit_was(project, worker, refit_after):
    for hits in range(4):
        if hits == refit_after:
            refitting.refit(project.pk)
        work(worker, parity, hits=1)
        assert 10 - results(project).count(-1) == min(10, (hits + 1) * project.hit_size)
    assert results(project) == [0, 1] * 5


def test_results_span_pages_and_outlive_their_snapshot(requester):
    size = snapshots.PAGE + 3
    project = factories.project(requester, questions=size, r_min=0)
    last = Question.objects.get(number=size - 1)
    decisions.overrule(project, requester, last, {"label": project.labels.ids[1]})
    refitting.refit(project.pk)
    reader = Results(fresh(project))
    assert reader.overview()[0][-2:].tolist() == [-1, 1]
    SnapshotPage.objects.filter(number=1).delete()
    pages = [(first, beliefs.result[-1]) for first, beliefs in reader.pages()]
    assert pages == [(0, -1), (snapshots.PAGE, 1)]


def test_evidence_stops_at_the_answer_that_the_project_row_names(project, worker):
    work(worker, hits=1)
    earlier = fresh(project)
    work(worker, hits=1)
    assert len(Evidence.of_project(earlier).everything) == 3


def test_a_slower_older_refit_is_not_published(project, worker):
    work(worker)
    refitting.refit(project.pk)
    newest = Snapshot.objects.get()
    covers = {"revision": newest.revision, "round_number": 0, "question_count": 10}
    older = Snapshot(project=project, last_answer=4, summary={}, **covers)
    assert not snapshots.publish(older, [])
    assert Snapshot.objects.get() == newest


def test_refits_coalesce_and_a_lost_one_is_due_again(project, worker):
    assert tasks.refit.take_due() == [("refit", project.pk, False)]
    work(worker)
    assert tasks.refit.take_due() == []
    Lease.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert tasks.refit.take_due() == [("refit", project.pk, False)]
    tasks.refit(project.pk)
    Lease.objects.update(not_before=timezone.now() - timedelta(seconds=1))
    assert tasks.refit.take_due() == []


@pytest.mark.parametrize("part", ["board", "model", "workers", "beliefs", "results", "all"])
def test_a_damaged_snapshot_harms_nothing_and_is_made_again(requester, part):
    project = answered_by_three(requester)
    refitting.refit(project.pk)
    rows = Snapshot.objects.all()
    if name := {"board": snapshots.BOARD, "all": snapshots.overview_of("label")}.get(part):
        rows, part = SnapshotPage.objects.filter(field=name), "results"
    elif part in ("beliefs", "results"):
        rows = SnapshotPage.objects.filter(field="label")
    packed = bytearray(rows.values_list(part, flat=True).get())
    packed[200:220] = bytes(reversed(range(20)))
    rows.update(**{part: bytes(packed)})

    assert isinstance(next_hit(factories.worker(project, "newcomer")), Hit)
    assert results(project) == [0, 1] * 5
    workers.read(project)
    assert tasks.refit.take_due() == [("refit", project.pk, False)]
    refitting.refit(project.pk)
    assert Snapshot.objects.get().published


@pytest.mark.parametrize(
    ("snapshot", "now", "is_due"),
    [
        ({}, {}, False),
        ({}, {"last_answer": 1101}, True),
        ({"last_answer": 50_000}, {"last_answer": 52_499}, False),
        ({"last_answer": 50_000}, {"last_answer": 52_501}, True),
        ({"created_at": Now() - timedelta(seconds=16)}, {}, True),
        ({"answer_count": 1000}, {}, True),
        ({}, {"state": Project.State.PAUSED}, True),
        ({}, {"revision": F("revision") + 1}, True),
    ],
)
def test_a_large_running_project_is_not_refitted_for_a_few_answers(
    requester, snapshot, now, is_due
):
    project = answered_by_three(requester)
    refitting.refit(project.pk)
    Snapshot.objects.update(**{"answer_count": 5000, "last_answer": 1000} | snapshot)
    Project.objects.update(**{"state": Project.State.RUNNING, "last_answer": 1099} | now)
    assert bool(tasks.refit.take_due()) == is_due


def test_a_snapshot_of_another_format_counts_as_missing_and_is_replaced(requester):
    project = answered_by_three(requester)
    refitting.refit(project.pk)
    Snapshot.objects.update(format=Snapshot.FORMAT - 1, summary={"unknown": "layout"})

    with boards.current(project) as live:
        assert live.board is None
    assert summary.read(project).answers == 0
    assert results(project) == [0, 1] * 5
    assert tasks.refit.take_due() == [("refit", project.pk, False)]
    refitting.refit(project.pk)
    assert Snapshot.objects.get().format == Snapshot.FORMAT
    assert summary.read(project).answers == 30


def test_an_overruled_result_shows_at_once_and_is_certain(requester):
    project = answered_by_three(requester)
    refitting.refit(project.pk)
    decisions.overrule(
        project, requester, Question.objects.get(number=0), {"label": project.labels.ids[1]}
    )
    assert results(project)[:2] == [1, 1]
    assert Results(fresh(project)).overview()[1][0] == 1


def test_leaving_a_worker_out_takes_their_answers_from_the_results(requester, project, worker):
    work(worker, parity)
    refitting.refit(project.pk)
    members.change(worker, requester, left_out=True)
    assert results(project) == [-1] * 10
    members.change(worker, requester, blocked=False)
    assert results(project) == [0, 1] * 5


def test_answers_to_a_merged_label_count_for_its_target(requester):
    project = factories.project(requester, ["cat", "kitten", "dog"], questions=1, method="mv")
    for number, label in enumerate(["dog", "dog", "cat", "kitten", "kitten"]):
        work(factories.worker(project, f"worker-{number}"), label)
    refitting.refit(project.pk)
    kitten = factories.label(project, "kitten")
    label_edits.merge(project, requester, kitten, project.labels.find_id("cat"))
    assert results(project) == [0]
    assert Results(fresh(project)).overview()[1][0] == pytest.approx(3.5 / 6)  # 3 of 5, smoothed


def test_the_summary_counts_what_the_dashboard_shows(requester):
    project = answered_by_three(requester)
    contrarian = factories.worker(project, "contrarian")
    work(contrarian, "yes")
    gold = {
        question.pk: factories.value(project, parity(question))
        for question in Question.objects.filter(number__lt=2)
    }
    decisions.set_gold(project, requester, gold)
    refitting.refit(project.pk)
    figures, quality = summary.read(project), workers.read(project)
    assert (figures.answers, figures.answered, figures.gold) == (40, 10, 2)
    assert figures.answers_per_question == [0, 0, 0, 0, 8]
    assert figures.value_counts == [[pk, 5] for pk in project.labels.ids]
    assert figures.confusions == [[1, 0, 5]]
    assert (quality[3].gold_accuracy, quality[3].confusions) == (0.5, [(1, 0, 5)])
    assert quality[3].accuracy < quality[0].accuracy


def test_an_audit_measures_the_crowds_results_and_replaces_them(requester):
    project = answered_by_three(requester, questions=20)
    refitting.refit(project.pk)
    claimed = Results(fresh(project)).overview()[1]
    assert audits.draw(project, requester, 100) == 20
    submit(audits.next_hit(project, requester), "yes")
    assert audits.next_hit(project, requester) is None
    refitting.refit(project.pk)

    assert (summary.read(project).audit.value, summary.read(project).audit.size) == (0.5, 20)
    assert results(project) == [0] * 20
    crowds = Results(fresh(project)).without_blind_labels(Question.objects.order_by("number"))
    assert crowds.result.tolist() == [0, 1] * 10
    assert crowds.confidence.mean() < claimed.mean() - 0.2
    assert fresh(project).spent == 60


def test_overruling_the_audits_misses_does_not_raise_its_figure(requester):
    project = answered_by_three(requester)
    audits.draw(project, requester)
    submit(audits.next_hit(project, requester), "yes")
    decisions.overrule(
        project, requester, Question.objects.get(number=1), {"label": project.labels.ids[0]}
    )
    refitting.refit(project.pk)
    assert summary.read(project).audit.value == 0.5


def test_reaching_the_target_quality_ends_the_project_with_budget_unspent(requester):
    project = answered_by_three(requester, target_quality=0.85)
    refitting.refit(project.pk)
    assert (fresh(project).ending, fresh(project).spent) == ("target", 30)
    setup.update(project, requester, target_quality=0.99999)
    refitting.refit(project.pk)
    assert fresh(project).state == "running"


def test_a_project_stops_once_further_answers_change_nothing(requester):
    project = answered_by_three(requester, questions=100, budget=5000, stop_when_no_gain=True)
    refitting.refit(project.pk)
    assert fresh(project).state == "running"
    for number in range(3, 6):
        work(factories.worker(project, f"worker-{number}"), parity)
    refitting.refit(project.pk)
    assert fresh(project).ending == "no_gain"


@pytest.mark.parametrize("way", ["overrule", "make gold"])
def test_correcting_a_workers_mistakes_does_not_turn_their_other_answers_round(requester, way):
    project = factories.project(requester, questions=30, hit_size=30, method="dawid-skene")
    work(factories.worker(project, "alone"), lambda q: ["yes", "no"][q.number % 2])
    for question in Question.objects.filter(number__lt=10):
        label_id = project.labels.ids[1 - question.number % 2]
        if way == "overrule":
            decisions.overrule(project, requester, question, {"label": label_id})
        else:
            decisions.set_gold(
                project, requester, {question.pk: {"label": label_id}}, reviewed=True
            )
    refitting.refit(project.pk)
    assert results(project) == [1, 0] * 5 + [0, 1] * 10
    assert workers.read(fresh(project))[0].gold_seen == 0
