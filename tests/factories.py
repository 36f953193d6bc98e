"""Projects, workers and answers, made through the real services."""

from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import values
from crowdplatform.projects.lifecycle import setup, shorthand
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Hit, Question, Worker
from crowdplatform.projects.money import payouts
from crowdplatform.projects.people import members, sharing
from crowdplatform.projects.questions import batches
from crowdplatform.results.refit import refitting
from crowdplatform.work import intake
from crowdplatform.work.assigning import handout
from taxonomy.building import NewLabel
from taxonomy.models import Label

PASSWORD = "correct horse battery"
ANIMALS = [
    NewLabel("Animal"),
    NewLabel("Dog", 0),
    NewLabel("Beagle", 1),
    NewLabel("Whippet", 1),
    NewLabel("Cat", 0),
    NewLabel("Other", 0),
    NewLabel("Plant"),
    NewLabel("Other", 6),
]


def user(name, **flags):
    return User.objects.create_user(name, password=PASSWORD, **flags)


def project(owner, labels=("yes", "no"), questions=10, start=True, **settings):
    """`labels` are names or `NewLabel`s; `questions` is a count or a list of `data` dicts.

    With `specs`, it has those fields. Their `labels` may be names too.
    """
    for spec in settings.get("specs", ()):
        if "labels" in spec:
            spec["labels"] = _new_labels(spec["labels"])
    defaults = {"name": "Test project", "budget": Decimal(100), "hit_size": 3, "learn": False}
    made = shorthand.create(owner, _new_labels(labels), **defaults | settings)
    if questions:
        add_questions(made, questions)
    return setup.start(made, owner) if start and questions else made


def _new_labels(labels):
    return [NewLabel(label) if isinstance(label, str) else label for label in labels]


def add_questions(project, questions):
    with locked(project.pk) as current:
        first = current.question_count
        if isinstance(questions, int):
            questions = [{"text": f"Question {first + n}"} for n in range(questions)]
        Question.objects.bulk_create(
            Question(project=current, number=number, name=f"q{number}", data=data)
            for number, data in enumerate(questions, first)
        )
        columns = [{"name": name} for name in questions[0]]
        count = first + len(questions)
        batches.publish(current, None, question_count=count, columns=columns, message="Added.")
    project.refresh_from_db()


def worker(project, name):
    """With an ordinary account, whose password is `PASSWORD`."""
    account = User.objects.filter(username=name).first() or user(name)
    return members.join(members.invite(project, project.owner), account)


def crowd(project, size):
    return [worker(project, f"worker-{n}") for n in range(size)]


def expire(hit):
    Hit.objects.filter(pk=hit.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def value(project, given):
    """Stored values, from the main field's public value or from a dict of them by key."""
    return values.clean(
        project, given if isinstance(given, dict) else {project.main_field.key: given}
    )


def label(project, name):
    return Label.objects.get(taxonomy__field__project=project, name=name)


def next_hit(worker):
    """A `Hit` or a `Reason`, as a request would get it."""
    return handout.next_hit(Worker.objects.select_related("project").get(pk=worker.pk))


def submit(hit, label="yes", confidence=None):
    """`label` is what `value` takes, None to skip, or a function from a question to either."""
    project = Hit.objects.get(pk=hit.pk).project
    responses = {}
    for key, question in zip(hit.keys, handout.questions_of(hit), strict=True):
        name = label(question) if callable(label) else label
        responses[key] = intake.Response(name and value(project, name), confidence)
    return intake.submit(hit, responses)


def work(worker, label="yes", hits=10**6):
    """Do HITs until there are no more, and return the reason; None if `hits` ended it."""
    for _ in range(hits):
        if not isinstance(hit := next_hit(worker), Hit):
            return hit
        submit(hit, label)
    return None


def careful(question):
    return "yes" if question.number % 2 else "no"


def clicking(question):
    """Agrees with `careful` half of the time, in whatever order the questions come."""
    return "yes" if question.number // 2 % 2 else "no"


def team_and_clicker(owner):
    """Five careful workers and a clicker have answered 120 questions; more are added."""
    made = project(owner, questions=120, budget=2000, hit_size=120)
    team = [worker(made, f"careful-{n}") for n in range(5)]
    clicker = worker(made, "clicker")
    for member in team:
        work(member, careful, hits=1)
    work(clicker, clicking, hits=1)
    add_questions(made, 5)
    refitting.refit(made.pk)
    return made, team, clicker


def pay(project, actor, key, amounts=None):
    """List what is owed, and mark the list as paid."""
    return payouts.confirm(payouts.draw(project, actor, key, amounts), actor)


def share(project, actor, managers):
    sharing.replace(project, actor, {sharing.Colleague.MANAGER: managers})
