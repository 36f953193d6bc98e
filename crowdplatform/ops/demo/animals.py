from crowdplatform.ops.demo.sketch import Sketch

INK = "#26222c"


def _feelers(side: Sketch, y: float) -> None:
    side.line(INK, 2, [3, y, 8, y - 20, 22, y - 28])
    side.dot(INK, 22, y - 28, 3)


def _legs(side: Sketch, reach: float) -> None:
    for y, bend in ((-12, -22), (14, 4), (36, 28)):
        side.line(INK, 3.5, [0, y, reach - 10, y + bend / 4, reach, y + bend])


def butterfly(sketch: Sketch) -> None:
    with sketch.mirrored() as side:
        side.shape(INK, [2, -4, 2, -4, 72, -4, 78, 58, 28, 84])
        side.shape("#3d8bf2", [5, 2, 5, 2, 64, 4, 68, 52, 30, 70])
        side.shape(INK, [2, 4, 2, 4, 30, -62, 104, -84, 90, 14])
        side.shape("#59b4fb", [7, -1, 7, -1, 35, -54, 88, -68, 78, 4])
        for x, y, radius in ((62, -42, 8), (66, -20, 5), (46, 42, 7)):
            side.dot("#ffffff", x, y, radius)
        _feelers(side, -34)
    sketch.oval(INK, 0, 12, 7, 40)
    sketch.dot(INK, 0, -31, 8)


def bee(sketch: Sketch) -> None:
    with sketch.mirrored() as side:
        _legs(side, 50)
        _feelers(side, -58)
    with sketch.layer() as body:
        body.shape("#fbc02d", [0, 88, 0, 88, 38, 52, 34, -10, -34, -10, -38, 52])
        with body.inside() as stripes:
            for y in (12, 38, 64):
                stripes.line(INK, 12, [-45, y - 6, 0, y + 6, 45, y - 6])
    sketch.oval("#8a5f1e", 0, -20, 25, 22)
    sketch.oval(INK, 0, -49, 19, 16)
    with sketch.mirrored() as side:
        side.oval("#dcefffc0", 44, 2, 30, 12, 36)
        side.oval("#f2f9ffd8", 54, -26, 40, 17, -8)
        side.dot("#ffffff", 9, -54, 3)


def ladybird(sketch: Sketch) -> None:
    with sketch.mirrored() as side:
        _legs(side, 74)
        _feelers(side, -60)
        side.oval(INK, 0, -44, 29, 24)
        side.dot("#ffffff", 14, -54, 5)
    with sketch.mirrored() as side:
        side.oval("#e53935", 0, 16, 55, 60)
    with sketch.mirrored() as side:
        for x, y, radius in ((0, -28, 10), (30, -8, 10), (36, 28, 8), (17, 50, 9)):
            side.dot(INK, x, y, radius)
    sketch.line(INK, 2.5, [0, -44, 0, 76])
    with sketch.inside() as shine:
        shine.oval("#ffffff60", -36, -16, 5, 13, 35)


def _eye(sketch: Sketch, x: float, y: float) -> None:
    sketch.dot("#ffffff", x, y, 7.5)
    sketch.dot(INK, x - 1, y, 5)
    sketch.dot("#ffffff", x - 2.5, y - 2, 1.6)


def clownfish(sketch: Sketch) -> None:
    for x, y, rx, ry in ((72, 0, 20, 29), (-6, -36, 30, 16), (34, -26, 18, 15), (24, 32, 20, 15)):
        sketch.oval(INK, x, y, rx, ry)
        sketch.oval("#f4701b", x - 1, y, rx - 3, ry - 3)
    with sketch.layer() as body:
        body.shape("#fb8424", [-94, 4, -52, -44, 16, -42, 76, -8, 76, 8, 16, 42, -52, 44])
        with body.inside() as bands:
            for x in (-40, 8, 54):
                for colour, width in ((INK, 18), ("#ffffff", 12)):
                    bands.line(colour, width, [x - 4, -50, x + 8, 0, x - 4, 50])
    sketch.oval("#dd5a0c", -14, 14, 13, 8, 30)
    _eye(sketch, -62, -8)


def goldfish(sketch: Sketch) -> None:
    sketch.shape("#ffb95ee0", [20, 0, 52, -52, 98, -58, 98, -58, 66, 0, 96, 62, 96, 62, 50, 50])
    sketch.shape("#ffb95ee0", [-46, -28, -14, -72, 26, -56, 26, -56, 14, -14])
    sketch.shape("#ffb95ee0", [-36, 26, -18, 62, 8, 66, 8, 66, -4, 24])
    with sketch.layer() as body:
        body.shape("#f98f1c", [-94, 4, -52, -44, 6, -42, 52, 0, 6, 46, -52, 44])
        with body.inside() as marks:
            marks.oval("#ffc36b", -26, 44, 60, 22)
            for x, y in ((-28, -16), (-28, 2), (-12, -24), (-12, -7), (-12, 10), (4, -15), (4, 2)):
                marks.line("#dd700c", 1.6, [x, y - 7, x + 9, y, x, y + 7])
    _eye(sketch, -60, -8)


def angelfish(sketch: Sketch) -> None:
    sketch.shape("#b9cde0e0", [30, 0, 82, -36, 82, -36, 70, 0, 82, 36, 82, 36])
    sketch.line("#eef3f8", 2, [-34, 26, -32, 70, -8, 96])
    with sketch.layer() as body:
        upper = [-80, 2, -80, 2, -30, -46, 42, -98, 42, -98, 20, -40]
        body.shape("#e6edf4", [*upper, 56, 0, 20, 40, 42, 98, 42, 98, -30, 44])
        with body.inside() as marks:
            marks.oval("#f7d774", -48, -26, 36, 20, -40)
            for x in (-34, -6, 22):
                marks.line("#3a4254", 9, [x + 26, -100, x - 10, 0, x + 26, 100])
    _eye(sketch, -52, -5)
