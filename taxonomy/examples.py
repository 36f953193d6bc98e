"""Pictures that show workers what a label means."""

import io
import uuid
from collections.abc import Sequence
from functools import partial
from typing import IO

from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from PIL import Image, ImageOps

from taxonomy.locking import locked, read
from taxonomy.models import Example, Taxonomy

MAX_EXAMPLES = 12
MAX_PIXELS = 64_000_000
SIDE = 640
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF"]


def prepare(upload: IO[bytes]) -> bytes:
    """Return the picture as a small, upright WebP with no metadata.

    This is slow, so do it before taking any lock.
    """
    try:
        with Image.open(upload, formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            image.thumbnail((SIDE, SIDE))
            picture = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError:
        raise ValidationError(f"A picture has at most {MAX_PIXELS:,} pixels.") from None
    except (OSError, ValueError, SyntaxError):
        raise ValidationError("An example must be a picture, such as a JPEG or PNG.") from None
    content = io.BytesIO()
    picture.save(content, "WEBP")
    return content.getvalue()


def attach(taxonomy: Taxonomy, label_id: int, pictures: Sequence[bytes]) -> list[Example]:
    """Store pictures that `prepare` made."""
    with locked(taxonomy):
        label = read(taxonomy, label_id)
        if label.examples.count() + len(pictures) > MAX_EXAMPLES:
            raise ValidationError(f"A label has at most {MAX_EXAMPLES} examples.")
        files = (ContentFile(picture, f"examples/{uuid.uuid4().hex}.webp") for picture in pictures)
        return [label.examples.create(file=file, content_type="image/webp") for file in files]


def discard(examples: QuerySet[Example]) -> None:
    """Delete the rows now, and their files once that is certain."""
    for example in examples:
        transaction.on_commit(partial(example.file.storage.delete, example.file.name), robust=True)
    examples.delete()
