"""From the items that a caller gives to their vectors. Nothing is ever fetched from a URL."""

import binascii
import io
import re
import threading
from base64 import b64decode
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from assignment import InputError
from assignment.arrays import Arrays
from crowdplatform.exchange.readers.media.images import read_image
from crowdplatform.exchange.readers.tables.cells import as_cell, listing, quoted
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.learning.encoders import BUILT_IN, MODELS, OWN_VECTORS, pretrained
from crowdplatform.learning.encoders.builtin import BuiltIn
from crowdplatform.learning.encoders.encoder import Content, Encoder, EncoderError, small_picture

_DATA_URL = re.compile(r"data:[\w/+.-]*;base64,")
#: A tokenizer fails if two threads use it at once.
_ONE_AT_A_TIME = threading.Lock()


class BadItem(InputError):
    """One item cannot be read. `place` counts from 0."""

    def __init__(self, place: int, problem: str) -> None:
        super().__init__(f"Item {place + 1:,}: {problem}")
        self.place, self.problem = place, problem


class Reader:
    """This encodes items as the project's questions were. `card` is the card's `encoder`.

    `source` is a pretrained model's name or folder, in place of the one on the card.
    """

    def __init__(self, card: Mapping[str, Any], arrays: Arrays, source: str | None = None) -> None:
        self.name, self.reads, self.columns = card["name"], card["reads"], list(card["columns"])
        self.dimensions, self._revision = card["dimensions"], card["revision"]
        self._arrays, self._source, self._was_folder = arrays, source, card["is_folder"]
        self._folded = [column.casefold() for column in self.columns]

    @property
    def is_pretrained(self) -> bool:
        return self.name not in (BUILT_IN, OWN_VECTORS)

    def vectors(self, items: Sequence[Any], first: int = 0) -> NDArray:
        """Return (n, d) vectors. `first` is the place of the first item, for a refusal to name."""
        read = {"text": self._text, "pictures": self._pictures, "vectors": self._vector}[self.reads]
        contents: list[Any] = []
        for place, item in enumerate(items, first):
            try:
                contents.append(read(item))
            except (InputError, BadFile) as fault:
                raise BadItem(place, str(fault)) from None
        if self.reads == "vectors":
            return np.array(contents)
        with _ONE_AT_A_TIME if self.is_pretrained else nullcontext():
            vectors = self._encoder.encode(contents)
        if vectors.shape[1] != self.dimensions:
            raise InputError(
                f"The classifier needs the vectors of the encoder {quoted(self.name)}."
            )
        return vectors

    @cached_property
    def _encoder(self) -> Encoder:
        if self.name == BUILT_IN:
            return BuiltIn.from_arrays(self._arrays)
        if not self._source and self.name not in MODELS:
            # The name comes from a file, which must not choose what this machine loads.
            raise InputError(
                f"The classifier was made with the model {quoted(self.name)}. If you trust that "
                "model, give its name or its folder as the encoder."
            )
        source = self._source or self.name
        # A folder's revision is a digest and the Hub's is a commit, so only like can be compared.
        is_alike = Path(source).is_dir() == self._was_folder
        revision = self._revision if is_alike and not self._was_folder else ""
        try:
            model = pretrained.cached(source, revision or None)
        except EncoderError as error:
            raise InputError(str(error)) from error
        if model.reads != self.reads or (is_alike and self._revision not in ("", model.revision)):
            raise InputError("That is not the model that the classifier was made with.")
        return model

    def _cells(self, item: Any) -> list[Any]:
        """Return the item's cell in each column that is read, or None."""
        if not isinstance(item, Mapping):
            if len(self.columns) > 1:
                raise InputError(f"Give a value for each of {listing(self.columns)}, by name.")
            return [item]
        own = {str(name).casefold(): cell for name, cell in item.items()}
        if own.keys().isdisjoint(self._folded):
            given = f"only {listing(map(str, item))}" if item else "nothing"
            raise InputError(f"The classifier reads {listing(self.columns)}, and this has {given}.")
        return [own.get(name) for name in self._folded]

    def _text(self, item: Any) -> Content:
        return Content([as_cell(cell) for cell in self._cells(item)])

    def _pictures(self, item: Any) -> Content:
        cells = [cell for cell in self._cells(item) if cell is not None and cell != ""]
        return Content(pictures=list(map(_picture, cells)))

    def _vector(self, item: Any) -> NDArray:
        try:
            vector = np.asarray(item, float)
        except (TypeError, ValueError):
            vector = np.empty(0)
        if vector.shape != (self.dimensions,) or not (np.abs(vector) < 1e30).all():
            raise InputError(
                f"The classifier learnt from your own vectors. Give a list of {self.dimensions:,} "
                "finite numbers, made in the same way."
            )
        return (vector - self._arrays["centre"]) / self._arrays["spread"]


def _picture(cell: Any) -> Image.Image:
    """Return a picture as the site's encoder would see it, had it been uploaded."""
    if isinstance(cell, Image.Image):
        cell.save(buffer := io.BytesIO(), "PNG", exif=cell.getexif())
        cell = buffer.getvalue()
    elif isinstance(cell, str) and (start := _DATA_URL.match(cell)):
        try:
            cell = b64decode(cell[start.end() :])
        except (binascii.Error, ValueError):
            raise InputError("The picture's base64 is damaged or cut short.") from None
    # A text is never a path, since the site passes on what its callers send.
    if isinstance(cell, PathLike):
        cell = Source.from_path(Path(cell))
    elif isinstance(cell, bytes):
        cell = Source.from_bytes("The picture", cell)
    if not isinstance(cell, Source):
        raise InputError(
            "Give the picture itself, since no address is fetched: as `data:image/jpeg;base64,…`, "
            "in a ZIP with its table, or in Python as a Path, bytes or a Pillow image."
        )
    return small_picture(io.BytesIO(read_image(cell).content))
