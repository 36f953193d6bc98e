"""Telling the path `Animal > Dog` from the label `age > 50`."""

import re
from collections import Counter
from collections.abc import Sequence

from taxonomy.names import fold

# `>50` and `Animal>Dog` differ: only a mark with a name on each side separates steps.
ANY_MARK = re.compile(r"(?<=[^\s<>-])\s*(?:-?>|[→›»])\s*(?=[^\s=>])")
_QUANTITY = re.compile(r"[-+$€£]?\d[\d.,]*\s*(%|°\w?|[a-z]+(/[a-z]+)?)?")


def split_paths(texts: Sequence[str], mark: re.Pattern[str] = ANY_MARK) -> list[list[str]]:
    """Split each text into the steps of its path.

    A text such as `Age > 65` stays one name, unless the list has more labels under `Age`.
    """
    paths = [mark.split(text) for text in texts]
    branches = Counter(
        fold(" > ".join(path[:depth])) for path in paths for depth in range(1, len(path[:40]) + 1)
    )
    bounded = {
        fold(text.partition("<")[0].partition("≤")[0]) for text in texts if re.search("[<≤]", text)
    }
    for text, path in zip(texts, paths, strict=True):
        if len(path) < 2 or not _QUANTITY.fullmatch(path[-1]) or path[-2].isdigit():
            continue
        above, last = fold(" > ".join(path[:-1])), list(mark.finditer(text))[-1][0]
        if last.strip() == ">" and (branches[above] == 1 or above in bounded):
            path[-2:] = [last.join(path[-2:])]
    return paths
