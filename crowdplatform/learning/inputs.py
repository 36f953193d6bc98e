"""What a project's questions give an encoder to read, and which encoder fits that."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from django.conf import settings
from django.core.files.storage import default_storage
from PIL import Image, UnidentifiedImageError

from crowdplatform.learning.encoders import BUILT_IN, MODELS, PICTURE_MODEL, pretrained
from crowdplatform.learning.encoders.builtin import sample_rows
from crowdplatform.learning.encoders.encoder import Content, EncoderError, small_picture
from crowdplatform.projects.models import Media, Project, Question
from crowdplatform.projects.questions import content

_LOOKED_AT = 500
_OWN_VECTORS = "or upload vectors of your own on the Learning page."


def sample(project: Project, size: int) -> list[Question]:
    questions = Question.objects.visible(project).only("data", "media")
    present = np.delete(
        np.arange(project.question_count), Question.objects.deleted_numbers(project)
    )
    numbers = present[sample_rows(len(present), size)].tolist()
    return list(questions.filter(number__in=numbers).order_by("number"))


def shown_columns(project: Project) -> list[list[str]]:
    """Return `[name, "text" or "pictures"]` for each shown column that mostly holds one of
    those.
    """
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for question in sample(project, _LOOKED_AT):
        for part in content.parts(project, question):
            is_uploaded_picture = part.kind == "image" and part.media_id is not None
            kinds[part.column]["pictures" if is_uploaded_picture else part.kind] += 1
    usual = {name: counts.most_common(1)[0][0] for name, counts in kinds.items()}
    names = [column["name"] for column in project.columns]
    return [[name, usual[name]] for name in names if usual.get(name) in ("text", "pictures")]


def fitting_encoder(columns: Sequence[Sequence[str]]) -> str:
    """Return the encoder that suits the columns.

    A picture, if any, is usually what is asked about.
    """
    kinds = {kind for _, kind in columns}
    if "pictures" in kinds and PICTURE_MODEL in settings.ENCODERS and pretrained.is_installed():
        return PICTURE_MODEL
    if "text" in kinds:
        return BUILT_IN
    if not kinds:
        raise EncoderError(
            "No encoder reads these questions: they show neither text nor uploaded pictures. "
            f"Show a column of text, {_OWN_VECTORS}"
        )
    if not pretrained.is_installed():
        raise EncoderError(f"Pictures need a pretrained model. {pretrained.remedy()}")
    raise EncoderError(f"Choose an encoder for pictures in the settings, {_OWN_VECTORS}")


def known_to_read(name: str) -> str | None:
    """Return "text" or "pictures", or None for a model that must be loaded to tell."""
    if name in MODELS:
        return "pictures" if MODELS[name].startswith("pictures") else "text"
    return "text" if name == BUILT_IN else None


def columns_read(name: str, reads: str, columns: list[list[str]]) -> list[list[str]]:
    if not (columns := [column for column in columns if column[1] == reads]):
        raise EncoderError(
            f"The encoder “{name}” reads {reads}, and the shown columns have none. Choose "
            "another encoder. Pictures are read only if they were uploaded, not from a URL."
        )
    return columns


def texts(questions: Sequence[Question], columns: Sequence[Sequence[str]]) -> list[Content]:
    names = [name for name, kind in columns if kind == "text"]
    return [
        Content(["" if name in q.media else str(q.data.get(name, "")) for name in names])
        for q in questions
    ]


def pictures(questions: Sequence[Question], columns: Sequence[Sequence[str]]) -> list[Content]:
    names = [name for name, kind in columns if kind == "pictures"]
    shown = [[q.media[name] for name in names if name in q.media] for q in questions]
    files = Media.objects.filter(
        pk__in={pk for ids in shown for pk in ids}, content_type__startswith="image/"
    )
    opened = {pk: _opened(name) for pk, name in files.values_list("pk", "file")}
    return [Content(pictures=[p for pk in ids if (p := opened.get(pk))]) for ids in shown]


def _opened(name: str) -> Image.Image | None:
    """Open a picture.

    A lost file gives None, and so leaves just its own question without a vector.
    """
    try:
        with default_storage.open(name) as file:
            return small_picture(file)
    except (FileNotFoundError, UnidentifiedImageError):
        return None
