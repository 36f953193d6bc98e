"""Linking an imported worker to the same person here, who is then not asked the same again.

The two stay separate workers. So no answer moves, no counter changes and no money is owed, and a
link can be taken back, or go with the import that brought its worker.
"""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db.models import F, QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.projects import history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Project, Question, Worker
from crowdplatform.projects.people import members


def link(imported: Worker, actor: User, name: str) -> Worker:
    """Link an imported worker to the worker or account called `name`, and return that worker.

    An account joins the project if need be. A HIT that they hold is a promise, and stays as it is.
    """
    with locked(imported.project_id) as project:
        imported = _current(project, imported)
        person = _person(project, name.strip())
        if imported.linked_to_id != person.pk:
            if imported.linked_to_id:
                raise ValidationError(
                    f"They are linked to {imported.linked_to}. Unlink them first."
                )
            imported.linked_to, person.has_had_links = person, True
            imported.save(update_fields=["linked_to"])
            person.save(update_fields=["has_had_links"])
            # The line names nobody, since it would outlast the person's account.
            history.log(project, actor, "Linked to a person's account.", imported)
    return person


def unlink(imported: Worker, actor: User) -> None:
    """Remove an imported worker's link to a person, who stays in the project."""
    with locked(imported.project_id) as project:
        imported = _current(project, imported)
        if imported.linked_to_id:
            imported.linked_to = None
            imported.save(update_fields=["linked_to"])
            history.log(project, actor, "Unlinked from a person's account.", imported)


def imported_as(person: Worker) -> list[Worker]:
    return list(person.linked.order_by("number")) if person.has_had_links else []


def answers_elsewhere(people: Iterable[Worker]) -> QuerySet[Answer]:
    """Return the answers that these people gave as imported workers.

    It costs no query unless one of them has had a link.
    """
    ids = [person.pk for person in people if person.has_had_links]
    imported = Worker.objects.filter(linked_to__in=ids)
    return Answer.objects.filter(worker__in=imported, batch__lte=F("project__last_batch"))


def without_answered(person: Worker, numbers: list[int]) -> list[int]:
    """Return those of these questions that the person has not answered as an imported worker."""
    if not person.has_had_links:
        return numbers
    questions = Question.objects.filter(project=person.project_id, number__in=numbers)
    answers = answers_elsewhere([person]).filter(question__in=questions)
    answered = set(answers.values_list("question__number", flat=True))
    return [number for number in numbers if number not in answered]


def answered_twice(imported: Worker) -> int:
    """Count the questions that both the imported worker and their linked person have answered."""
    if imported.linked_to_id is None:
        return 0
    here = Answer.objects.filter(worker=imported.linked_to_id)
    return here.filter(question__answers__worker=imported).count()


def _current(project: Project, imported: Worker) -> Worker:
    if not (found := project.workers.filter(pk=imported.pk).first()):
        raise ValidationError("The import that brought this worker has been undone.")
    if found.kind != Worker.Kind.IMPORTED:
        raise ValidationError("Only an imported worker can be linked to an account.")
    return found


def _person(project: Project, name: str) -> Worker:
    if worker := project.workers.filter(name=name, user__isnull=False).first():
        return worker
    accounts = User.objects.filter(is_active=True, single_project=False)
    found = accounts.filter(username=name) or accounts.filter(username__iexact=name)
    if len(found) != 1:
        raise ValidationError({"username": f"No account, and nobody who works here, is “{name}”."})
    return members.add_account(project, found[0])
