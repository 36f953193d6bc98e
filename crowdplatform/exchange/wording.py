"""The words and names that imports use."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

#: Control characters, line separators, and the marks that turn the direction of text.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def counted(count: int, kind: str) -> str:
    """Return a count in words, such as `3 gold labels`. `kind` is an `Import.Kind`."""
    plural = "gold labels" if kind == "gold" else str(kind)
    return f"{count:,} {plural.removesuffix('s') if count == 1 else plural}"


def about_files(paths: Sequence[str], remark: str) -> str:
    others = f" and {counted(len(paths) - 1, 'others')}" if len(paths) > 1 else ""
    return f"“{paths[0]}”{others}: {remark}"


def distinct_name(path: str, digest: str) -> str:
    """Return a new path, such as `IMG_1~5f2a09c4.jpg`, for a file whose own is taken."""
    return str(PurePosixPath(path).with_stem(f"{PurePosixPath(path).stem}~{digest[:8]}"))


def printable_name(path: str, digest: str) -> str:
    """Return the path, or a new one if it has characters that would garble a list of files."""
    plain = _UNPRINTABLE.sub("_", path)
    return path if plain == path else distinct_name(plain, digest)
