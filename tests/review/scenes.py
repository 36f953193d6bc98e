"""A small project with doubts of every sort, and the people who look into them."""

from django.test import Client

from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.people import sharing
from crowdplatform.projects.questions import decisions
from crowdplatform.projects.review import lessons
from crowdplatform.results.refit import refitting
from crowdplatform.results.review_queue import Queue
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from tests import factories
from tests.console import several_fields

SPLIT, FLAGGED = ("q3", "q5"), "q8"


def fresh(project):
    return Project.objects.get(pk=project.pk)


def question(project, name):
    return Question.objects.get(project=project, name=name)


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


def reviewer(project, name="reviewer"):
    user = factories.user(name, is_staff=True)
    sharing.set_role(project, project.owner, user, sharing.Colleague.REVIEWER)
    return user


def take(project, user):
    return Queue(fresh(project), user).take()


def queued(project, user):
    return [Question.objects.get(pk=pk).name for pk in Queue(fresh(project), user).waiting]


def disputed(owner, **settings):
    """Odd questions are “yes”. Of three workers, one errs on `SPLIT`; two flag `FLAGGED`."""
    project = factories.project(
        owner, questions=20, **{"hit_size": 20, "r_min": 3, "budget": 200} | settings
    )
    for place, worker in enumerate(factories.crowd(project, 3)):
        hit, responses = factories.next_hit(worker), {}
        for key, asked in handout.asked(hit).items():
            label = "no" if place == 2 and asked.name in SPLIT else factories.careful(asked)
            responses[key] = intake.Response(factories.value(project, label))
            if place and asked.name == FLAGGED:
                responses[key] = intake.Response(None, flagged=True, note="It is <cut> off")
        intake.submit(hit, responses)
    refitting.refit(project.pk)
    return fresh(project)


def make_gold(project, name, label="yes", **lesson):
    gold = question(project, name)
    decisions.set_gold(project, project.owner, {gold.pk: factories.value(project, label)})
    if lesson:
        lessons.change(project, project.owner, gold, **lesson)
    return question(project, name)


def of_every_kind(owner):
    """Two workers of five are biased, in every field but the first."""
    project = several_fields.answered(owner)
    several_fields.answer(project, "biased too", several_fields.biased)
    return fresh(project)
