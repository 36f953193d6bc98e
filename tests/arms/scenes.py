"""Projects that compare policies, and a simulated crowd for them."""

import numpy as np

from crowdplatform.projects.models import Hit, Project
from crowdplatform.projects.people import members
from crowdplatform.results.arms import fitting
from crowdplatform.work import audits
from crowdplatform.work.assigning import rounds
from tests import factories

SIX = ["qasca", "random", "cdas", "askit", "maxmargin", "exploss"]


def comparing(owner, policies=("uniform", "random"), **settings):
    return factories.project(owner, compare=list(policies), **{"hit_size": 4} | settings)


def fresh(project):
    return Project.objects.get(pk=project.pk)


def crowd(project, size):
    return [members.enrol(project, f"worker-{project.pk}-{n}") for n in range(size)]


def bought(project):
    """By arm, the (worker's name, question number) of each answer that it has."""
    rows = project.purchases.values_list("arm", "answer__worker__name", "answer__question__number")
    found = {arm.policy: [] for arm in project.arms.all()}
    for arm, *answer in rows.order_by("number"):
        found[arm].append(tuple(answer))
    return found


def noisy(accuracy, seed=0):
    rng = np.random.default_rng(seed)

    def answer(question):
        is_right = rng.random() < accuracy
        return "yes" if (factories.careful(question) == "yes") == is_right else "no"

    return answer


def work_until_done(project, workers, label=factories.careful):
    """The workers take turns, and the background jobs run after each round of them."""
    for _ in range(200):
        before = project.purchases.count(), project.rounds.count()
        for worker in workers:
            if isinstance(hit := factories.next_hit(worker), Hit):
                factories.submit(hit, label)
        fitting.refit(project.pk)
        rounds.advance(project.pk)
        if (project.purchases.count(), project.rounds.count()) == before:
            return fresh(project)
    raise AssertionError("The work never ended.")


def audit(project, size, label=factories.careful):
    audits.draw(project, project.owner, size)
    while hit := audits.next_hit(project, project.owner):
        factories.submit(hit, label)
