"""What every encoder takes and gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import IO, ClassVar, Protocol

import numpy as np
from numpy.typing import NDArray
from PIL import Image

#: Models look at about 224 pixels of the shorter side.
PICTURE_SIDE = 512


class EncoderError(Exception):
    """The questions cannot be encoded. The message says what to do about it."""


@dataclass(frozen=True)
class Content:
    """What one question shows. Each question has a text for each text column, if only ""."""

    texts: Sequence[str] = ()
    pictures: Sequence[Image.Image] = ()

    def text(self, most: int) -> str:
        """Return the columns as one text of at most so many characters, with room for each."""
        texts = list(filter(None, self.texts))
        longest = fair_share([len(text) for text in texts], most - len(texts) + 1)
        return "\n".join(text[:longest] for text in texts)


def fair_share(lengths: Sequence[int], room: int) -> int:
    """Return the length to cut each to so that all fit. A short one leaves more for the rest."""
    for placed, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - placed)):
            return max(share, 1)
        room -= length
    return max(lengths, default=0)


class Encoder(Protocol):
    #: "text" or "pictures".
    reads: ClassVar[str]

    def encode(self, questions: Sequence[Content]) -> NDArray[np.float32]:
        """Return (n, d) vectors.

        Each depends on its own question alone, and is 0 if that shows nothing.
        """


def small_picture(file: IO[bytes]) -> Image.Image:
    """Return the picture in RGB, on white where it is transparent, and small enough for a batch."""
    with Image.open(file) as picture:
        picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
        white = Image.new("RGBA", picture.size, "white")
        return Image.alpha_composite(white, picture.convert("RGBA")).convert("RGB")


def unit_rows(vectors: NDArray) -> NDArray[np.float32]:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return (vectors / np.where(lengths > 0, lengths, 1)).astype(np.float32)
