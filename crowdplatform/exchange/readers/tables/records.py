"""JSON arrays and JSON Lines, read a record at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO, Any

from crowdplatform.exchange.readers import limits
from crowdplatform.exchange.readers.tables.flatten import is_dialogue
from crowdplatform.exchange.readers.uploads.source import Text

_CHUNK = 1 << 18
_CHATS = ("messages", "conversation", "conversations", "dialogue", "dialog", "chat", "turns")
_BETWEEN_RECORDS = re.compile(r"(?:[\s,]+|```\w*)*")
# Numbers stay as they were written, so that 1e5 and 9007199254740993 are not rounded or respelt.
_decode = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None).raw_decode


def read_records(text: Text) -> Iterator[Any]:
    """The items of an array, or the values that follow one another in JSON Lines."""
    with text.open() as file:
        window = _Window(file)
        in_array = False
        while start := window.peek():
            if start == ("]" if in_array else "["):
                in_array = not in_array
                window.at += 1
                continue
            try:
                record = window.take()
            except json.JSONDecodeError as error:
                line = window.lines_passed + error.lineno
                raise text.source.fault(f"Line {line} is not valid JSON: {error.msg}.") from error
            except (RecursionError, OverflowError) as error:
                raise text.source.fault(
                    "A record is nested too deeply, or is longer than "
                    f"{limits.RECORD_CHARACTERS:,} characters."
                ) from error
            yield from [record] if in_array else _unwrapped(record)
        if in_array:
            raise text.source.fault("The JSON ends before its closing ]. Was the file cut short?")


def _unwrapped(record: Any) -> list[Any]:
    """`{"questions": [{…}, {…}]}` stands for its list."""
    if isinstance(record, dict) and len(record) == 1:
        (inner,) = record.values()
        is_list = isinstance(inner, list) and inner and isinstance(inner[0], dict)
        if is_list and not (next(iter(record)) in _CHATS and is_dialogue(inner)):
            return inner
    return [record]


class _Window:
    """The part of a file that is being decoded."""

    def __init__(self, file: IO[str]) -> None:
        self.file = file
        self.text = ""
        self.at = 0
        self.lines_passed = 0

    def peek(self) -> str:
        """Move to the next value and give its first character, or "" at the end of the file."""
        while True:
            if gap := _BETWEEN_RECORDS.match(self.text, self.at):
                self.at = gap.end()
            if self.at < len(self.text) or not self._extend():
                return self.text[self.at : self.at + 1]

    def take(self) -> Any:
        while True:
            try:
                value, end = _decode(self.text, self.at)
            except json.JSONDecodeError as error:
                cut_short = error.pos > len(self.text) - 16 or error.msg.startswith("Unterminated")
                if not (cut_short and self._extend()):
                    raise
            else:
                # A number at the window's edge may have more digits beyond it.
                if end < len(self.text) - 2 or not self._extend():
                    self.at = end
                    return value

    def _extend(self) -> bool:
        pending = len(self.text) - self.at
        if pending > limits.RECORD_CHARACTERS:
            raise OverflowError
        if more := self.file.read(max(_CHUNK, pending)):
            self.lines_passed += self.text.count("\n", 0, self.at)
            self.text = self.text[self.at :] + more
            self.at = 0
        return bool(more)
