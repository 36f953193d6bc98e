"""Images as workers get them: upright, in a format that browsers show, and without metadata."""

import io
from typing import Any, NamedTuple

import pillow_heif
from PIL import Image, ImageOps, ImageSequence

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.media.bit_depth import in_8_bits
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

IMAGE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".gif", ".webp", ".avif", ".bmp", ".tif", ".tiff"),
    *(".heic", ".heif"),
}
LONGEST_SIDE = 4096
THUMBNAIL_SIDE = 320
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "AVIF", "BMP", "TIFF", "HEIF")
_PHOTOGRAPHS = {"JPEG", "MPO", "AVIF", "WEBP", "HEIF"}
_ANIMATIONS = {"GIF", "PNG", "WEBP"}
_SAVING: dict[str, dict[str, Any]] = {
    "jpeg": {"quality": 90},
    "png": {"compress_level": 3},
    "webp": {"quality": 90},
}

pillow_heif.register_heif_opener()


class Picture(NamedTuple):
    content: bytes
    content_type: str
    thumbnail: bytes  # Always a JPEG.
    width: int
    height: int
    #: What the requester should know about how it is shown.
    warning: str = ""


def read_image(source: Source, longest: int = LONGEST_SIDE) -> Picture:
    """Read an uploaded picture, and make the copy that workers see.

    Only pixels and their colour profile are carried over, so no tag can be overlooked.
    """
    source.check_size(limits.IMAGE_BYTES)
    content = source.head(source.size)
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            frames = getattr(image, "n_frames", 1) if image.format in _ANIMATIONS else 1
            if image.width * image.height * frames > limits.PIXELS:
                raise Image.DecompressionBombError
            return _animation(image, longest) if frames > 1 else _still(image, longest)
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise _too_large(source) from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise source.fault("This is not a readable image. Is it damaged or misnamed?") from error


def _too_large(source: Source) -> BadFile:
    return source.fault(f"The image has more than {limits.PIXELS // 1_000_000} million pixels.")


def _still(image: Image.Image, longest: int) -> Picture:
    photograph = image.format in _PHOTOGRAPHS
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    image.draft(None, (longest, longest))
    has_pages = image.format == "TIFF" and getattr(image, "n_frames", 1) > 1
    ImageOps.exif_transpose(image, in_place=True)
    image, warning = in_8_bits(image) if image.mode.startswith(("I", "F")) else (image, "")
    if has_pages:
        warning = f"Only the first page is shown. To ask about each, save them apart. {warning}"
    pixels = _plain(image, longest)
    kind = "jpeg" if photograph and pixels.mode != "RGBA" else "png"
    return _picture(pixels, kind, icc_profile=profile)._replace(warning=warning.strip())


def _animation(image: Image.Image, longest: int) -> Picture:
    frames, durations = [], []
    for frame in ImageSequence.Iterator(image):
        frames.append(_plain(ImageOps.exif_transpose(frame.convert("RGBA")), longest))
        durations.append(frame.info.get("duration") or 100)
    return _picture(frames[0], "webp", save_all=True, append_images=frames[1:], duration=durations)


def _plain(image: Image.Image, longest: int) -> Image.Image:
    mode = "RGBA" if image.has_transparency_data else "L" if image.mode in ("1", "L") else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    image.thumbnail((longest, longest))
    image.info = {}
    return image if type(image) is Image.Image else image.copy()


def _picture(image: Image.Image, kind: str, **options: Any) -> Picture:
    content = _encoded(image, kind, **options)
    width, height = image.size
    image.thumbnail((THUMBNAIL_SIDE, THUMBNAIL_SIDE))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return Picture(content, f"image/{kind}", _encoded(image, "jpeg"), width, height)


def _encoded(image: Image.Image, kind: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, kind, **_SAVING[kind], **options)
    return buffer.getvalue()
