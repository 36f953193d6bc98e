from functools import lru_cache

import nh3
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
# Links and pictures stay as they were typed: nothing is fetched, and no address is hidden.
_inert_parser = (
    MarkdownIt("commonmark", {"html": False, "breaks": True})
    .enable(["table", "strikethrough"])
    .disable(["link", "image", "autolink", "reference"])
)


@lru_cache(maxsize=64)
def to_html(text: str) -> SafeString:
    """HTML in the text stays text. Links open a new tab, so that the HIT stays where it is."""
    html = nh3.clean(
        _parser.render(text),
        url_schemes={"http", "https", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return SafeString(html)


def to_inert_html(text: str) -> SafeString:
    """For a question's text, which anyone may have written. Its headings rank below the page's."""
    tokens = _inert_parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return SafeString(nh3.clean(_inert_parser.renderer.render(tokens, _inert_parser.options, {})))
