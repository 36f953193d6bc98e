"""How columns are set out: as text, Markdown, code or a chat, and side by side."""

import json
import re
from html import unescape

import pytest
from django.core.exceptions import ValidationError
from django.urls import reverse

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.questions import content
from crowdplatform.work.page import markdown, transcripts
from tests.work.form_scenes import comparison
from tests.work.scenes import HitPage, joined, running, signed_in

pytestmark = pytest.mark.django_db
MARKUP = (
    "<img src=x onerror=alert(1)> ![p](https://example.com/p.png) [go](javascript:alert(1))"
    " <https://example.com> [r] </code></pre><a href=x>\n\n[r]: https://example.com"
)


def shown(project):
    html = HitPage(signed_in(joined(project).user), project).html
    return html[html.index('<div class="parts') : html.index('<div class="answer')]


def with_columns(row, *columns):
    project = running(rows=[row])
    return setup.set_columns(project, project.owner, columns)


@pytest.mark.parametrize("kind", content.FORMATS)
def test_markup_stays_inert(kind):
    row = {"a": MARKUP, "b": json.dumps([{"role": MARKUP, "content": MARKUP}])}
    html = shown(with_columns(row, *({"name": name, "kind": kind} for name in row)))
    assert not re.search(r"<(img|a|script)\b", html)
    assert "&lt;img src=x onerror=alert(1)&gt; ![p](https://example.com/p.png)" in html


def test_markdown_is_set_out_below_the_pages_own_headings():
    html = markdown.to_inert_html("# Title\n**One**\ntwo\n\n| a |\n|-|\n| 1 |")
    assert html.startswith("<h3>Title</h3>\n<p><strong>One</strong><br>\ntwo</p>\n<table>")


@pytest.mark.parametrize(
    "text",
    [
        "2*3*4 = 24, x**2 + y**2 and 2*(3+4)*5",
        r"\( \{1, 2\} \) and \[ a_1 *b* c \]",
        r"$\begin{matrix} 1 \\ 2 \end{matrix}$ or $x^{*}_{i} y^{*}_{j}$",
        "$$\na\n+ b\n=\nc\n$$",
        r"__init__ in C:\*.txt &copy;",
    ],
)
def test_a_formula_stays_as_it_was_typed(text):
    assert text in unescape(markdown.to_inert_html(text))


def test_emphasis_still_works_between_prices():
    assert "<strong>or</strong>" in markdown.to_inert_html("Pay $5 **or** $10")


HELLO = [("user", "Hi"), ("assistant", "Hello")]


@pytest.mark.parametrize(
    ("cell", "turns"),
    [
        ('[{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello"}]', HELLO),
        ('[{"author": "user", "text": "Hi"}, {"author": "assistant", "text": "Hello"}]', HELLO),
        ('{"messages": [{"role": "user", "content": [{"text": "Hi"}]}]}', HELLO[:1]),
        ('[{"role": "ai", "content": null, "calls": [1]}]', [("ai", '{"calls": [1]}')]),
        ('[{"role": "ai", "content": "\\ud83d"}]', [("ai", "?")]),
        ("[{'role': 'user', 'content': 'Hi'}\n {'role': 'assistant', 'content': 'Hello'}]", HELLO),
        (
            '[{"role": "ai", "content": "So", "tool_calls": [1], "model": "big"}]',
            [("ai", 'So\n\n{"tool_calls": [1]}')],
        ),
        ("user: Hi\r\n\r\nassistant:\r\nHello\r\n", HELLO),
        ("User: Hi\nAI: Yes\nNote: no", [("User", "Hi"), ("AI", "Yes\nNote: no")]),
        ("Call 7\nCaller 1: See\nhttp://a.b", [("", "Call 7"), ("Caller 1", "See\nhttp://a.b")]),
        *((cell, [("", cell)]) for cell in ("No one speaks", "[1, 2]", "[]", "7", '[{"role": "u')),
    ],
)
def test_a_transcript_is_read_and_nothing_in_it_is_left_out(cell, turns):
    assert transcripts.read(cell) == turns


def captions(project):
    """In order, with a `*` on each that has a row to itself."""
    found = re.findall(r'( whole)?">\s*<figcaption[^>]*>(\w+)', shown(project))
    return " ".join(name + "*" * bool(whole) for whole, name in found)


def test_a_column_stands_beside_the_one_that_it_names():
    row = dict.fromkeys(["source", "topic", "summary"], "Text")
    project = with_columns(row, {"name": "summary", "beside": "source"})
    assert captions(project) == "source summary topic*"
    for beside, refusal in ("source", "only one"), ("topic", "only one"), ("gone", "no column"):
        with pytest.raises(ValidationError, match=refusal):
            setup.set_columns(project, project.owner, [{"name": "topic", "beside": beside}])
    setup.set_columns(project, project.owner, [{"name": "source", "beside": "summary"}])
    assert captions(project) == "source summary topic*"
    setup.set_columns(project, project.owner, [{"name": "source", "hidden": True}])
    assert captions(project) == "topic summary"


def test_the_columns_page_sets_a_format_and_a_pair_and_takes_it_back():
    project = running(rows=[{"task": "Sort", "notes": "None", "patch": "x = 1"}])
    client, url = signed_in(project.owner), reverse("admin:columns", args=[project.pk])
    posted = {"shown-2": "on", "kind-2": "code", "beside-2": "task"}
    assert "<pre><code>x = 1</code></pre>" in client.post(url, posted, follow=True).text
    assert captions(project) == "task patch notes*"
    client.post(url, posted | {"beside-2": ""})
    project.refresh_from_db()
    assert project.columns[2] == {"name": "patch", "hidden": False, "kind": "code"}


@pytest.mark.parametrize("prefix", ["", "> "])
@pytest.mark.parametrize("render", [markdown.to_html, markdown.to_inert_html])
def test_short_rows_are_not_padded_into_a_vast_table(render, prefix):
    lines = ["|a" * 100, "|-" * 100, *["x"] * 100, ""]
    text = "\n".join(prefix + line for line in lines * 3)
    html = render(text)
    assert len(html) < 5 * len(text)
    assert html.count("x") == 300


def test_an_ordinary_table_may_have_a_short_row():
    assert markdown.to_inert_html("|a|b|c|\n|-|-|-|\n|1|2|3|\n|4|").count("<td>") == 6


def test_a_very_long_cell_is_shown_as_typed():
    project = comparison(1, good="**Bold** " * (markdown.LONGEST // 8))
    assert "**Bold**" in HitPage(signed_in(joined(project).user), project).html
