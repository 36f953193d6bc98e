"""A frozen classifier. The site, the command and the library all label items through it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from os import PathLike, fspath
from typing import Any, NamedTuple, Self

import numpy as np

from assignment import InputError
from assignment.arrays import Arrays, unprefixed
from crowdplatform.classifier import archive
from crowdplatform.classifier.fields import Column, FrozenField
from crowdplatform.classifier.items import Reader
from crowdplatform.exchange.readers.uploads.source import BadFile, Source

#: Items are labelled this many at a time, which bounds memory and stays in the processor's cache.
_BATCH = {"text": 256, "pictures": 32, "vectors": 256}


class Prediction(NamedTuple):
    """One item's result. Whatever the classifier cannot say is None."""

    #: The first field's value, and the chance that it is right.
    label: Any
    confidence: float | None
    #: The same for every field, by key.
    values: dict[str, Any]
    confidences: dict[str, float | None]


class Classifier:
    """What a project had learnt at one moment. `card` says what that was."""

    def __init__(self, card: dict[str, Any], arrays: Arrays, encoder: str | None = None) -> None:
        self.card, self.arrays = card, arrays
        self.reader = Reader(card["encoder"], unprefixed("encoder", arrays), encoder)
        #: The keys of all the fields that get results, of which `fields` are those it has learnt.
        self.keys: list[str] = [field["key"] for field in card["fields"]]
        self.fields = {
            field["key"]: FrozenField(field, unprefixed(f"fields.{field['key']}", arrays))
            for field in card["fields"]
            if field["is_learnt"]
        }

    @classmethod
    def load(cls, path: str | PathLike[str], *, encoder: str | None = None) -> Self:
        """Read a `classifier.zip`, or raise `InputError`.

        `encoder` is the name or the folder of its pretrained model. It is needed only for a model
        that this package does not list, or for a copy in a folder.
        """
        try:
            source = Source.from_path(fspath(path))
            card, arrays = archive.read(source)
        except BadFile as fault:
            raise InputError(str(fault)) from fault
        try:
            loaded = cls(card, arrays, encoder)
            loaded._check()
        except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise InputError(f"{source.name}: {archive.DAMAGED}") from error
        return loaded

    def __repr__(self) -> str:
        return f"<Classifier of {self.card['project']!r}, version {self.card['version']}>"

    def predict(self, items: Iterable[Any]) -> list[Prediction]:
        """Return a prediction for each item, in order.

        An item is a dict by column, or just the text or the picture where one column is read, or a
        vector where the project learnt from your own. A data frame serves as a list of dicts.
        """
        return list(self.stream(items))

    def stream(self, items: Iterable[Any]) -> Iterator[Prediction]:
        """Yield the same as `predict`, holding only a few items at a time."""
        for size, columns in self.batches(items):
            yield from self.predictions(size, columns)

    def batches(self, items: Any) -> Iterator[tuple[int, dict[str, Column]]]:
        """Yield the size of each batch of items, with its results for each field that is learnt."""
        if isinstance(items, str | bytes | Mapping):
            raise InputError("Give a list of items, even for one.")
        if hasattr(items, "itertuples"):
            items = items.to_numpy() if self.reader.reads == "vectors" else items.to_dict("records")
        rest, done = iter(items), 0
        while batch := list(islice(rest, _BATCH[self.reader.reads])):
            yield len(batch), self._label(self.reader.vectors(batch, done))
            done += len(batch)

    def predictions(self, size: int, columns: Mapping[str, Column]) -> Iterator[Prediction]:
        blank = [None] * size
        values = [columns[key].values() if key in columns else blank for key in self.keys]
        sure = [columns[key].confidences() if key in columns else blank for key in self.keys]
        for own, chances in zip(zip(*values, strict=True), zip(*sure, strict=True), strict=True):
            by_key = (dict(zip(self.keys, each, strict=True)) for each in (own, chances))
            yield Prediction(own[0], chances[0], *by_key)

    def _label(self, vectors: Any) -> dict[str, Column]:
        columns: dict[str, Column] = {}
        for key, field in self.fields.items():
            columns[key] = field.label(vectors, columns)
        return columns

    def _check(self) -> None:
        """Label one item, so that a card and arrays that do not go together fail at once."""
        reader = self.reader
        if {len(field.predictor.weights) for field in self.fields.values()} != {reader.dimensions}:
            raise ValueError("The weights do not fit the encoder.")
        vectors = np.ones((1, reader.dimensions))
        if not reader.is_pretrained:
            text = dict.fromkeys(reader.columns, "a")
            reader.vectors([vectors[0] if reader.reads == "vectors" else text])
        next(self.predictions(1, self._label(vectors)))
