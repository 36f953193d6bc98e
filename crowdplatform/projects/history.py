"""Writing to a project's log."""

from decimal import Decimal

from crowdplatform.accounts.models import User
from crowdplatform.projects.models import Event, Project, Worker
from crowdplatform.projects.models.money import format_money


def log(project: Project, actor: User | None, message: str, worker: Worker | None = None) -> None:
    Event.objects.create(project=project, actor=actor, message=message, worker=worker)


def change_in_words(setting: str, old: object, new: object) -> str:
    def show(value: object) -> object:
        if value in (None, "", []):
            return "none"
        if isinstance(value, list):
            return ", ".join(value)
        return format_money(value) if isinstance(value, Decimal) else value

    if setting == "instructions":
        return "Changed the instructions."
    if setting == "paid":
        return "Made the project paid." if new else "Made the project unpaid."
    if setting == "consent":
        return "Changed the consent text." if new else "Removed the consent text."
    return f"Changed {setting} from {show(old)} to {show(new)}."
