"""The frame that marks on a picture are measured in: the upright original's pixels."""

import base64
import io
import logging
from collections.abc import Collection, Iterable

from PIL import Image

from crowdplatform.projects.models import Media, Question
from crowdplatform.upright import Size, upright_size

logger = logging.getLogger(__name__)

_IDS_A_QUERY = 900


def sizes(media_ids: Iterable[int]) -> dict[int, Size]:
    """Return the size of each of these uploads that is a readable picture.

    Releases up to 1.1.0 stored no sizes. Their pictures are measured here, when first needed,
    so that an upgrade does not have to fetch every file from the storage.
    """
    ids, found = list(set(media_ids)), {}
    for first in range(0, len(ids), _IDS_A_QUERY):
        for media in Media.objects.filter(pk__in=ids[first : first + _IDS_A_QUERY]):
            if media.width and media.height:
                found[media.pk] = media.width, media.height
            elif size := _measure(media):
                found[media.pk] = size
    return found


def sizes_in(questions: Collection[Question], columns: Collection[str]) -> list[dict[str, Size]]:
    """Return, for each question, the sizes of the pictures that it has in these columns.

    A picture at a URL has none, since the server never fetches it.
    """
    known = sizes(q.media[name] for q in questions for name in columns if name in q.media)

    def size(question: Question, column: str) -> Size | None:
        if column in question.media:
            return known.get(question.media[column])
        return _embedded(str(question.data.get(column, "")))

    return [{name: found for name in columns if (found := size(q, name))} for q in questions]


def _measure(media: Media) -> Size | None:
    if not media.content_type.startswith("image/"):
        return None
    try:
        with (media.original or media.file).open("rb") as file:
            width, height = upright_size(file)
    except Exception as error:  # Each kind of storage has errors of its own.
        logger.warning("The picture %s cannot be measured: %s", media.pk, error)
        return None
    Media.objects.filter(pk=media.pk).update(width=width, height=height)
    return width, height


def _embedded(cell: str) -> Size | None:
    """Return the size of a picture that is written into its cell as a `data:` URL."""
    if not cell.startswith("data:image/"):
        return None
    try:
        return upright_size(io.BytesIO(base64.b64decode(cell.partition(",")[2])))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
