"""A named file that can be read more than once, wherever it is kept."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any, Self

import charset_normalizer

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.cells import clean, quoted

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BLOCK = 4 * limits.MB
# Almost any bytes are valid Windows-1252, but no Western language is spelt like this: four accents
# in a row, a word of accents alone, a sign inside a word, or the first bytes of Japanese kana.
_ACCENT = "[¡-ª¬-º¼-ÿ]"
_MOJIBAKE = re.compile(
    rf"({_ACCENT})(?!\1{{3}}){_ACCENT}{{3}}|(?<!\w)(?![þÞ])[À-ÖØ-öø-ÿ]{{2,3}}(?![\w’'])"
    r"|[a-z][¡-©¬¯±³¶¸¹¼-¿][a-z]|ƒ.ƒ|‚[^‚]‚[^‚]|[a-z][ŽŸ]"
)


class BadFile(ValueError):
    """A file cannot be read. The message names the file, the row and the cause."""


class Unclear(BadFile):
    """Several columns could play a role, and only the requester knows which does."""

    def __init__(self, source: "Source", role: str, columns: list[str]) -> None:
        choices = " or ".join(map(quoted, columns[:8]))
        super().__init__(f"{source.name}: Choose the column of the {role}. It could be {choices}.")
        self.role = role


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

    @classmethod
    def from_path(cls, path: str | Path) -> Self:
        path = Path(path)
        try:
            with path.open("rb") as file:
                if not file.seekable():  # A pipe can be read only once.
                    return cls.from_bytes(path.name, file.read(limits.TABLE_BYTES + 1))
        except OSError as error:
            raise BadFile(f"{path}: {error.strerror}.") from error
        return cls(path.name, path.stat().st_size, lambda: path.open("rb"))

    @classmethod
    def from_bytes(cls, name: str, content: bytes) -> Self:
        return cls(name, len(content), lambda: io.BytesIO(content))

    @classmethod
    def from_upload(cls, upload: Any) -> Self:
        """A file of a request, which stays open because it cannot be opened again."""
        return cls(clean(upload.name), upload.size, lambda: nullcontext(upload.open().file))

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    def fault(self, problem: str, row: int | None = None) -> BadFile:
        return BadFile(f"{self.name}, row {row}: {problem}" if row else f"{self.name}: {problem}")

    @contextmanager
    def naming_rows(self) -> Iterator[None]:
        """Report a `BadRow` as a fault of this file."""
        try:
            yield
        except BadRow as fault:
            raise self.fault(fault.problem, fault.row) from None

    def check_size(self, most: int) -> None:
        if self.size > most:
            raise self.fault(f"The file is larger than the limit of {most // limits.MB:,} MB.")

    def head(self, size: int) -> bytes:
        with self.open() as file:
            return file.read(size)


def encoding_of(content: bytes, choices: list[str]) -> str | None:
    """The first choice that fits. The library's own ranking can take short UTF-8 for Windows'."""
    fitting = charset_normalizer.from_bytes(
        content, cp_isolation=choices, threshold=100, preemptive_behaviour=False
    )
    return min((match.encoding for match in fitting), key=choices.index, default=None)


class Text:
    """A source as text, with every kind of line end read as a line feed."""

    def __init__(self, source: Source) -> None:
        self.source = source
        encoding = encoding_of(sample := _first_block_beyond_ascii(source), ENCODINGS)
        if not encoding or (encoding == "cp1252" and _MOJIBAKE.search(sample.decode(encoding))):
            raise self._not_text()
        self.encoding = "utf_8_sig" if encoding == "utf_8" else encoding
        if "\0" in self.head(4):
            raise self._not_text()

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        try:
            with self.source.open() as file:
                text = io.TextIOWrapper(file, self.encoding)
                try:
                    yield text
                finally:
                    if not text.closed:
                        text.detach()  # Closing the file is the source's business.
        except UnicodeError as error:
            raise self._not_text() from error

    def head(self, size: int) -> str:
        with self.open() as file:
            return file.read(size)

    def count(self, part: str) -> int:
        with self.open() as file:
            blocks = iter(lambda: file.read(_BLOCK), "")
            count, before = 0, ""
            for block in blocks:
                count += (before + block).count(part)
                before = block[len(block) - len(part) + 1 :]
            return count

    def _not_text(self) -> BadFile:
        return self.source.fault(
            "This is not text in UTF-8, UTF-16 or Western Windows-1252, so it cannot be read "
            "rightly. Please save it as UTF-8, or as .xlsx."
        )


def _first_block_beyond_ascii(source: Source) -> bytes:
    """A file's only accent may be in its last row, and the whole may not fit in memory as text."""
    with source.open() as file:
        while block := file.read(_BLOCK):
            if not block.isascii():
                rest = file.readline(4 * limits.RECORD_CHARACTERS)
                # In UTF-16 a line feed has a second byte.
                return block + rest + b"\0" * (len(rest) % 2)
    return b""
