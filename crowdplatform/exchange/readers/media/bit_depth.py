"""Showing scans and depth maps, whose pixels have more than 8 bits."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

_STRIP_PIXELS = 1_000_000
_STRETCHED = "Its values follow no known scale, so it is stretched from darkest to brightest."
_DARK = (
    "It uses little of its range, so it looks nearly black. If it should not, save it in 8 bits."
)


def in_8_bits(image: Image.Image) -> tuple[Image.Image, str]:
    """Return a deep greyscale picture in 8 bits, with a warning or "".

    All pictures get the same scale, so that a dark one stays darker than a bright one. Only one
    whose values lie outside that scale is stretched to fit.
    """
    low, high = _range(image)
    white = 1 if image.mode == "F" else 2**16 - 1
    if low < 0 or high > white:
        warning = _STRETCHED
    else:
        low, high, warning = 0, white, _DARK if high <= white / 16 else ""
    scale = 255 / ((high - low) or 1)
    grey = Image.new("L", image.size)
    for top, strip in _strips(image):
        levels = ((strip - low) * scale).round()
        grey.paste(Image.fromarray(levels.astype(np.uint8)), (0, top))
    return grey, warning


def _range(image: Image.Image) -> tuple[float, float]:
    ends = [end for _, strip in _strips(image) for end in (strip.min(), strip.max())]
    return min(ends), max(ends)


def _strips(image: Image.Image) -> Iterator[tuple[int, NDArray]]:
    """Yield a few rows at a time, with the place of the first, since floats take much memory."""
    rows = max(_STRIP_PIXELS // image.width, 1)
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        yield top, np.nan_to_num(np.asarray(strip, float), posinf=0, neginf=0)
