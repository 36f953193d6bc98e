from functools import lru_cache

import nh3
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt

_parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=64)
def to_html(text: str) -> SafeString:
    """HTML in the text stays text. Links open a new tab, so that the HIT stays where it is."""
    html = nh3.clean(
        _parser.render(text),
        url_schemes={"http", "https", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return SafeString(html)
