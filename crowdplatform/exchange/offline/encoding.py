"""Vectors for the questions in a table or a ZIP, with no database."""

import io
from collections.abc import Callable
from contextlib import nullcontext

import numpy as np
from numpy.typing import NDArray

from crowdplatform.exchange.readers.formats import recognise
from crowdplatform.exchange.readers.mapping.wanted import Wanted
from crowdplatform.exchange.readers.media.images import IMAGE_SUFFIXES, read_image
from crowdplatform.exchange.readers.media.linking import FILE, MediaLinks
from crowdplatform.exchange.readers.questions import QuestionReader, QuestionRow, Role
from crowdplatform.exchange.readers.tables.cells import content_id
from crowdplatform.exchange.readers.uploads.bundle import Bundle, open_bundle
from crowdplatform.exchange.readers.uploads.source import Source
from crowdplatform.learning.encoders import BUILT_IN, PICTURE_MODEL, pretrained
from crowdplatform.learning.encoders.builtin import BuiltIn
from crowdplatform.learning.encoders.encoder import (
    PICTURE_SIDE,
    Content,
    Encoder,
    EncoderError,
    small_picture,
)

_BATCH = 256


def encode_questions(
    source: Source,
    name: str | None = None,
    on_progress: Callable[[int, int], object] = lambda done, total: None,
) -> tuple[list[str], NDArray]:
    """Return the questions' ids and vectors. If no encoder is named, one is chosen for them."""
    with open_bundle([source]) as bundle:
        rows, shown = _questions(bundle)
        if not rows:
            raise source.fault("There are no questions in it.")
        files = {column for row in rows.values() for column in row.media}
        texts = [
            Content([row.data.get(column, "") for column in shown if column not in files])
            for row in rows.values()
        ]
        name = name or (PICTURE_MODEL if bundle.media else BUILT_IN)
        try:
            encoder: Encoder = BuiltIn.fit(texts) if name == BUILT_IN else pretrained.load(name)
        except EncoderError as error:
            raise source.fault(str(error)) from error

        parts, listed = [], list(rows.values())
        for start in range(0, len(rows), _BATCH):
            batch = texts[start : start + _BATCH]
            if encoder.reads == "pictures":
                batch = [_pictures(bundle, row) for row in listed[start : start + _BATCH]]
            parts.append(encoder.encode(batch))
            on_progress(start + len(batch), len(rows))
    vectors = np.vstack(parts)
    if not vectors.any():
        raise source.fault(f"The encoder “{name}” reads {encoder.reads}, and finds none here.")
    return list(rows), vectors


def read_questions(source: Source) -> tuple[dict[str, QuestionRow], list[str]]:
    with open_bundle([source]) as bundle:
        return _questions(bundle)


def _questions(bundle: Bundle) -> tuple[dict[str, QuestionRow], list[str]]:
    """Return the questions by id, and the columns that workers would see."""
    links = MediaLinks(bundle)
    if table := bundle.table:
        reader = QuestionReader(recognise(table, Wanted()))
        shown = [name for name, role in reader.roles.items() if role is Role.SHOWN]
        rows = links.linked(reader.__iter__, shown)
    else:
        rows, shown = links.one_question_each(), [FILE]
    with table.source.naming_rows() if table else nullcontext():
        return {row.id or content_id(row.data): row for row in rows}, shown


def _pictures(bundle: Bundle, row: QuestionRow) -> Content:
    files = [bundle.media[row.data[column]] for column in row.media]
    cleaned = [read_image(file, PICTURE_SIDE) for file in files if file.suffix in IMAGE_SUFFIXES]
    return Content(pictures=[small_picture(io.BytesIO(picture.content)) for picture in cleaned])
