"""Rows that repeat a stored answer. An imported one may be replaced when the import ends."""

from typing import Any

from crowdplatform.exchange.importing.staging.stage import TO_REPLACE, Stage
from crowdplatform.projects.models import Answer

_SAID = ("values", "confidence", "distribution")


class StagedCorrections:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        #: As `Footprint.answers` holds them.
        self.changes: list[tuple[int, dict[str, Any], dict[str, Any]]] = []
        self._met: set[int] = set()

    def add(self, repeats: list[tuple[int, dict[str, Any], str]]) -> list[str]:
        """Each is an answer's id, what the row says, and who says it.

        Returns why each of the rows that replace nothing is skipped.
        """
        found = Answer.objects.filter(pk__in=[pk for pk, _, _ in repeats])
        earlier = found.filter(batch__range=(1, self.stage.project.last_batch))
        stored = {
            pk: dict(zip(_SAID, said, strict=True))
            for pk, *said in earlier.values_list("pk", *_SAID)
        }
        reasons = []
        for pk, said, who in repeats:
            # Of the file's own rows for one answer, the first counts.
            if pk in self._met or pk not in stored or not _differs(said, stored[pk]):
                reasons.append(f"the {who} has already answered that question")
            elif self.stage.replaces:
                self.changes.append((pk, stored[pk], said))
            else:
                reasons.append(f"the {who} has another answer from an earlier import. {TO_REPLACE}")
            if self.stage.replaces:
                self._met.add(pk)
        return reasons

    def publish(self) -> None:
        for pk, _, said in self.changes:
            Answer.objects.filter(pk=pk).update(**said)


def _differs(said: dict[str, Any], stored: dict[str, Any]) -> bool:
    """A file that leaves out the confidence does not thereby correct it."""
    return any(value is not None and value != stored[name] for name, value in said.items())
