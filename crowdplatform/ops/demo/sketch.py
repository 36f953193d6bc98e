"""Flat illustration on a square that runs from -100 to 100 each way, with y downwards."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageChops, ImageDraw

#: Larger than it is ever shown, because Pillow draws jagged edges and shrinking smooths them.
PIXELS = 720


def turned(points: ArrayLike, degrees: float) -> NDArray[np.float64]:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.asarray(points) @ np.array([[cos, sin], [-sin, cos]])


def _rounded(points: NDArray[np.float64], *, closed: bool) -> NDArray[np.float64]:
    """Smooth a path by Chaikin's corner cutting. A point that is given twice stays a corner."""
    for _ in range(4):
        start, end = (points, np.roll(points, -1, 0)) if closed else (points[:-1], points[1:])
        cut = np.stack([0.75 * start + 0.25 * end, 0.25 * start + 0.75 * end], 1).reshape(-1, 2)
        points = cut if closed else np.vstack([points[0], cut, points[-1]])
    return points


def _pixels(points: NDArray[np.float64]) -> list[float]:
    return ((points + 100) * PIXELS / 200).ravel().tolist()


class Sketch:
    """A drawing in progress. Its methods take a path as a flat list: x, y, x, y, …"""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (PIXELS, PIXELS))

    def oval(self, colour: str, x: float, y: float, rx: float, ry: float, turn: float = 0) -> None:
        angles = np.linspace(0, 2 * np.pi, 72)
        rim = np.column_stack([rx * np.cos(angles), ry * np.sin(angles)])
        ImageDraw.Draw(self.image).polygon(_pixels(turned(rim, turn) + np.array([x, y])), colour)

    def dot(self, colour: str, x: float, y: float, radius: float) -> None:
        self.oval(colour, x, y, radius, radius)

    def shape(self, colour: str, path: Sequence[float]) -> None:
        outline = _rounded(np.reshape(path, (-1, 2)), closed=True)
        ImageDraw.Draw(self.image).polygon(_pixels(outline), colour)

    def line(self, colour: str, width: float, path: Sequence[float]) -> None:
        curve = _pixels(_rounded(np.reshape(path, (-1, 2)), closed=False))
        ImageDraw.Draw(self.image).line(curve, colour, round(width * PIXELS / 200), "curve")

    @contextmanager
    def layer(self) -> Iterator["Sketch"]:
        layer = Sketch()
        yield layer
        self.image.alpha_composite(layer.image)

    @contextmanager
    def inside(self) -> Iterator["Sketch"]:
        """What is drawn here shows only on what is already there, as markings do."""
        with self.layer() as layer:
            yield layer
            alpha = ImageChops.darker(layer.image.getchannel("A"), self.image.getchannel("A"))
            layer.image.putalpha(alpha)

    @contextmanager
    def mirrored(self) -> Iterator["Sketch"]:
        """What is drawn here shows on the left and on the right."""
        with self.layer() as layer:
            yield layer
            layer.image.alpha_composite(layer.image.transpose(Image.Transpose.FLIP_LEFT_RIGHT))
