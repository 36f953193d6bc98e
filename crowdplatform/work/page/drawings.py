"""Values drawn on their question's text or picture, for the kinds that have a `drawing.html`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from django.template.loader import render_to_string
from django.utils.safestring import SafeString

from assignment.kinds.kind import Stored
from assignment.kinds.regions.kind import Regions
from assignment.kinds.spans.excerpts import excerpt
from crowdplatform.projects.models import Field
from crowdplatform.work.page.layout import Layout, ShownPart

Mark = dict[str, Any]


@dataclass(frozen=True)
class Drawing:
    field: Field
    part: ShownPart
    #: In public form, but with the label's id as `label` and its name as `name`.
    marks: list[Mark]
    #: A longer text is cut down to the words around its spans.
    longest: int | None

    @cached_property
    def excerpt(self) -> tuple[str, list[Mark]]:
        text = self.part.value if self.part.is_text else ""
        return excerpt(text, self.marks, self.longest or len(text))

    def without_confidence(self) -> Self:
        marks = [{key: each[key] for key in each if key != "confidence"} for each in self.marks]
        return replace(self, marks=marks)

    def place(self, mark: Mark) -> str:
        """Return a span's words, or a box's size and corner."""
        if "start" in mark:
            return self.part.value[mark["start"] : mark["end"]] if self.part.is_text else ""
        return "{width:.0f} × {height:.0f} ({x:.0f}, {y:.0f})".format_map(mark)

    def __html__(self) -> SafeString:
        return render_to_string(f"{self.field.kind}/drawing.html", {"drawing": self})

    __str__ = __html__


def is_drawn(field: Field) -> bool:
    return isinstance(field.type, Regions)


def of(
    field: Field,
    layout: Layout,
    stored: Stored | None,
    longest: int | None = None,
    doubtful: Sequence[Mapping[str, Any]] = (),
) -> Drawing | None:
    """Return the drawing of a value, if its kind has one. `doubtful` marks are drawn faintly."""
    part = layout.marked.get(field.options["column"]) if is_drawn(field) else None
    if part is None or stored is None:
        return None
    public = [*field.type.public(stored), *({**mark, "isFaint": True} for mark in doubtful)]
    ids = {name: field.labels.find_id(name) for name in {mark["label"] for mark in public}}
    marks = [mark | {"label": ids[mark["label"]], "name": mark["label"]} for mark in public]
    return Drawing(field, part, marks, longest)
