"""Markdown as safe HTML, at a cost in proportion to its length."""

import re
from functools import cache, lru_cache

import nh3
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

#: A longer cell is shown as plain text.
LONGEST = 200_000
_LINE_END = re.compile(r"\r\n?|\n")
_TABLE_RULE = re.compile(r"[\s>|:-]+")
_DASHES = re.compile("-+")


@cache
def _parser(*, is_inert: bool, has_tables: bool) -> MarkdownIt:
    """An inert parser leaves links and pictures as typed: nothing is fetched or hidden."""
    parser = MarkdownIt("commonmark", {"html": False, "breaks": is_inert})
    parser.enable(["strikethrough", *["table"] * has_tables])
    return parser.disable(["link", "image", "autolink", "reference"] * is_inert)


def _tables_are_written_out(text: str) -> bool:
    """Whether the text has two characters for each cell that its tables could have.

    Short rows are padded to their table's width, so a few kilobytes can ask for millions of cells.
    """
    cells = width = 0
    for line in _LINE_END.split(text):
        if not line.strip(" \t"):
            width = 0
        elif _TABLE_RULE.fullmatch(line):
            width = max(width, len(_DASHES.findall(line)))
        cells += width
    return 2 * cells <= len(text)


@lru_cache(maxsize=64)
def to_html(text: str) -> SafeString:
    """HTML in the text stays text. Links open a new tab, so that the HIT stays where it is."""
    html = nh3.clean(
        _parser(is_inert=False, has_tables=_tables_are_written_out(text)).render(text),
        url_schemes={"http", "https", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return SafeString(html)


def to_inert_html(text: str) -> SafeString:
    """For a question's text, which anyone may have written. Its headings rank below the page's."""
    parser = _parser(is_inert=True, has_tables=_tables_are_written_out(text))
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return SafeString(nh3.clean(parser.renderer.render(tokens, parser.options, {})))
