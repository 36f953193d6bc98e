"""A named file that can be read more than once, wherever it is kept."""

import hashlib
import io
import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, listing, quoted


class BadFile(ValueError):
    """A file cannot be read. The message names the file, the row and the cause.

    `choice` is the choice that would settle it, if one would, such as `layout` or `encoding`.
    """

    choice = ""
    #: For the choice of an encoding, some bytes that are not Unicode.
    sample = b""


class BadRow(ValueError):
    """A fault in one row. Whoever knows where the row came from says so."""

    def __init__(self, problem: str, row: int) -> None:
        super().__init__(problem, row)
        self.problem, self.row = problem, row


@dataclass(frozen=True)
class Source:
    name: str
    size: int
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    #: How the file is read if it is not Unicode.
    encoding: str = ""

    @classmethod
    def from_path(cls, path: str | Path, encoding: str = "") -> Self:
        path = Path(path)
        try:
            with path.open("rb") as file:
                if not file.seekable():  # A pipe can be read only once.
                    return cls.from_bytes(path.name, file.read(limits.TABLE_BYTES + 1), encoding)
        except OSError as error:
            raise BadFile(f"{path}: {error.strerror}.") from error
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"), encoding)

    @classmethod
    def from_bytes(cls, name: str, content: bytes, encoding: str = "") -> Self:
        return cls(name, len(content), lambda: io.BytesIO(content), encoding)

    @classmethod
    def from_upload(cls, upload: Any) -> Self:
        """Wrap a request's file. It is left open, because it cannot be opened again."""
        return cls(clean(upload.name), upload.size, lambda: nullcontext(upload.open().file))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def fault(self, problem: str, row: int | None = None, choice: str = "") -> BadFile:
        fault = BadFile(f"{self.name}, row {row}: {problem}" if row else f"{self.name}: {problem}")
        fault.choice = choice
        return fault

    def unclear(self, role: str, columns: list[str]) -> BadFile:
        """Return the error that asks the requester which of these columns has the role."""
        problem = f"Choose the column of the {role}. It could be {listing(columns, 8, ' or ')}."
        return self.fault(problem, choice=f"{role}_column")

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Report a `BadRow` as a fault of this file."""
        try:
            yield
        except BadRow as fault:
            raise self.fault(fault.problem, fault.row) from None

    @contextmanager
    def naming(self, row: int | None = None, about: str = "") -> Iterator[None]:
        """Report a `ValueError` as a fault of this file, or of this row in it."""
        try:
            yield
        except BadFile:
            raise
        except ValueError as error:
            raise self.fault(about + str(error), row) from None

    def check_size(self, most: int) -> None:
        if self.size > most:
            raise self.fault(f"The file is larger than the limit of {most // limits.MB:,} MB.")

    def digest(self) -> str:
        digest = hashlib.sha256()
        with self.open() as file:
            while block := file.read(1 << 20):
                digest.update(block)
        return digest.hexdigest()

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)


class Text:
    """A source as text, with every kind of line end read as a line feed.

    It is Unicode, or else in the source's `encoding`. Nothing is guessed.
    """

    def __init__(self, source: Source) -> None:
        self.source, self.notes = source, list[str]()
        named = f" or in {quoted(source.encoding)}" if source.encoding else ""
        fault = source.fault(
            f"This is not text in Unicode{named}. Save it as UTF-8, or choose its encoding, such "
            "as cp1252 for Western Europe or cp1250 for Central Europe.",
            choice="encoding",
        )
        for encoding in filter(None, (json.detect_encoding(source.head(4)), source.encoding)):
            try:
                self.encoding = encoding
                self.start = next(self.blocks(), "")[:200_000]
                self.lines = sum(block.count("\n") for block in self.blocks()) + 1
                if "\0" not in self.start[:4]:
                    return
            except (UnicodeError, LookupError) as error:
                if isinstance(error, UnicodeDecodeError) and not fault.sample:
                    fault.sample = error.object[max(error.start - 20, 0) : error.start + 80]
            self.notes = [f"It is not Unicode, and is read as {source.encoding}."]
        raise fault

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[IO[str]]:
        with self.source.open() as file:
            text = io.TextIOWrapper(file, self.encoding, newline=newline)
            try:
                yield text
            finally:
                if not text.closed:
                    text.detach()  # Closing the file is the source's business.

    def blocks(self) -> Iterator[str]:
        """Yield many whole lines at a time.

        A block that is as long as the longest cell may end in the middle of a line.
        """
        with self.open() as file:
            while block := file.read(half := limits.CELL_CHARACTERS // 2):
                yield block + file.readline(half)
