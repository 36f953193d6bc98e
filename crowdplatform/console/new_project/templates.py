"""The common jobs, from which a new project starts. Each of their fields can be changed later."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assignment.kinds import KINDS, Kind
from crowdplatform.exchange.surveying.survey import Listing
from taxonomy.building import NewLabel

Spec = dict[str, Any]


@dataclass(frozen=True)
class Template:
    title: str
    summary: str
    #: As `projects.field_specs` takes them. The form gives the first its title and its options.
    fields: Sequence[Spec] = ()
    #: What the form starts with.
    initial: Mapping[str, Any] = field(default_factory=dict)
    #: Whether the job can be done with this table, or with these files.
    suits: Callable[[Listing], object] = lambda listing: True
    #: For a job that matches records, the project's `match`.
    match: str = ""

    @property
    def kind(self) -> str:
        """The kind of its first field, unless it matches records."""
        return self.fields[0]["kind"] if self.fields else ""

    @property
    def unlabelled(self) -> Spec | None:
        """The field whose labels the requester gives."""
        return next((s for s in self.fields if _kind(s).has_labels and "labels" not in s), None)

    @property
    def has_one_metric(self) -> bool:
        return len(self.fields) <= 1 and all(_kind(spec).has_metric for spec in self.fields)

    def specs(self, labels: Sequence[NewLabel], **of_first: Any) -> list[Spec]:
        filled = [s | {"labels": labels} if s is self.unlabelled else s for s in self.fields]
        return [spec if at else spec | of_first for at, spec in enumerate(filled)]


def _kind(spec: Spec) -> type[Kind]:
    return KINDS[spec["kind"]]


def _field(key: str, kind: str, title: str = "", **settings: Any) -> Spec:
    return {"key": key, "kind": kind, "title": title, **settings}


_IF_REMOVED = {"field": "verdict", "value": "Remove"}
_QUALITY = {"min_text": "Poor", "max_text": "Excellent"}
_SAME = {"metric": "fscore", "target_label": "Same"}
#: Content cannot decide a comparison or a mark.
_BY_PEOPLE = {"learn": False}
_MATCHING = {"metric": "fscore", "target_label": "same", "stop_when_no_gain": True}
_MATCHING |= {"learn": False, "r_min": 0}

TEMPLATES = {
    "classify": Template(
        "Classify",
        "Workers choose one label, from a list or a taxonomy.",
        [_field("label", "choice")],
    ),
    "tag": Template(
        "Tag",
        "Workers tick every label that applies, or none.",
        [_field("tags", "multi")],
        {"question": "Which apply?"},
    ),
    "rate": Template(
        "Rate",
        "Workers give a number on a scale.",
        [_field("rating", "rating", **_QUALITY)],
        {"question": "How good is it?"},
    ),
    "compare": Template(
        "Compare responses",
        "Workers choose the better of two responses, and rate each. You get a leaderboard.",
        [
            _field("better", "preference"),
            _field("quality_a", "rating", "How good is response A?", side="A", **_QUALITY),
            _field("quality_b", "rating", "How good is response B?", side="B", **_QUALITY),
            _field("reason", "text", "Why?", required=False),
        ],
        {"question": "Which response is better?", **_BY_PEOPLE},
        suits=lambda listing: listing.sides,
    ),
    "spans": Template(
        "Mark a text",
        "Workers mark names, terms or passages, and give each a label.",
        [_field("spans", "spans")],
        {"question": "Mark each one in the text", "labels": "Person\nOrganisation\nPlace"}
        | {"hit_size": 5, **_BY_PEOPLE},
        suits=lambda listing: listing.holding("prose"),
    ),
    "boxes": Template(
        "Draw boxes",
        "Workers draw a box round each object, and give it a label.",
        [_field("boxes", "boxes")],
        {"question": "Draw a box round each one", "hit_size": 5, **_BY_PEOPLE},
        suits=lambda listing: listing.holding("picture"),
    ),
    "match": Template(
        "Match a pair",
        "Workers say whether the two things in a row are the same.",
        [_field("match", "choice")],
        {"question": "Are these two the same thing?", "labels": "Same\nDifferent", **_SAME},
        # A table without pairs is offered it too, so that the form can say what to choose instead.
        suits=lambda listing: len(listing.shown) > 1,
    ),
    "moderate": Template(
        "Moderate",
        "Workers keep or remove each one, and say which rules it breaks and how badly.",
        [
            _field("verdict", "choice", labels=[NewLabel("Keep"), NewLabel("Remove")]),
            _field("reasons", "multi", "Which rules does it break?", shown_if=_IF_REMOVED),
            _field(
                "severity",
                "rating",
                "How severe is it?",
                min_text="Mild",
                max_text="Severe",
                shown_if=_IF_REMOVED,
            ),
            _field("comment", "text", "Comment", required=False),
        ],
        {
            "question": "Keep or remove?",
            "labels": "Spam\nHarassment\nHate\nViolence\nSexual content",
        },
    ),
    "duplicates": Template(
        "Find duplicates",
        "We find the rows that are the same thing, and ask workers about the doubtful pairs.",
        initial=_MATCHING,
        suits=lambda listing: listing.holding("short", "prose"),
        match="within",
    ),
    "link": Template(
        "Link two tables",
        "We find the rows that are in both tables, and ask workers about the doubtful pairs.",
        initial=_MATCHING,
        match="between",
    ),
}
