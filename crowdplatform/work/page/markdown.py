"""Markdown as safe HTML, at a cost in proportion to its length."""

import re
from functools import cache, lru_cache

import nh3
from django.utils.safestring import SafeString
from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

#: A longer cell is shown as plain text.
LONGEST = 200_000
_LINE_END = re.compile(r"\r\n?|\n")
_TABLE_RULE = re.compile(r"[\s>|:-]+")
_DASHES = re.compile("-+")
#: A formula, stars between operands as in `2*3` or `x**2`, or underscores as in `__init__`.
_AS_TYPED = re.compile(
    r"\\\(.{1,500}?\\\)|\\\[.{1,500}?\\\]|\$\$[^$]{1,500}\$\$|\$[^\s$][^$\n]{0,500}(?<!\s)\$(?!\d)"
    r"|(?<=[A-Za-z0-9)\]}])\*+(?=[A-Za-z0-9(\[{\\]|-\d)|_+",
    re.DOTALL,
)
#: What opens a formula on lines of its own, and what closes it.
_DISPLAYS = {"$$": "$$", "\\[": "\\]", "\\begin{": "\\end{"}
#: Marks that plain text and source code seldom have: a fence, bold, a heading, a table or a list.
_TELLTALE = re.compile(
    r"^ *```|(?<![\w*])\*\*\w[^*\n]{0,200}\*\*|(?<!\w)`[^`\n]{1,200}`|^#{2,4} \w|^\|[ :]?---"
    r"|^(?:[-*]|1\.) .{1,500}\n+(?:[-*]|2\.) ",
    re.MULTILINE,
)


def is_markdown(text: str) -> bool:
    return bool(_TELLTALE.search(text[:LONGEST]))


@cache
def _parser(*, is_inert: bool, has_tables: bool) -> MarkdownIt:
    """Return a parser.

    An inert one leaves links and pictures as typed, so nothing is fetched or hidden. It leaves
    formulas and backslashes as typed too, so that a worker never judges altered text.
    """
    parser = MarkdownIt("commonmark", {"html": False, "breaks": is_inert})
    parser.enable(["strikethrough", *["table"] * has_tables])
    if is_inert:
        parser.disable(["link", "image", "autolink", "reference", "escape", "entity"])
        parser.inline.ruler.before("backticks", "as_typed", _as_typed)
        parser.block.ruler.before("table", "display", _display, {"alt": ["paragraph"]})
    return parser


def _as_typed(state: StateInline, silent: bool) -> bool:
    if found := _AS_TYPED.match(state.src, state.pos, state.posMax):
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


def _display(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Set a formula of several lines as code, since its lines may look like a list or a rule."""

    def line(at: int) -> str:
        return state.src[state.bMarks[at] + state.tShift[at] : state.eMarks[at]]

    opener = next(filter(line(start).startswith, _DISPLAYS), None)
    if not opener or _DISPLAYS[opener] in line(start)[len(opener) :]:
        return False
    below = range(start + 1, min(end, start + 50))
    last = next((at for at in below if _DISPLAYS[opener] in line(at)), None)
    if last and not silent:
        token = state.push("code_block", "code", 0)
        token.content, state.line = state.getLines(start, last + 1, state.blkIndent, True), last + 1
    return bool(last)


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
    """Render a requester's Markdown.

    HTML in it stays text, and links open a new tab beside the HIT.
    """
    html = nh3.clean(
        _parser(is_inert=False, has_tables=_tables_are_written_out(text)).render(text),
        url_schemes={"http", "https", "mailto"},
        set_tag_attribute_values={"a": {"target": "_blank"}},
    )
    return SafeString(html)


def to_inert_html(text: str) -> SafeString:
    """Render a question's text, which anyone may have written.

    Its headings rank below the page's.
    """
    parser = _parser(is_inert=True, has_tables=_tables_are_written_out(text))
    tokens = parser.parse(text)
    for token in tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + 2, 6)}"
    return SafeString(nh3.clean(parser.renderer.render(tokens, parser.options, {})))
