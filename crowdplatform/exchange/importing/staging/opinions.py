"""An imported answer, taken apart by field, so that each field can come from its own import."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from assignment.kinds.kind import Stored

#: The columns of `Answer` that an import fills and may change.
COLUMNS = ("values", "confidence", "confidences", "distribution")


class Opinion(NamedTuple):
    """What one worker or model says of one field of one question."""

    value: Stored
    confidence: float | None
    distribution: list[list[float]] | None

    def corrects(self, stored: "Opinion") -> bool:
        """Whether this changes the stored opinion.

        Leaving out the confidence or the distribution is no change.
        """
        return any(new is not None and new != old for new, old in zip(self, stored, strict=True))


#: By field key.
Opinions = dict[str, Opinion]


def from_columns(columns: Mapping[str, Any]) -> Opinions:
    confidences, distributions = columns["confidences"] or {}, columns["distribution"] or {}
    return {
        key: Opinion(value, confidences.get(key, columns["confidence"]), distributions.get(key))
        for key, value in columns["values"].items()
    }


def to_columns(opinions: Opinions) -> dict[str, Any]:
    """Return the opinions as the columns of an `Answer`.

    The answer's own confidence is that of its first value.
    """
    first = next((each.confidence for each in opinions.values()), None)
    others = {key: each.confidence for key, each in opinions.items() if each.confidence != first}
    shares = {key: each.distribution for key, each in opinions.items() if each.distribution}
    return {
        "values": {key: each.value for key, each in opinions.items()},
        "confidence": first,
        "confidences": others or None,
        "distribution": shares or None,
    }


def reverted(now: Opinions, before: Opinions, after: Opinions) -> Opinions:
    """Return `now` without the change from `before` to `after`. A field's later change stands."""
    undone = {key: before.get(key) if after.get(key) == now[key] else now[key] for key in now}
    return {key: opinion for key, opinion in undone.items() if opinion}
