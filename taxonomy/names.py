"""How people write labels: by name, or by path where a name is ambiguous. Needs no database."""

import difflib
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from assignment import InputError

SEPARATOR = " > "
MAX_NAME_LENGTH = 200


def gettext_noop(message: str) -> str:
    """Mark a message for translation. Django's own function would need its settings."""
    return message


MAX_LABELS = 100_000
MAX_DEPTH = 30


@dataclass(frozen=True)
class NewLabel:
    name: str
    #: The parent's index in the same list, or -1 for a root.
    parent: int = -1
    description: str = ""
    synonyms: Sequence[str] = ()


def fold(text: str) -> str:
    """Return the text in a form in which case, spacing and Unicode form do not count."""
    steps = unicodedata.normalize("NFC", text).casefold().split(">")
    return ">".join(" ".join(step.split()) for step in steps)


class LabelNames:
    """Names and paths of the labels 0 to n - 1. `parent` is -1 for a root.

    `aliases` are merged labels, as (name, parent, target). Their names and paths still stand for
    the target, unless a listed label goes by the same. So do `renamed`, as (former name, label).
    """

    def __init__(
        self,
        names: Sequence[str],
        parent: Sequence[int],
        aliases: Iterable[tuple[str, int, int]] = (),
        renamed: Iterable[tuple[str, int]] = (),
    ) -> None:
        self.names = list(names)
        self.parent = [int(index) for index in parent]
        self.paths = [SEPARATOR.join(self.steps(label)) for label in range(len(self.names))]
        self._matches: dict[str, list[int]] = defaultdict(list)
        for label, (name, path) in enumerate(zip(self.names, self.paths, strict=True)):
            for key in {fold(name), fold(path)}:
                self._matches[key].append(label)
        former: dict[str, set[int]] = defaultdict(set)
        for name, above, target in aliases:
            for key in (name, SEPARATOR.join([*self.steps(above), name])):
                former[fold(key)].add(target)
        for name, label in renamed:
            former[fold(name)].add(label)
        for key, targets in former.items():
            self._matches.setdefault(key, sorted(targets))
        #: What screens and files call each label; `find` reads it back.
        self.shown = [
            name if len(self._matches[fold(name)]) == 1 else path
            for name, path in zip(self.names, self.paths, strict=True)
        ]
        self._exact = {text: label for label, text in enumerate(self.shown)}

    def steps(self, label: int) -> list[str]:
        """Return the names from the root down to the label."""
        steps = []
        while label >= 0:
            steps.append(self.names[label])
            label = self.parent[label]
        return steps[::-1]

    def knows(self, text: str) -> bool:
        """Whether any label goes by this name or path. Far quicker than a `find` that fails."""
        return text in self._exact or bool(self._matches.get(fold(text)))

    def find(self, text: str) -> int:
        """Return the label that a name or a path means. `InputError` says why there is none."""
        if text in self._exact:
            return self._exact[text]
        key = fold(text)
        matches = self._matches.get(key, [])
        whole_paths = [label for label in matches if fold(self.paths[label]) == key]
        for candidates in (matches, whole_paths):
            if len(candidates) == 1:
                return candidates[0]
        if matches:
            choices = " or ".join(f"“{self.paths[label]}”" for label in matches[:5])
            message = gettext_noop("The label “%(name)s” is ambiguous. Write %(choices)s.")
            raise InputError(message, name=text, choices=choices)
        name = text[:MAX_NAME_LENGTH]
        if close := difflib.get_close_matches(name, self.shown, n=1):
            message = gettext_noop("There is no label “%(name)s”. Did you mean “%(close)s”?")
            raise InputError(message, name=name, close=close[0])
        raise InputError(gettext_noop("There is no label “%(name)s”."), name=name)
