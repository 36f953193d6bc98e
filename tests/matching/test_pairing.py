"""The background job, when it is interrupted or overtaken."""

from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting, setup
from crowdplatform.projects.models import Pair, Project, ProposalPart, Record
from crowdplatform.projects.records import editing, pair_questions, pairing, proposals
from crowdplatform.results.matching import grouping, mends
from crowdplatform.work.assigning.reasons import Reason
from tests import factories
from tests.api.client import Api
from tests.console.scenes import url, words
from tests.matching import scenes


@pytest.fixture
def draft(requester):
    return scenes.project(requester, start=False)


def meanwhile(monkeypatch, event):
    """Have something happen once, while the pairs are being proposed."""
    propose = pairing.propose

    def interrupted(*arguments):
        monkeypatch.setattr(pairing, "propose", propose)
        event()
        return propose(*arguments)

    monkeypatch.setattr(pairing, "propose", interrupted)


def test_a_draft_waits_a_moment_for_further_batches(draft):
    assert not pairing.due()
    Project.objects.update(pairing_due_at=timezone.now() - timedelta(seconds=1))
    assert list(pairing.due()) == [draft]
    pairing.run(draft.pk)
    assert not pairing.due()
    assert scenes.fresh(draft).question_count > 0


def test_a_run_that_is_killed_halfway_is_finished_by_the_next(draft, monkeypatch):
    append = pair_questions.append

    def dying(project, left, right):
        if project.question_count:
            raise MemoryError
        append(project, left, right)

    monkeypatch.setattr(pairing, "_SMALLEST_STEP", 5)
    monkeypatch.setattr(proposals, "_PART_BYTES", 1000)
    with monkeypatch.context() as patch, pytest.raises(MemoryError):  # noqa: PT012
        patch.setattr(pair_questions, "append", dying)
        pairing.run(draft.pk)
    half = scenes.fresh(draft)
    assert (half.question_count, verifying.faults(half)) == (5, [])
    assert ProposalPart.objects.count() > 1

    editing.delete(half, half.owner, [scenes.record(half, "b0").number])
    pairing.run(draft.pk)
    assert scenes.clusters(draft) == scenes.true_clusters(range(1, 9))
    assert verifying.faults(scenes.fresh(draft)) == []
    assert set(ProposalPart.objects.values_list("proposal")) == {(scenes.fresh(draft).proposal,)}


def test_records_that_come_during_a_run_get_a_run_of_their_own(draft, monkeypatch):
    later = scenes.rows(2, alone=0, first=12)
    meanwhile(monkeypatch, lambda: scenes.add(scenes.fresh(draft), later))
    pairing.run(draft.pk)
    assert scenes.fresh(draft).pairing_due_at is not None
    assert scenes.clusters(draft) == scenes.true_clusters([*range(9), 12, 13])


def test_of_two_runs_at_once_only_one_adds_questions(draft, monkeypatch):
    meanwhile(monkeypatch, lambda: pairing.run(draft.pk))
    pairing.run(draft.pk)
    assert Pair.objects.values("left", "right").distinct().count() == Pair.objects.count() > 0
    assert verifying.faults(scenes.fresh(draft)) == []


def test_a_project_that_is_deleted_during_a_run_stays_deleted(draft, monkeypatch):
    meanwhile(monkeypatch, lambda: deleting.delete(draft))
    pairing.run(draft.pk)
    assert not any(model.objects.exists() for model in (Project, Record, Pair, ProposalPart))


def test_a_large_project_starts_at_once_and_says_what_has_to_wait(draft, client, monkeypatch):
    monkeypatch.setattr(pairing, "SMALL", 0)
    monkeypatch.setattr(grouping, "_WAITED_FOR", 0)
    project = setup.start(setup.update(draft, draft.owner, r_max=3), draft.owner)
    worker = factories.worker(project, "early")
    assert (project.state, factories.next_hit(worker)) == ("running", Reason.NO_QUESTIONS)
    Api.of(project.owner, project).refusal("GET", "clusters.csv", status=409)
    client.force_login(project.owner)
    download = client.get(url("download", project, "clusters", "csv"), follow=True)
    assert "still being compared" in words(download)
    with pytest.raises(ValidationError, match="being proposed"):
        mends.join(project, project.owner, [scenes.record(project, n) for n in ("a0", "b0")])
    pairing.run(project.pk)
    assert factories.next_hit(worker).questions


def forget_a_record():
    Record.objects.filter(number=0).update(is_deleted=True)
    Project.objects.update(records_by_side={"": 20})


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda: Pair.objects.filter(number=0).delete(), "pairs of records"),
        (lambda: Pair.objects.filter(number=0).update(right=99), "not those of the questions"),
        (lambda: ProposalPart.objects.update(packed=b"oops!"), "missing or damaged"),
        (lambda: Record.objects.filter(number=0).delete(), "20 are stored"),
        (lambda: Record.objects.filter(number=0).update(is_deleted=True), "records by side"),
        (forget_a_record, "still shows a record that was deleted"),
    ],
)
def test_verify_finds_damage(requester, damage, fault):
    project = scenes.project(requester)
    damage()
    assert fault in " ".join(verifying.faults(scenes.fresh(project)))
