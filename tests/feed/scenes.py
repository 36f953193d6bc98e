"""Projects that settle, with their background jobs run by hand."""

from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.questions import decisions
from crowdplatform.results.feed import events, settling
from crowdplatform.results.refit import refitting
from tests import factories


def settling_project(owner, questions=20, **settings):
    defaults = {"settle_at": 0.95, "budget": 10_000, "hit_size": 20, "gold_rate": 0}
    return factories.project(owner, questions=questions, **defaults | settings)


def judge(project):
    refitting.refit(project.pk)
    settling.run(project.pk)
    project.refresh_from_db()


def work_until_idle(project, workers, label=factories.careful):
    """Each takes a HIT in turn, with the background jobs in between."""
    is_busy = True
    while is_busy:
        is_busy = False
        for worker in workers:
            if isinstance(hit := factories.next_hit(worker), Hit):
                factories.submit(hit, label)
                judge(project)
                is_busy = True
    assert verifying.faults(project) == []


def settled_project(owner, label=factories.careful, **settings):
    """Returns it with its workers, who agree on everything."""
    project = settling_project(owner, **settings)
    workers = factories.crowd(project, 5)
    work_until_idle(project, workers, label)
    assert project.settled_count == project.question_count
    return project, workers


def feed_of(project, after=""):
    project = Project.objects.get(pk=project.pk)
    assert verifying.faults(project) == []
    return events.public(events.after(project, after, 10_000))


def question(project, name):
    return Question.objects.get(project=project, name=name)


def overrule(project, name, label="no"):
    decisions.overrule(
        project, project.owner, question(project, name), factories.value(project, label)
    )
