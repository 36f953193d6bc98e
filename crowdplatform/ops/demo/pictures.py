"""Putting a drawing into a scene, where it can be plain to see or nearly lost."""

import io
from collections.abc import Callable
from functools import cache

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from crowdplatform.ops.demo.sketch import Sketch

WIDTH, HEIGHT = SIZE = 640, 480
Drawing = Callable[[Sketch], None]
#: The colours at the top and at the bottom.
Backdrop = tuple[str, str]

MEADOW = [("#9fd4f5", "#cfe8a9"), ("#fbd9b5", "#a9d49a"), ("#b9c8f5", "#b5e0c2")]
WATER = [("#5cc8dc", "#14588f"), ("#6fd6c5", "#176b87"), ("#62aee8", "#243f86")]


def picture(
    drawing: Drawing, backdrops: list[Backdrop], difficulty: float, rng: np.random.Generator
) -> bytes:
    """Return a JPEG. As `difficulty` goes from 0 to 1, its subject recedes, blurs and fades."""
    scene = _backdrop(backdrops[rng.integers(len(backdrops))], rng)
    side = round(HEIGHT * (0.88 - 0.5 * difficulty))
    subject = _sprite(drawing).resize((side, side), Image.Resampling.BILINEAR)
    tilt = rng.normal(0, 6 + 20 * difficulty)
    subject = subject.rotate(tilt, Image.Resampling.BILINEAR, expand=True)
    if rng.random() < 0.5:
        subject = ImageOps.mirror(subject)
    x, y = rng.uniform(0.25, 0.75, 2) * (WIDTH - side, HEIGHT - side) - (subject.width - side) / 2

    sharp = scene.copy()
    sharp.paste(subject, (round(x), round(y)), subject)
    blurred = sharp.filter(ImageFilter.GaussianBlur(14 * difficulty**2))
    file = io.BytesIO()
    Image.blend(blurred, scene, 0.45 * difficulty**2).save(file, "JPEG", quality=86)
    return file.getvalue()


def group(drawings: list[Drawing], rng: np.random.Generator) -> tuple[bytes, list[dict[str, int]]]:
    """Return a JPEG of up to six subjects in a meadow, and the box round each."""
    scene, boxes = _backdrop(MEADOW[rng.integers(len(MEADOW))], rng), []
    cell = np.array([WIDTH // 3, HEIGHT // 2])
    for drawing, place in zip(drawings, rng.permutation(6), strict=False):
        side = int(rng.integers(80, 170))
        subject = _sprite(drawing).resize((side, side), Image.Resampling.BILINEAR)
        subject = subject.rotate(rng.normal(0, 18), Image.Resampling.BILINEAR, expand=True)
        subject = subject.crop(subject.getbbox())
        room = np.maximum(cell - subject.size, 1)
        x, y = (cell * (place % 3, place // 3) + rng.integers(room)).tolist()
        scene.paste(subject, (x, y), subject)
        boxes.append({"x": x, "y": y, "width": subject.width, "height": subject.height})
    file = io.BytesIO()
    scene.save(file, "JPEG", quality=86)
    return file.getvalue(), boxes


@cache
def _sprite(drawing: Drawing) -> Image.Image:
    sketch = Sketch()
    drawing(sketch)
    return sketch.image.resize((HEIGHT, HEIGHT), Image.Resampling.LANCZOS)


def _backdrop(colours: Backdrop, rng: np.random.Generator) -> Image.Image:
    """Return a gradient with spots of light. It is drawn small and enlarged, so that it blurs."""
    small = WIDTH // 4, HEIGHT // 4
    image = ImageOps.colorize(Image.linear_gradient("L").resize(small), *colours)
    pen = ImageDraw.Draw(image, "RGBA")
    for x, y, radius, glow in rng.uniform((0, 0, 3, 12), (*small, 18, 48), (22, 4)):
        pen.circle((x, y), radius, (255, 255, 255, round(glow)))
    return image.filter(ImageFilter.GaussianBlur(1)).resize(SIZE, Image.Resampling.BILINEAR)
