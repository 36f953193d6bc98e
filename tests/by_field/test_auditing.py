"""An audit measures each field's results as the crowd gave them."""

import pytest

from crowdplatform.projects.review import auditing
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting, summary
from crowdplatform.work import audits
from tests import factories
from tests.by_field.scenes import KEEP, REMOVE, gold, moderation, overrule, public, question


def audited(project):
    """The crowd removes all ten questions, and the auditor would keep the first two."""
    for worker in factories.crowd(project, 2):
        factories.work(worker, REMOVE)
    refitting.refit(project.pk)
    settling.run(project.pk)
    audits.draw(project, project.owner, 10)
    hit = audits.next_hit(project, project.owner)
    factories.submit(hit, lambda asked: KEEP if asked.number < 2 else REMOVE)
    return project


def figure(project, key):
    refitting.refit(project.pk)
    project.refresh_from_db()
    audit = summary.read(project, project.fields[key]).audit
    return audit.value, audit.size, sorted(number for number, _ in audit.differences)


@pytest.mark.parametrize("settle_at", [None, 0.5])
def test_a_result_that_should_not_exist_is_a_mistake_whatever_is_overruled(requester, settle_at):
    project = audited(moderation(requester, questions=10, settle_at=settle_at))
    assert figure(project, "reason") == (0.8, 10, [0, 1])
    for number in (0, 1, 2):
        overrule(project, number, verdict="keep")
    assert figure(project, "reason") == figure(project, "verdict") == (0.8, 10, [0, 1])


def test_a_field_that_was_gold_at_the_draw_is_left_out_and_the_others_are_audited(requester):
    project = moderation(requester, questions=10)
    gold(project, 0, tone="calm")
    audited(project)
    assert figure(project, "verdict") == (0.8, 10, [0, 1])
    assert figure(project, "tone") == (pytest.approx(8 / 9), 9, [1])


def test_correcting_a_verdict_drops_the_value_that_depended_on_it(requester):
    project = audited(moderation(requester, questions=10))
    auditing.correct(project, requester, question(project, 5), factories.value(project, KEEP))
    assert public(project, project.audit_labels.get(question__number=5).values) == KEEP
