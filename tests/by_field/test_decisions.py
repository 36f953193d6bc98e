"""Gold, overrules and withdrawals decide a field, and leave the others to the crowd."""

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crowdplatform.console.parts import tiles
from crowdplatform.projects.fields import field_edits, label_edits
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import lessons
from crowdplatform.results.feed import settling
from crowdplatform.results.refit import refitting, summary
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.field_evidence import FieldEvidence
from crowdplatform.work.assigning import handout
from tests import factories
from tests.by_field.scenes import (
    KEEP,
    REMOVE,
    faults,
    gold,
    known,
    moderation,
    overrule,
    question,
    results,
)
from tests.exchange.files import attempt, load


def answer_all(project, given, workers=3):
    for worker in factories.crowd(project, workers):
        factories.work(worker, given)
    refitting.refit(project.pk)
    project.refresh_from_db()


def marked(project, key):
    """How many answers are marked against the field's known values."""
    answers = FieldEvidence.of(Evidence.of_project(project), project.fields[key]).answers
    return int((answers.known >= 0)[answers.question].sum())


@pytest.mark.parametrize("decide", [gold, overrule])
def test_the_other_fields_are_still_asked_paid_and_finished(form, decide):
    for number in range(4):
        decide(form, number, verdict="keep")
    assert (form.state, form.shortfall) == ("running", 8)
    answer_all(form, KEEP)
    assert [results(form, number) for number in range(4)] == [KEEP] * 4
    assert (form.state, form.spent, faults(form)) == ("finished", 8 * form.price, [])


def test_a_file_of_questions_may_bring_gold_for_one_field(form):
    load(form, "id,text,gold_verdict,gold_tone\na,One,keep,\nb,Two,keep,calm\n")
    assert [question(form, n).is_open for n in (4, 5)] == [True, False]
    assert (form.gold_count, form.shortfall, faults(form)) == (2, 10, [])
    refused = attempt(form, "id,text,gold_verdict,gold_reason\nc,Three,keep,spam\n")
    assert "“Reason” is asked only where “Verdict” is “remove”" in refused.error


def test_gold_that_is_open_still_checks_workers_once_it_has_r_max_answers(requester):
    project = moderation(requester, questions=30, quiz_size=0, gold_rate=0.5, hit_size=2)
    gold(project, verdict="keep")
    for worker in factories.crowd(project, 3):
        factories.work(worker, KEEP, hits=1)
    assert (question(project).answer_count, faults(project)) == (3, [])


def test_each_field_keeps_its_own_decision(form):
    gold(form, verdict="keep")
    answer_all(form, KEEP)
    overrule(form, tone="sad")
    row = question(form)
    assert (row.role, row.is_open, list(row.gold)) == ("gold", False, ["verdict"])
    assert (marked(form, "verdict"), marked(form, "tone")) == (2, 0)


def test_gold_that_was_taught_marks_nobody_while_its_other_fields_are_asked(form):
    gold(form, verdict="keep")
    lessons.reveal([question(form)])
    answer_all(form, KEEP)
    assert (results(form), marked(form, "verdict")) == (KEEP, 0)


def test_a_value_is_not_kept_for_a_field_that_is_not_asked(form):
    overrule(form, **REMOVE)
    overrule(form, verdict="keep")
    assert known(form) == results(form) == {"verdict": "keep", "tone": "angry"}
    for decide in (gold, overrule):
        with pytest.raises(ValidationError, match="asked only where"):
            decide(form, reason="abuse")


def test_a_known_value_is_a_result_only_where_the_crowd_meets_its_condition(form):
    overrule(form, reason="abuse")
    answer_all(form, KEEP)
    assert results(form) == KEEP
    overrule(form, verdict="remove")
    assert results(form) == KEEP | {"verdict": "remove", "reason": "abuse"}


def test_an_overrule_that_meets_a_condition_unsettles_the_question(requester):
    project = moderation(requester, settle_at=0.5, r_max=5)
    answer_all(project, KEEP)
    settling.run(project.pk)
    assert question(project).settlement
    overrule(project, verdict="remove")
    assert question(project).is_undecided


def test_a_new_required_field_is_asked_of_decided_questions_too(form):
    gold(form, 0, **KEEP)
    overrule(form, 1, **KEEP)
    field_edits.add(form, form.owner, {"key": "stars", "kind": "rating"})
    assert [question(form, n).is_open for n in (0, 1)] == [True, True]
    assert (faults(form), form.shortfall) == ([], 8)
    field_edits.change(form, form.owner, "stars", required=False)
    assert (faults(form), form.shortfall, question(form, 1).role) == ([], 4, "overruled")


