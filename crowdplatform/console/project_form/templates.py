"""The common jobs, from which a new project starts. Each of their fields can be changed later."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from assignment.kinds import KINDS, Kind
from taxonomy.building import NewLabel

Spec = dict[str, Any]


@dataclass(frozen=True)
class Template:
    title: str
    summary: str
    #: As `projects.field_specs` takes them. With none, the project is made from labels alone.
    fields: Sequence[Spec] = ()
    #: What the form starts with.
    initial: Mapping[str, Any] = field(default_factory=dict)
    #: What the questions should be like.
    note: str = ""

    @property
    def outline(self) -> list[tuple[Spec, str]]:
        """Each field with its kind's title."""
        return [(spec, _kind(spec).title) for spec in self.fields]

    @property
    def unlabelled(self) -> Spec | None:
        """The field whose labels the requester gives."""
        return next((s for s in self.fields if _kind(s).has_labels and "labels" not in s), None)

    @property
    def needs_labels(self) -> bool:
        return not self.fields or self.unlabelled is not None

    @property
    def has_one_metric(self) -> bool:
        return len(self.fields) <= 1 and all(_kind(spec).has_metric for spec in self.fields)

    def specs(self, labels: Sequence[NewLabel]) -> list[Spec] | None:
        filled = [s | {"labels": labels} if s is self.unlabelled else s for s in self.fields]
        return filled or None


def _kind(spec: Spec) -> type[Kind]:
    return KINDS[spec["kind"]]


def _field(key: str, kind: str, title: str, **settings: Any) -> Spec:
    return {"key": key, "kind": kind, "title": title, **settings}


_IF_REMOVED = {"field": "verdict", "value": "Remove"}
_QUALITY = {"min_text": "Poor", "max_text": "Excellent"}

DEFAULT = "classify"
TEMPLATES = {
    DEFAULT: Template("Classify", "One label, from a list or a taxonomy"),
    "tag": Template(
        "Tag", "Every label that applies, or none", [_field("tags", "multi", "Which apply?")]
    ),
    "rate": Template(
        "Rate", "A number on a scale", [_field("rating", "rating", "How good is it?", **_QUALITY)]
    ),
    "match": Template(
        "Match a pair",
        "Are two records or pictures the same?",
        [_field("match", "choice", "Are these two the same thing?")],
        {"labels": "Same\nDifferent"},
        "Two columns stand side by side, and so do pairs such as name_a and name_b.",
    ),
    "compare": Template(
        "Compare responses",
        "The better of two, with a leaderboard",
        [
            _field(
                "better",
                "preference",
                "Which response is better?",
                between=["response_a", "response_b"],
                systems=["model_a", "model_b"],
            ),
            _field("quality_a", "rating", "How good is response A?", side="A", **_QUALITY),
            _field("quality_b", "rating", "How good is response B?", side="B", **_QUALITY),
            _field("reason", "text", "Why?", required=False),
        ],
        # Content cannot decide a comparison, so each needs an answer.
        {"learn": False, "r_min": 1},
        "The responses stand side by side, in a random order. You pick their columns once the "
        "questions are in.",
    ),
    "spans": Template(
        "Mark a text",
        "Names, terms or passages, each with a label",
        [_field("spans", "spans", "Mark each one in the text", column="text")],
        {"labels": "Person\nOrganisation\nPlace", "learn": False, "r_min": 1, "hit_size": 5},
        "The text is in the column “text”, or in another that you pick once the questions are in.",
    ),
    "boxes": Template(
        "Draw boxes",
        "A labelled box round each object in a picture",
        # Pictures that are uploaded without a table come in the column `file`.
        [_field("boxes", "boxes", "Draw a box round each one")],
        {"learn": False, "r_min": 1, "hit_size": 5},
        "Upload the pictures, or a ZIP of them. If a table names them, you then pick its column.",
    ),
    "moderate": Template(
        "Moderate",
        "A verdict, reasons, severity and a comment",
        [
            _field(
                "verdict",
                "choice",
                "Keep or remove?",
                labels=[NewLabel("Keep"), NewLabel("Remove")],
            ),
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
        {"labels": "Spam\nHarassment\nHate\nViolence\nSexual content"},
        "The rules and the severity are asked only of what is to be removed.",
    ),
}
