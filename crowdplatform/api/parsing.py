"""Request bodies. They are JSON and so are replies, whatever a client's headers claim."""

import json
from typing import IO, Any, NoReturn, Self

from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser


class Number(float):
    """Remembers how it was written, so that the cell 1.50 or 1e5 stays what its sender typed."""

    text: str

    def __new__(cls, text: str) -> Self:
        number = super().__new__(cls, text)
        number.text = text
        return number

    def __str__(self) -> str:
        return self.text


class BodyParser(JSONParser):
    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            body = json.load(stream, parse_float=Number, parse_constant=_refuse_constant)
            _check_storable(body)
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        return body


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"write null in place of {name}")


def _check_storable(value: object) -> None:
    """JSON can spell two things that databases refuse: NUL, and half of a surrogate pair."""
    if isinstance(value, str):
        if b"\0" in value.encode():
            raise ParseError("Text cannot hold the NUL character.")
    elif isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_storable(item)


class NoNegotiation(DefaultContentNegotiation):
    """A route reads one format and writes one, so `curl -d` and `Accept: text/csv` just work."""

    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Any, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type
