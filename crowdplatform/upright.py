"""A picture's upright size. Projects and the file readers, which need no Django, share it."""

from typing import IO

import pillow_heif
from PIL import ExifTags, Image

#: A width and a height.
Size = tuple[int, int]
_QUARTER_TURNS = (5, 6, 7, 8)

pillow_heif.register_heif_opener()


def upright_size(file: IO[bytes]) -> Size:
    """Return a picture's size once it is turned as its EXIF data says."""
    with Image.open(file) as image:
        width, height = image.size
        # Pillow has turned a TIFF's size already.
        turn = image.format != "TIFF" and image.getexif().get(ExifTags.Base.Orientation)
    return (height, width) if turn in _QUARTER_TURNS else (width, height)
