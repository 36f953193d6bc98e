"""Models in projects, made through the real services."""

from crowdplatform.llm import managing, running
from crowdplatform.llm.models import SIMULATED_ENDPOINT
from crowdplatform.projects.fields import values
from crowdplatform.projects.models import Answer


def simulated_model(project, name="simulated"):
    return managing.add_at(SIMULATED_ENDPOINT, project, project.owner, name=name, model="simulated")


def add(project, name="tiny", **chosen):
    return managing.add(project, project.owner, name=name, model="tiny-1", **chosen)


def work(model):
    """Run the job for as long as it is due, as the scheduler would."""
    for _ in range(50):
        if not running.due().filter(pk=model.pk).exists():
            model.refresh_from_db()
            model.project.refresh_from_db()
            return model
        running.run(model.pk)
    raise AssertionError("The job is due for ever.")


def ask(project, **chosen):
    return work(managing.start(add(project, **chosen), project.owner))


def answers(model):
    """The model's answers that the results see, as public values by question."""
    model.project.refresh_from_db()
    own = Answer.objects.of(model.project).filter(worker=model.worker)
    return {each.question.name: values.public(model.project, each.values) for each in own}


def outcomes(model):
    return dict(model.replies.values_list("question__name", "outcome"))
