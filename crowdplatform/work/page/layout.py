"""How a question's parts are set out on the page, and where its uploads are fetched from."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from django.urls import reverse

from assignment.kinds.field import Cell
from crowdplatform.projects.fields import against_question
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.questions import content
from crowdplatform.projects.questions.content import Part
from crowdplatform.work.page import markdown, record_pair

_CLASSES = dict.fromkeys(content.FORMATS, "text formatted") | {"text": "text", "empty": "text"}
_SIDES = {
    **dict.fromkeys(("a", "1", "l", "left", "first", "ltable"), 0),
    **dict.fromkeys(("b", "2", "r", "right", "second", "rtable"), 1),
}


@dataclass(frozen=True)
class ShownPart:
    caption: str
    #: The kind of a file, the format of a text, or `empty`.
    shown_as: str
    #: The text, or the URL of the file.
    value: str
    #: Takes a row to itself where others are in pairs.
    whole: bool
    #: One of the two that are compared.
    is_side: bool
    #: Its column's name, if values point at places in it.
    column: str = ""
    #: A marked picture's width and height, such as "640 480", where they are known.
    size: str = ""

    @property
    def is_text(self) -> bool:
        return self.shown_as in content.FORMATS

    @property
    def classes(self) -> str:
        look = _CLASSES.get(self.shown_as, self.shown_as)
        return look + (" whole" if self.whole else " side" if self.is_side else "")


@dataclass(frozen=True)
class Layout:
    parts: list[ShownPart]
    #: In a matching project, these take the place of the parts.
    record_rows: Sequence[record_pair.Row] = ()

    @property
    def paired(self) -> bool:
        return not all(part.whole for part in self.parts)

    @property
    def captioned(self) -> bool:
        return len(self.parts) > 1

    @property
    def marked(self) -> dict[str, ShownPart]:
        return {part.column: part for part in self.parts if part.column}


def hit_media_path(hit: Hit, key: str, position: int) -> str:
    """Return where a worker fetches one part's file. The file's own id would give gold away."""
    return reverse("work:hit-media", args=[hit.pk, key, position])


def for_worker(project: Project, question: Question, hit: Hit, key: str) -> Layout:
    parts = content.parts(project, question)
    return _arrange(project, question, parts, partial(hit_media_path, hit, key), blind=True)


def lesson_media_path(question: Question, position: int) -> str:
    return reverse("work:lesson-media", args=[question.project_id, question.pk, position])


def for_lesson(project: Project, question: Question) -> Layout:
    """Return a question's layout as a worker sees it outside a HIT: in practice, or beside a
    note.
    """
    parts = content.parts(project, question)
    return _arrange(project, question, parts, partial(lesson_media_path, question), blind=True)


def for_preview(project: Project, question: Question) -> Layout:
    parts = content.parts(project, question)
    return _arrange(project, question, parts, partial(_media_path, parts), blind=True)


def for_requester(project: Project, question: Question, *, hidden: bool = False) -> Layout:
    parts = content.parts(project, question, hidden=hidden)
    return _arrange(project, question, parts, partial(_media_path, parts), blind=False)


def for_list(project: Project, question: Question) -> Layout:
    """As a requester sees it among many, with thumbnails for pictures."""
    parts = content.parts(project, question)
    path_of = partial(_media_path, parts, route="work:thumbnail")
    return _arrange(project, question, parts, path_of, blind=False)


def _media_path(parts: list[Part], position: int, route: str = "work:media") -> str:
    return reverse(route, args=[parts[position].media_id])


def _arrange(
    project: Project,
    question: Question,
    parts: list[Part],
    path_of: Callable[[int], str],
    *,
    blind: bool,
) -> Layout:
    """Return the layout of these parts. With `blind`, the compared columns are called A and B."""
    if project.match:
        return Layout([], record_pair.rows(project, question))
    pairs = content.pairs(project.columns)
    [marked] = against_question.cells(project, [question])
    parts = [_as_typed(p, marked[p.column]) if p.column in marked else p for p in parts]
    sides = {}
    if compared := content.compared(project):
        sides = dict(zip(compared, "AB", strict=True))
        pairs = [compared, *(pair for pair in pairs if sides.keys().isdisjoint(pair))]
        # An empty response is a response too, and keeps its side.
        empty = sorted(sides.keys() - {part.column for part in parts})
        parts = [*parts, *(Part(column, "text", "") for column in empty)]
        parts = _with_markdown(project, parts, compared)

    def shown(position: int, whole: bool) -> ShownPart:
        part = parts[position]
        is_side, cell = part.column in sides, marked.get(part.column, Cell())
        return ShownPart(
            caption=sides[part.column] if is_side and blind else part.column.replace("_", " "),
            shown_as=_shown_as(part),
            value=path_of(position) if part.media_id else part.text,
            whole=whole,
            is_side=is_side,
            column=part.column if part.column in marked else "",
            size=" ".join(map(str, cell.size or ())),
        )

    return Layout(
        [shown(position, len(row) == 1) for row in _rows(parts, pairs) for position in row]
    )


def _with_markdown(project: Project, parts: list[Part], compared: tuple[str, str]) -> list[Part]:
    """Set out compared texts as Markdown if either seems to be, unless their column says how.

    Both get the same treatment, so that neither looks better for its type alone.
    """
    undecided = {c["name"] for c in project.columns if c["kind"] == "auto"}.intersection(compared)
    texts = [part for part in parts if part.column in undecided and part.kind == "text"]
    if not any(markdown.is_markdown(part.text) for part in texts):
        return parts
    return [replace(part, format="markdown") if part in texts else part for part in parts]


def _as_typed(part: Part, cell: Cell) -> Part:
    """A text that values point at is shown as the very string that their places count."""
    if part.kind != "text":
        return part
    return replace(part, text=cell.text, format="code" if part.format == "code" else "text")


def _shown_as(part: Part) -> str:
    if part.kind != "text":
        return part.kind
    if len(part.text) > markdown.LONGEST and part.format != "code":
        return "text"
    return part.format if part.text else "empty"


def _rows(parts: list[Part], pairs: list[tuple[str, str]]) -> list[list[int]]:
    """Return the parts' positions, row by row.

    The given pairs stand side by side. So do columns like `name_a` and `name_b`, and the only two
    parts if they are alike.
    """
    free = {part.column: position for position, part in enumerate(parts)}
    rows = [
        [free.pop(left), free.pop(right)] for left, right in pairs if {left, right} <= free.keys()
    ]
    if len(parts) == len(free) == 2 and len({(part.kind, part.format) for part in parts}) == 1:
        return [[0, 1]]
    groups: dict[tuple[str, ...], list[tuple[int, int]]] = {}
    for column, position in free.items():
        words = re.findall(r"[^\W\d_]+|\d+", column.lower())
        stem = tuple(word for word in words if word not in _SIDES)
        side = next((_SIDES[word] for word in words if word in _SIDES), -1)
        groups.setdefault(stem, []).append((side, position))
    for group in groups.values():
        if sorted(side for side, _ in group) == [0, 1]:
            rows.append([position for _, position in sorted(group)])
        else:
            rows += [[position] for _, position in group]
    return sorted(rows, key=min)
