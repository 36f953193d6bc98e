"""Request bodies. They are JSON and so are replies, whatever a client's headers claim."""

import json
import re
from itertools import islice
from typing import IO, Any, NoReturn

from django.core.exceptions import RequestDataTooBig
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser

from crowdplatform import bodies
from crowdplatform.exchange.readers.tables.cells import Number

#: A parsed value takes up to 100 bytes, however few it was written in.
MOST_VALUES = 2_000_000
#: Everything up to the next value, which a comma or a bracket outside any string announces.
_TO_NEXT_VALUE = re.compile(r'(?:"(?:[^"\\]++|\\.?)*+"?|[^",\[{]++)*+(?:[,\[{]|\Z)', re.DOTALL)


class BodyParser(JSONParser):
    def parse(self, stream: IO[bytes], media_type: Any = None, parser_context: Any = None) -> Any:
        request = parser_context["request"]
        if not (request.user.is_requester or bodies.is_small(request)):
            raise RequestDataTooBig
        try:
            sent = stream.read()
            text = sent.decode(json.detect_encoding(sent), "surrogatepass")
            _check_count(text)
            body = json.loads(text, parse_float=Number, parse_constant=_refuse_constant)
            _check_storable(body)
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
        except ValueError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        return body


def _check_count(text: str) -> None:
    could_be_over = sum(map(text.count, ",[{")) > MOST_VALUES
    if could_be_over and any(islice(_TO_NEXT_VALUE.finditer(text), MOST_VALUES, None)):
        raise RequestDataTooBig


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"write null in place of {name}")


def _check_storable(value: object) -> None:
    """Refuse the two things that JSON can spell and databases cannot hold: NUL, and half a
    surrogate pair.
    """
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
