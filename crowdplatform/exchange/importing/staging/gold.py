"""Gold for questions that exist. It is held in memory, and written when the import ends."""

from collections.abc import Sequence
from typing import Any

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing.staging.matching import Matcher
from crowdplatform.exchange.importing.staging.stage import TO_REPLACE, Stage, Tally
from crowdplatform.exchange.readers.answers import AnswerRow
from crowdplatform.exchange.readers.uploads.source import BadRow
from crowdplatform.projects.fields.values import Values, applicable, merged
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
        """Stage gold. Each row is a question's id, its values, and its number in the file."""
        self.stage.check_values(rows)
        with self.stage.step():
            found = Question.objects.filter(pk__in=[pk for pk, _, _ in rows])
            facts = found.values("pk", *decisions.FACTS)
            stored: dict[int, dict[str, Any]] = {each.pop("pk"): each for each in facts}
        for question, values, row in rows:
            if not values:
                self.tally.reasons["it has only a comment, which cannot be gold"] += 1
                continue
            listed = self._listed.setdefault(question, {})
            if any(listed.get(key, value) != value for key, value in values.items()):
                raise BadRow("An earlier row gives this question another label.", row)
            if values.keys() <= listed.keys():
                self.tally.reasons["listed more than once"] += 1
            else:
                listed |= values
                self._weigh(question, values, stored[question])

    def publish(self, project: Project, actor: User) -> list[Any]:
        """Save the gold, and return the changes as `Footprint.known` holds them."""
        decisions.set_gold(project, actor, self._changes)
        changes = []
        for pk, before in self._before.items():
            known = merged(project, before["known"] or {}, self._changes[pk])
            changes.append((pk, before, {"role": "gold", "known": known}))
        return changes

    def _weigh(self, question: int, values: Values, stored: dict[str, Any]) -> None:
        before, gold = stored["known"] or {}, Question(**stored).gold
        changed = {key: value for key, value in values.items() if gold.get(key) != value}
        overruled = before.keys() - gold.keys()
        is_withdrawn = stored["role"] == Question.Role.WITHDRAWN
        # An overrule of one field does not stand in the way of gold for the others.
        yields = {} if is_withdrawn else {k: v for k, v in changed.items() if k not in overruled}
        offered = changed if self.stage.replaces else yields
        applies = applicable(self.stage.project, before | self._changes.get(question, {}) | offered)
        if not self.stage.replaces and overruled - applies.keys():
            offered = {}
        taken = {key: value for key, value in offered.items() if key in applies}

        if not changed:
            self.tally.reasons["already gold, with that label"] += 1
        elif not offered:
            why = "withdrew that question" if is_withdrawn else "overruled that question's result"
            self.tally.reasons[f"you {why}. {TO_REPLACE}"] += 1
        elif not taken:
            self.tally.reasons["the question's known values rule that field out"] += 1
        else:
            self._changes.setdefault(question, {}).update(taken)
            self._before[question] = stored
            self.tally.added += 1
            self.replaced += is_withdrawn or bool(taken.keys() & before.keys())
