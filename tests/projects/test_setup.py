from decimal import Decimal

import pytest
from django.core.exceptions import ValidationError
from django.db import IntegrityError

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.lifecycle import cloning, deleting, setup
from crowdplatform.projects.models import Answer, Project, Question
from crowdplatform.projects.models.money import format_money
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from crowdplatform.results.refit import refitting
from taxonomy.models import Label, Taxonomy
from tests import factories


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"metric": "fscore"}, "needs a target label"),
        ({"metric": "fscore", "target_label": "yse"}, "Did you mean “yes”"),
        ({"r_min": 3, "r_max": 2}, "cannot be below r_min"),
        ({"price": 0}, "must be above zero"),
        ({"policy": "best"}, "Choose from auto, qasca"),
        ({"method": "vote"}, "Choose from auto, mv"),
        ({"f_alpha": float("nan")}, "Enter a number"),
        ({"hit_size": 0}, "greater than or equal to 1"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_reason(requester, settings, reason):
    with pytest.raises(ValidationError, match=reason):
        factories.project(requester, **settings)
    assert not Project.objects.exists()
    assert not Taxonomy.objects.exists()


def test_a_budget_below_r_min_for_all_cannot_start(requester):
    project = factories.project(requester, start=False, r_min=3, price=Decimal("0.05"), budget=1)
    assert setup.problems(project) == [
        "A budget of 1.00 is too small: r_min is 3, so the questions still need 30 answers at 0.05 "
        "each. Raise the budget to 1.50, or lower r_min or the price. "
        "With learning on and r_min at 0, content labels what the budget cannot."
    ]
    with pytest.raises(ValidationError, match="too small"):
        setup.start(project, requester)
    project = setup.update(project, requester, budget=Decimal("1.50"))
    assert setup.start(project, requester).state == "running"


def test_a_project_with_no_questions_cannot_start(requester):
    with pytest.raises(ValidationError, match="Add some questions"):
        setup.start(factories.project(requester, questions=0), requester)


def test_the_budget_cannot_go_below_what_is_spent_and_held(requester):
    project = factories.project(requester, r_min=0)
    worker = factories.worker(project, "worker-1")
    factories.work(worker, hits=1)
    factories.next_hit(worker)
    with pytest.raises(ValidationError, match=r"6\.00 is already spent or held"):
        setup.update(project, requester, budget=5)
    assert setup.update(project, requester, budget=6).budget == 6


def test_the_database_itself_refuses_overspending(project):
    with pytest.raises(IntegrityError):
        Project.objects.update(spent=101)


def test_a_running_project_refuses_questions_that_its_budget_cannot_cover(project):
    with pytest.raises(ValidationError, match="Raise the budget to 110"):
        factories.add_questions(project, 100)
    assert Question.objects.count() == 10


def test_a_change_from_a_stale_copy_keeps_the_counters_and_is_logged(requester, project, worker):
    factories.work(worker)
    changed = setup.update(project, requester, budget=Decimal("150.5"))
    assert changed.spent == 10
    assert project.events.last().message == "Changed budget from 100.00 to 150.50."


def test_requesters_manage_their_own_and_shared_projects(
    project, other_requester, superuser, worker
):
    assert not Project.objects.managed_by(other_requester)
    assert not Project.objects.managed_by(worker.user)
    factories.share(project, project.owner, [other_requester])
    for user in (project.owner, other_requester, superuser):
        assert list(Project.objects.managed_by(user)) == [project]
    with pytest.raises(ValidationError, match="not a requester"):
        factories.share(project, project.owner, [worker.user])


def test_a_clone_is_a_draft_with_its_own_labels(requester, other_requester):
    original = factories.project(requester, factories.ANIMALS, metric="fscore", target_label="Dog")
    label_edits.retire(original, requester, factories.label(original, "Cat"))
    copy = Project.objects.get(pk=cloning.clone(original, other_requester).pk)
    assert (copy.state, copy.question_count, copy.owner) == ("draft", 0, other_requester)
    assert copy.labels.names.paths == original.labels.names.paths
    assert copy.labels.retired == original.labels.retired == {4}
    assert copy.main_field.target_label.name == "Dog"
    assert not set(copy.labels.ids) & set(original.labels.ids)


def test_deleting_a_project_leaves_nothing_of_it_and_all_of_others(requester, project, worker):
    doomed = factories.project(requester, metric="fscore", target_label="yes")
    factories.work(members.enrol(doomed, "scripted"))
    factories.work(worker)
    gold = Question.objects.filter(project=doomed).first()
    decisions.set_gold(doomed, requester, {gold.pk: {"label": doomed.labels.ids[0]}})
    refitting.refit(doomed.pk)
    deleting.delete(doomed, owed_at_most=10)
    assert list(Project.objects.all()) == [project]
    assert (Answer.objects.count(), Question.objects.count(), Label.objects.count()) == (10, 10, 3)
    assert not User.objects.filter(single_project=True).exists()


def test_another_projects_question_or_label_cannot_be_made_gold(requester, project):
    other = factories.project(requester)
    own, foreign = (Question.objects.filter(project=p).first().pk for p in (project, other))
    for labels in (
        {own: factories.value(other, "yes")},
        {foreign: factories.value(project, "yes")},
    ):
        with pytest.raises(ValidationError, match="not one of this project's"):
            decisions.set_gold(project, requester, labels)
    assert not Question.objects.filter(role="gold").exists()


@pytest.mark.parametrize(
    ("amount", "shown"),
    [("12", "12.00"), ("12.5", "12.50"), ("0.0125", "0.0125"), ("1200", "1,200.00")],
)
def test_money_shows_cents_and_no_more_digits_than_it_needs(amount, shown):
    assert format_money(Decimal(amount)) == shown
