"""How a question's parts are set out on the page, and where its uploads are fetched from."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from django.urls import reverse

from crowdplatform.projects import content
from crowdplatform.projects.content import Part
from crowdplatform.projects.models import Hit, Project, Question

_SIDES = {
    **dict.fromkeys(("a", "1", "l", "left", "first", "ltable"), 0),
    **dict.fromkeys(("b", "2", "r", "right", "second", "rtable"), 1),
}


@dataclass(frozen=True)
class ShownPart:
    caption: str
    kind: str
    #: The text, or the URL of the file.
    value: str
    #: Takes a row to itself where others are in pairs.
    whole: bool


@dataclass(frozen=True)
class Layout:
    parts: list[ShownPart]

    @property
    def paired(self) -> bool:
        return not all(part.whole for part in self.parts)

    @property
    def captioned(self) -> bool:
        return len(self.parts) > 1


def hit_media_path(hit: Hit, key: str, position: int) -> str:
    """Where a worker fetches `content.parts(...)[position]`. A media id would give gold away."""
    return reverse("work:hit-media", args=[hit.pk, key, position])


def for_worker(project: Project, question: Question, hit: Hit, key: str) -> Layout:
    parts = content.parts(project, question)
    return _arrange(parts, lambda position: hit_media_path(hit, key, position))


def for_requester(project: Project, question: Question, *, hidden: bool = False) -> Layout:
    parts = content.parts(project, question, hidden=hidden)
    return _arrange(parts, lambda position: reverse("work:media", args=[parts[position].media_id]))


def _arrange(parts: list[Part], path_of: Callable[[int], str]) -> Layout:
    return Layout(
        [
            ShownPart(
                caption=parts[position].column.replace("_", " "),
                kind=parts[position].kind,
                value=path_of(position) if parts[position].media_id else parts[position].text,
                whole=len(row) == 1,
            )
            for row in _rows(parts)
            for position in row
        ]
    )


def _rows(parts: list[Part]) -> list[list[int]]:
    """Two parts of one kind stand side by side, and so do columns like `name_a` and `name_b`."""
    if len(parts) == 2 and parts[0].kind == parts[1].kind:
        return [[0, 1]]
    groups: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for position, part in enumerate(parts):
        words = re.findall(r"[^\W\d_]+|\d+", part.column.lower())
        stem = tuple(word for word in words if word not in _SIDES)
        side = next((_SIDES[word] for word in words if word in _SIDES), -1)
        groups.setdefault(stem, []).append((side, position))
    rows = []
    for group in groups.values():
        if sorted(side for side, _ in group) == [0, 1]:
            rows.append([position for _, position in sorted(group)])
        else:
            rows += [[position] for _, position in group]
    return sorted(rows, key=min)
