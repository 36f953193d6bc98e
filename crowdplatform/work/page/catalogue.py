"""A field's labels as workers meet them: described, searchable, and without the retired ones."""

import dataclasses
import heapq
import re
import string
import uuid
from collections import defaultdict
from functools import cached_property, lru_cache

from crowdplatform.projects.models import Field, Project
from taxonomy import searching
from taxonomy.models import Example, Label

#: Up to this many flat labels each get a key. Punctuation is kept for commands.
SHORTCUTS = "1234567890qwertyuiopasdf"
#: The keys that `controls.js` takes for back, forward, skip, flag, zoom and help.
COMMANDS = ",.-!+?="
#: Up to this much text, the browser takes the whole catalogue once and searches it by itself.
SMALL_CATALOGUE = 60_000
_COST_OF_AN_ENTRY = 40
_GAPS = re.compile(r"[\s\-_/>,()]+")


def keys_for(names: list[str], keys: str = SHORTCUTS) -> list[str]:
    """Return a key for each name. A digit gets its own key, and the others get the rest in turn."""
    digits = set(names) & set(string.digits)
    spare = (key for key in keys if key not in digits)
    return [name if name in digits else next(spare) for name in names]


def _fold(text: str) -> str:
    """Return the text in plain spelling, with a space before each word."""
    plain = searching.plain(text).strip()
    # A leading dash is no gap: `-1` is not `1`.
    sign = plain[: len(plain) - len(plain.lstrip("-"))]
    return " " + sign + _GAPS.sub(" ", plain).strip()


@dataclasses.dataclass(slots=True)
class Entry:
    id: int
    name: str
    #: The name, or the path where the name is ambiguous.
    shown: str
    path: list[str]
    description: str
    synonyms: list[str]
    examples: list[int]
    parent: int | None = None
    children: list["Entry"] = dataclasses.field(default_factory=list, repr=False)


class Catalogue:
    def __init__(self, entries: dict[int, Entry]) -> None:
        self.entries = entries
        self.roots: list[Entry] = []
        for entry in entries.values():
            (entries[entry.parent].children if entry.parent else self.roots).append(entry)

    @property
    def has_shortcuts(self) -> bool:
        return len(self.entries) == len(self.roots) <= len(SHORTCUTS)

    @property
    def shortcuts(self) -> list[tuple[str, Entry]]:
        """The labels with their keys, where there are few enough for each to have one."""
        if not self.has_shortcuts:
            return []
        return list(zip(keys_for([entry.name for entry in self.roots]), self.roots, strict=True))

    @property
    def is_described(self) -> bool:
        return any(entry.description or entry.examples for entry in self.roots)

    @cached_property
    def initials(self) -> str:
        """The command keys with which some label begins.

        In the search box these must type a letter.
        """
        names = (name for e in self.entries.values() for name in (e.name, *e.synonyms))
        return "".join(sorted({name[:1] for name in names} & set(COMMANDS)))

    @cached_property
    def is_small(self) -> bool:
        return (
            sum(
                _COST_OF_AN_ENTRY + len("".join([entry.name, entry.description, *entry.synonyms]))
                for entry in self.entries.values()
            )
            <= SMALL_CATALOGUE
        )

    @cached_property
    def _index(self) -> list[tuple[str, list[str], str, Entry]]:
        index = []
        for entry in self.entries.values():
            name, synonyms = _fold(entry.name), [_fold(synonym) for synonym in entry.synonyms]
            index.append(
                (name, synonyms, "".join([_fold(" ".join(entry.path)), name, *synonyms]), entry)
            )
        return index

    def search(self, text: str, most: int) -> tuple[list[Entry], int]:
        """Return the best matches, and how many there are.

        `label-search.js` ranks in the same way.
        """
        query = _fold(text)
        words = query.split()
        found = self._index if words else []
        for word in words:
            found = [row for row in found if word in row[2]]
        # Marks tell some words apart, so a name that was typed to the letter comes first.
        typed = text.strip().lower()
        best = heapq.nsmallest(
            most,
            found,
            key=lambda row: (
                row[3].name.lower() != typed,
                _rank(query, words, *row[:3]),
                len(row[0]),
            ),
        )
        return [row[3] for row in best], len(found)


def _rank(query: str, words: list[str], name: str, synonyms: list[str], everything: str) -> int:
    def starts_words_of(text: str) -> bool:
        return all(f" {word}" in text for word in words)

    if name == query:
        return 0
    if query in synonyms:
        return 1
    if name.startswith(query):
        return 2
    if starts_words_of(name):
        return 3
    if any(starts_words_of(synonym) for synonym in synonyms):
        return 4
    return 5 if starts_words_of(everything) else 6


def of(project: Project, field: Field | None = None) -> Catalogue:
    """Return the catalogue of a field, or by default of the main field."""
    return _load(project.fields_version, field or project.main_field)


@lru_cache(maxsize=64)
def _load(version: uuid.UUID, field: Field) -> Catalogue:
    """Load a field's catalogue. The version is there only to key the cache."""
    labels, taxonomy_id = field.labels, field.taxonomy_id
    rows = Label.objects.filter(taxonomy_id=taxonomy_id).values_list(
        "id", "description", "synonyms"
    )
    details = {label_id: (description, synonyms) for label_id, description, synonyms in rows}
    examples = defaultdict(list)
    pictures = Example.objects.filter(label__taxonomy__field=field).order_by("id")
    for label_id, example_id in pictures.values_list("label_id", "id"):
        examples[label_id].append(example_id)
    entries = {}
    for number, label_id in enumerate(labels.ids):
        if number in labels.retired:
            continue
        parent = labels.names.parent[number]
        while parent in labels.retired:
            parent = labels.names.parent[parent]
        *path, name = labels.names.steps(number)
        description, synonyms = details.get(label_id, ("", []))
        entries[label_id] = Entry(
            id=label_id,
            name=name,
            shown=labels.names.shown[number],
            path=path,
            description=description,
            synonyms=synonyms,
            examples=examples[label_id],
            parent=labels.ids[parent] if parent >= 0 else None,
        )
    return Catalogue(entries)
