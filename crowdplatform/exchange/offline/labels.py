"""The labels of a command's files, where no project says what they are."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

from crowdplatform.exchange.readers.labels.lookup import LabelFinder, plain_label, plain_number
from crowdplatform.exchange.readers.labels.taxonomy import read_labels
from crowdplatform.exchange.readers.mapping.columns import spelling
from crowdplatform.exchange.readers.tables.cells import MISSING, quoted
from crowdplatform.exchange.readers.uploads.source import BadRow, Source
from taxonomy.names import LabelNames, fold

_GAPS = {*MISSING, "none", "-", "?"}
_LISTED = 10


class Labels:
    """One spelling for each label: the taxonomy's, or else the first that the answers use."""

    def __init__(self, taxonomy: str | None, encoding: str = "") -> None:
        self.parents: dict[str, str | None] | None = None
        self.finder: LabelFinder | None = None
        self._spellings: dict[str, str] = {}
        self._met: dict[str, str] = {}
        if taxonomy:
            listed = read_labels(Source.from_path(taxonomy, encoding))
            self._names = LabelNames([x.name for x in listed], [x.parent for x in listed])
            self.finder = LabelFinder(self._names)
            shown = self._names.shown
            self.parents = {
                name: shown[parent] if parent >= 0 else None
                for name, parent in zip(shown, self._names.parent, strict=True)
            }

    def spell(self, text: str, row: int) -> str:
        if self.finder:
            return self._names.shown[self.finder.find(text, row)]
        if text not in self._met:
            self._met[text] = self._spellings.setdefault(fold(plain_label(text)), text)
        return self._met[text]

    def prefer_plain(self, texts: Iterable[str]) -> None:
        """Register the plainly spelt labels first, so that `cat` wins over an earlier `cat.`."""
        for text in texts:
            if plain_label(text) == plain_number(text):
                self._spellings.setdefault(fold(plain_label(text)), text)

    def of_distribution(self, shares: Mapping[str, float]) -> dict[str, float]:
        """Return a model's probabilities for the labels that we have, without any others."""
        kept = {}
        for text, share in shares.items():
            if (
                self.finder.knows(text)
                if self.finder
                else fold(plain_label(text)) in self._spellings
            ):
                with suppress(BadRow):
                    kept[self.spell(text, 0)] = share
        return kept

    @property
    def notes(self) -> list[str]:
        """Notes on labels that may not be meant as the answers spell them."""
        notes = []
        if merged := [f"{quoted(a)} as {quoted(b)}" for a, b in self._met.items() if a != b]:
            more = f", and {len(merged) - _LISTED:,} more" if len(merged) > _LISTED else ""
            notes.append(f"Spellings read as one label: {', '.join(merged[:_LISTED])}{more}.")
        alike = defaultdict(list)
        for label in self._spellings.values():
            if label.lower() in _GAPS:
                notes.append(
                    f"{quoted(label)} is counted as a label. If it means no answer, leave those "
                    "cells blank, or list the real labels with --taxonomy."
                )
            elif sum(map(str.isalpha, label)) > 2:
                alike[spelling(unicodedata.normalize("NFKD", label))].append(quoted(label))
        twins = [" and ".join(labels[:_LISTED]) for labels in alike.values() if len(labels) > 1]
        if twins:
            notes.append(
                f"Labels that look alike, but are kept apart: {'; '.join(twins[:_LISTED])}."
            )
        return notes
