"""A question's two records, set out side by side with their differences marked."""

from typing import NamedTuple

from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.questions import content
from crowdplatform.projects.records import columns
from crowdplatform.work.page import differences
from crowdplatform.work.page.differences import Piece


class Cell(NamedTuple):
    #: The text, which is empty for a blank cell or a picture.
    pieces: list[Piece]
    #: The URL of a picture.
    picture: str = ""


class Row(NamedTuple):
    #: The column's name, or both names if the two tables call it differently.
    caption: str
    cells: list[Cell]

    @property
    def verdict(self) -> str:
        """Return `same` or `differs`, or nothing unless both records have text here."""
        if not all(cell.pieces for cell in self.cells):
            return ""
        differs = any(piece.differs for cell in self.cells for piece in cell.pieces)
        return "differs" if differs else "same"


def rows(project: Project, question: Question) -> list[Row]:
    """Return a row for each shown column that either record has filled."""
    parts = {part.column: part for part in content.parts(project, question)}
    found = []
    for names in columns.rows(project):
        two = [parts.get(f"{side}.{name}") for side, name in zip(columns.SIDES, names, strict=True)]
        if any(two):
            pictures = [part.text if part and part.kind == "image" else "" for part in two]
            texts = [part.text if part and part.kind != "image" else "" for part in two]
            found.append(Row(caption(names), list(map(Cell, differences.marked(texts), pictures))))
    return found


def caption(names: tuple[str, str]) -> str:
    return " / ".join(dict.fromkeys(name.replace("_", " ") for name in names if name))