def test_merging_labels_so_that_a_condition_holds_makes_its_field_needed(requester):
    specs = [
        {"key": "verdict", "labels": ["keep", "hide", "remove"]},
        {"key": "stars", "kind": "rating", "shown_if": {"field": "verdict", "value": "remove"}},
    ]
    project = factories.project(requester, specs=specs)
    overrule(project, verdict="hide")
    hide, remove = (factories.label(project, name) for name in ("hide", "remove"))
    label_edits.merge(project, requester, hide, remove.pk)
    assert (question(project).is_open, faults(project)) == (True, [])


@pytest.mark.parametrize("is_held", [False, True])
def test_a_hit_is_offered_with_a_field_that_was_added_as_it_was_taken(form, is_held):
    worker = factories.worker(form, "ann")
    as_read = handout.worker_for(worker.user, form.pk)
    assert "stars" not in as_read.project.fields
    field_edits.add(form, form.owner, {"key": "stars", "kind": "rating"})
    if is_held:
        factories.next_hit(worker)
    handout.next_hit(as_read)
    assert "stars" in as_read.project.fields


def test_a_hit_in_progress_is_not_held_to_a_changed_field(form):
    field_edits.change(form, form.owner, "tone", required=False)
    hit = factories.next_hit(factories.worker(form, "ann"))
    field_edits.change(form, form.owner, "tone", required=True)
    assert factories.submit(hit, {"verdict": "keep"}).kept == 3


def test_withdrawing_keeps_a_partial_overrule(form):
    overrule(form, tone="sad")
    decisions.withdraw(form, form.owner, question(form))
    assert (results(form), faults(form), form.shortfall) == ({"tone": "sad"}, [], 6)
    decisions.reopen(form, form.owner, question(form))
    assert (known(form), question(form).role) == ({"tone": "sad"}, "open")
    decisions.reopen(form, form.owner, question(form))
    assert known(form) == {}


def test_make_gold_from_a_stale_gallery_leaves_a_newer_overrule(form, client):
    answer_all(form, KEEP)
    shown = [tiles.results_of(form, f, [question(form)])[0] for f in form.inferred_fields]
    box = tiles.Tile(form, question(form), shown).box
    overrule(form, tone="sad")
    client.force_login(form.owner)
    page = client.post(reverse("admin:make-gold", args=[form.pk]), {"question": box}, follow=True)
    assert "was decided after you loaded the page" in page.text
    assert (known(form), question(form).role) == ({"tone": "sad"}, "open")


def test_make_gold_from_a_stale_question_page_leaves_a_newer_overrule(project, client):
    client.force_login(project.owner)
    url = reverse("admin:question", args=[project.pk, question(project).pk])
    form = {"role": "gold", "typed.label-": "yes", "version": client.get(url).context["version"]}
    overrule(project, label="no")
    page = client.post(url, form)
    assert "was decided after you loaded the page" in page.text
    assert known(project) == {"label": "no"}
    client.post(url, form | {"version": page.context["version"]})
    assert (known(project), question(project).role) == ({"label": "yes"}, "gold")


def test_fixing_results_leaves_the_leaderboard_as_it_is(requester):
    pair = {"between": ["left", "right"], "systems": ["maker_1", "maker_2"]}
    specs = [{"key": "better", "kind": "preference", **pair}, {"key": "stars", "kind": "rating"}]
    row = {"left": "One", "right": "Two", "maker_1": "large", "maker_2": "small"}
    project = factories.project(requester, specs=specs, questions=[row] * 4)
    votes = [f"q{n},{w},{'B' if n == w else 'A'},3" for n in range(4) for w in range(3)]
    load(project, "\n".join(["question,worker,better,stars", *votes]), "answers")

    def scores():
        refitting.refit(project.pk)
        return summary.read(project).leaderboard

    before = scores()
    gold(project, 0, stars=3)
    gold(project, 1, better="A", stars=3)
    overrule(project, 2, better="A")
    assert scores() == before
    assert before[0].comparisons == 12


@pytest.mark.parametrize(
    ("damage", "told"),
    [
        ({"is_open": False}, "should be gold, with fields that need answers"),
        ({"decisions": {}}, "are of different fields"),
    ],
)
def test_verify_checks_what_is_needed(form, damage, told):
    gold(form, verdict="keep")
    Question.objects.filter(number=0).update(**damage)
    assert any(told in fault for fault in faults(form))


def test_verify_finds_a_value_that_is_not_asked(form):
    gold(form, **REMOVE)
    Question.objects.filter(number=0).update(known=factories.value(form, REMOVE | KEEP))
    assert faults(form) == ["Question “q0” has a known value for a field that is not asked of it."]
