"""Labelled rectangles on a picture."""

from collections.abc import Mapping, Sequence
from typing import Any

from assignment.kinds.field import Cell, Option
from assignment.kinds.kind import Stored
from assignment.kinds.regions.geometry import FURTHEST
from assignment.kinds.regions.kind import Regions, is_number
from assignment.kinds.regions.task import RegionsTask

#: The intersection over union at which two boxes are of one object, as in Pascal VOC.
LEAST_OVERLAP = 0.5
#: A box may pass the picture's edge by this much, which rounding alone can cause.
_SLACK = 0.02


class Boxes(Regions):
    """A box is in the upright original's pixels, from the top left, to two decimal places."""

    title = "Boxes"
    summary = "The worker draws a box round each object in a picture, and labels it."
    keys = ("x", "y", "width", "height")
    options = {"column": Option("The picture's column", "column", "image", is_fixed=True)}

    def task(self) -> RegionsTask:
        return RegionsTask(self.field.labels.tree.size, 2, LEAST_OVERLAP)

    def schema(self) -> None:
        """Models see a picture scaled in ways of their own, so their pixels cannot be trusted."""

    def place(self, numbers: list[Any]) -> list[Any]:
        if not all(is_number(each) and abs(each) <= FURTHEST / 2 for each in numbers):
            raise self.refusal("A box's x, y, width and height are numbers of pixels.")
        x, y, width, height = place = list(map(_rounded, numbers))
        if min(width, height) <= 0:
            raise self.refusal("A box's width and height must be above 0.")
        if min(x, y) < 0:
            raise self.refusal("A box's x and y count from the top left, and cannot be below 0.")
        return place

    def edges(self, mark: list[Any]) -> Sequence[float]:
        return mark[0], mark[1], mark[0] + mark[2], mark[1] + mark[3]

    def from_edges(self, edges: list[float]) -> list[Any]:
        left, top, right, bottom = map(_rounded, edges)
        return [left, top, _rounded(right - left), _rounded(bottom - top)]

    def check_against(self, stored: Stored, question: Mapping[str, Cell]) -> None:
        if not ((cell := self.cell(question)) and cell.size):
            return
        width, height = cell.size
        if any(x + w > width + _SLACK or y + h > height + _SLACK for x, y, w, h, *_ in stored):
            message = self.gettext("A box lies outside the picture, which is %(size)s pixels.")
            raise self.refusal(message % {"size": f"{width} × {height}"})


def _rounded(pixels: float) -> float:
    hundredths = round(float(pixels) * 100)
    return hundredths / 100 if hundredths % 100 else hundredths // 100
