"""Gold for questions that exist. It is held in memory, and written when the import ends."""

from collections.abc import Sequence
from typing import Any

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.stage import TO_REPLACE, Stage, Tally
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import decisions


class StagedGold:
    """The requester's own decision about a question stands, unless the import is to replace it."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.tally = Tally()
        #: How many of those added had other gold, or were withdrawn or overruled.
        self.replaced = 0
        self._changes: dict[int, Values] = {}
        self._before: dict[int, dict[str, Any]] = {}
        self._listed: dict[int, Values] = {}

    def add(self, rows: Sequence[AnswerRow], matcher: Matcher) -> None:
        read = self.stage.values.known
        pairs = zip(matcher.ids(rows), rows, strict=True)
        self.offer([(pk, read(row.label, row.others, row.row), row.row) for pk, row in pairs])

    def offer(self, rows: Sequence[tuple[int, Values, int]]) -> None:
        """Each is a question's id, its values, and the row of the file."""
        with self.stage.step():
            found = Question.objects.filter(pk__in=[pk for pk, _, _ in rows])
            facts = found.values("pk", "role", "known", "last_reviewed")
            stored: dict[int, dict[str, Any]] = {each.pop("pk"): each for each in facts}  # type: ignore[misc]
        for question, values, row in rows:
            if not values:
                self.tally.reasons["it has only a comment, which cannot be gold"] += 1
            elif question not in self._listed:
                self._listed[question] = values
                self._weigh(question, values, stored[question])
            elif self._listed[question] == values:
                self.tally.reasons["listed more than once"] += 1
            else:
                raise BadRow("An earlier row gives this question another label.", row)

    def publish(self, project: Project, actor: User) -> list[Any]:
        """Returns the changes, as `Footprint.known` holds them."""
        decisions.set_gold(project, actor, self._changes)
        return [
            (pk, before, {"role": "gold", "known": (before["known"] or {}) | self._changes[pk]})
            for pk, before in self._before.items()
        ]

    def _weigh(self, question: int, values: Values, stored: dict[str, Any]) -> None:
        role, before = stored["role"], stored["known"] or {}
        differs = any(before.get(key, value) != value for key, value in values.items())
        decision = ""
        if role == Question.Role.WITHDRAWN:
            decision = "you withdrew that question"
        elif role == Question.Role.OVERRULED or (role == Question.Role.OPEN and differs):
            decision = "you overruled that question's result"

        if role == Question.Role.GOLD and values.items() <= before.items():
            self.tally.reasons["already gold, with that label"] += 1
        elif decision and not self.stage.replaces:
            self.tally.reasons[f"{decision}. {TO_REPLACE}"] += 1
        else:
            self._changes[question], self._before[question] = values, stored
            self.tally.added += 1
            self.replaced += bool(decision) or differs
