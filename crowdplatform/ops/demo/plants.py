import numpy as np

from crowdplatform.ops.demo.sketch import Sketch, turned

GREEN, DARK_GREEN, BARK, SHINE = "#4f9d4a", "#2f7038", "#6b4426", "#ffffff70"


def _leaf(sketch: Sketch, x: float, y: float, length: float, turn: float) -> None:
    outline = [(0, 0), (0, 0), (0.3, -0.3), (0.75, -0.2), (1, 0), (1, 0), (0.7, 0.2), (0.3, 0.26)]
    points = turned(outline, turn) * length + np.array([x, y])
    sketch.shape(GREEN, points.ravel().tolist())
    sketch.line(DARK_GREEN, 1.2, [*points[0], *points[4]])


def _stem(sketch: Sketch) -> None:
    sketch.line(DARK_GREEN, 5, [0, -20, -5, 40, 3, 98])
    _leaf(sketch, 0, 78, 50, -32)
    _leaf(sketch, -1, 66, 42, -152)


def _petals(sketch: Sketch, colour: str, count: int, width: float, start: float = 0) -> None:
    for angle in start + np.arange(count) * 360 / count:
        x, y = turned((36, 0), angle)
        sketch.oval(colour, x, y - 30, 26, width, angle)


def daisy(sketch: Sketch) -> None:
    _stem(sketch)
    _petals(sketch, "#d5dbe8", 14, 6.5, start=13)
    _petals(sketch, "#ffffff", 14, 6.5)
    sketch.dot("#e9a21b", 0, -30, 17)
    sketch.dot("#fbc93d", -2, -32, 14)


def sunflower(sketch: Sketch) -> None:
    _stem(sketch)
    _petals(sketch, "#ee9c12", 13, 8, start=14)
    _petals(sketch, "#fdcb2e", 13, 8)
    sketch.dot("#4a2c17", 0, -30, 29)
    for seed in range(1, 90):
        x, y = turned((2.8 * seed**0.5, 0), seed * 137.5)
        sketch.dot("#96622f", x, y - 30, 1.4)


def tulip(sketch: Sketch) -> None:
    sketch.line(DARK_GREEN, 5, [0, -10, -3, 40, 0, 98])
    with sketch.mirrored() as side:
        side.shape(GREEN, [1, 98, 1, 98, 10, 45, 48, 8, 48, 8, 38, 66])
    sketch.shape("#b81f4b", [0, -92, 0, -92, 34, -55, 20, -4, -20, -4, -34, -55])
    sketch.shape("#e03563", [38, -84, 38, -84, 48, -25, 16, 6, -22, -6, -6, -54])
    sketch.shape("#f45b82", [-38, -84, -38, -84, -48, -25, -16, 6, 22, -2, 6, -50])


def _shade(fruit: Sketch, x: float, y: float, radius: float) -> None:
    with fruit.inside() as skin:
        skin.dot("#40100030", x, y, radius * 1.6)
        skin.dot("#00000000", x - radius * 0.2, y - radius * 0.2, radius)
        skin.oval(SHINE, x - radius * 0.5, y - radius * 0.4, radius * 0.1, radius * 0.24, 32)


def apple(sketch: Sketch) -> None:
    sketch.line(BARK, 5, [0, -34, 0, -58, -10, -76])
    _leaf(sketch, 0, -54, 50, -32)
    with sketch.layer() as fruit:
        with fruit.mirrored() as half:
            half.shape("#dd3b35", [-8, -34, 36, -60, 76, -22, 64, 46, 28, 82, -10, 66, -20, 10])
        _shade(fruit, 0, 12, 66)


def orange(sketch: Sketch) -> None:
    with sketch.layer() as fruit:
        fruit.dot("#f9921d", 0, 12, 64)
        for pore in range(20, 110):
            x, y = turned((5.7 * pore**0.5, 0), pore * 137.5)
            fruit.dot("#e57d10", x, y + 12, 1.1)
        _shade(fruit, 0, 12, 64)
    _leaf(sketch, 2, -46, 52, -28)
    sketch.dot(DARK_GREEN, 2, -46, 5)


def cherry(sketch: Sketch) -> None:
    for x, y in ((-36, 38), (36, 50)):
        sketch.line(DARK_GREEN, 3.5, [x, y - 28, x * 0.7, -30, 10, -74])
        with sketch.layer() as fruit:
            fruit.oval("#b3173a", x, y, 34, 32)
            _shade(fruit, x, y, 33)
    _leaf(sketch, 10, -74, 58, 14)
