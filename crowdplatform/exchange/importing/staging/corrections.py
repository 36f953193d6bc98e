"""Rows for answers that are stored already. An imported answer changes when the import ends.

It gains the fields that it lacks. A field that it has changes only if the import is to replace.
"""

from collections.abc import Sequence
from typing import Any

from crowdplatform import sql
from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing.staging import opinions
from crowdplatform.exchange.importing.staging.opinions import Opinions
from crowdplatform.exchange.importing.staging.stage import TO_REPLACE, Stage, Tally, in_steps
from crowdplatform.exchange.wording import counted
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import ending
from crowdplatform.projects.models import Answer, Project
from crowdplatform.projects.money import answer_counts, counters
from crowdplatform.results.delivered import holding


class StagedCorrections:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        #: How many rows replaced a value from an earlier import.
        self.replaced = 0
        #: By answer's id, what it said before this import, and what it is to say.
        self._changes: dict[int, tuple[Opinions, Opinions]] = {}
        #: Answers' ids, each with a field that this import has given. The first row counts.
        self._met: set[tuple[int, str]] = set()

    @property
    def changes(self) -> list[tuple[int, dict[str, Any], dict[str, Any]]]:
        """Each changed answer's id, with its columns before and after, for `Footprint.answers`."""
        return [
            (pk, opinions.to_columns(before), opinions.to_columns(after))
            for pk, (before, after) in self._changes.items()
        ]

    def add(self, repeats: Sequence[tuple[int, Opinions, str]], tally: Tally) -> None:
        """Stage the rows that repeat an answer which the project has.

        Each repeat is the answer's id, what the row says, and who says it.
        """
        imported = Answer.objects.filter(pk__in=[pk for pk, _, _ in repeats]).exclude(batch=0)
        stored = {row["pk"]: row for row in imported.values("pk", "batch", *opinions.COLUMNS)}
        for pk, said, who in repeats:
            if pk not in stored:  # It was given here, and never changes.
                tally.reasons[f"the {who} has already answered that question"] += 1
                continue
            before = opinions.from_columns(stored[pk])
            now = self._changes[pk][1] if pk in self._changes else before
            is_earlier = stored[pk]["batch"] <= self.stage.project.last_batch
            new = {key: each for key, each in said.items() if key not in now}
            differing = {
                key: each
                for key, each in said.items()
                if is_earlier and key in before and (pk, key) not in self._met
                if each.corrects(before[key])
            }
            replacing = differing if self.stage.replaces else {}
            if self.stage.replaces:
                self._met.update((pk, key) for key in said)
            if new or replacing:
                self._changes[pk] = before, now | new | replacing
            tally.added += bool(new)
            self.replaced += bool(replacing)
            if differing and not replacing:
                why = f"the {who} has another answer from an earlier import. {TO_REPLACE}"
                tally.reasons[why] += 1
            elif not (new or replacing):
                tally.reasons[f"the {who} has already answered that question"] += 1

    def publish(self, project: Project, actor: User | None, noun: str) -> None:
        """Save the corrections.

        The project must be locked. `noun` is `answers` or `predictions`.
        """
        if not self._changes:
            return
        for step in in_steps(self._changes.items()):
            answers = [Answer(pk=pk, **opinions.to_columns(after)) for pk, (_, after) in step]
            sql.update_all(answers, *opinions.COLUMNS)
            answer_counts.recount_changed(project, [answer.pk for answer in answers])
            holding.release_corrected(project, [answer.pk for answer in answers])
        if self.replaced:
            history.log(project, actor, f"Replaced {counted(self.replaced, noun)}.")
        if completed := sum(len(after) > len(before) for before, after in self._changes.values()):
            history.log(project, actor, f"Imported further fields of {counted(completed, noun)}.")
        ending.finish_if_done(project)
        counters.save_revised(project)
