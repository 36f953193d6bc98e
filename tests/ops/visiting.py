"""Labelling through the pages, as a browser without JavaScript does."""

import re

from benchmarks.clients import Visitor


def signed_in(url, username, password, visitor=None):
    visitor = visitor or Visitor()
    page = visitor.sign_in(url, username, password)
    assert "Sign out" in page.text
    return visitor


def pictures_of(page):
    return [asset for asset in page.assets if "/hits/" in asset]


def answer_a_hit(visitor, url, typed=""):
    """Fetch a HIT with all that it shows, and submit it. `typed` is a label of a taxonomy."""
    page = visitor.open(url)
    for asset in set(page.assets):
        assert visitor.session.get(asset).status_code == 200, asset
    form = next(form for form in page.forms if "/hits/" in form.action)
    # A taxonomy's picker has a template of an input, with no value.
    offered = {name: values[0] for name, values in form.choices.items() if values[0]}
    labels = {name: value for name, value in offered.items() if name.startswith("label.")}
    texts = {name: typed for name in form.choices if name.startswith("typed.")}
    after = visitor.submit(form, **labels, **texts)
    assert _answered(after) == _answered(page) + len(labels) + len(texts) > 0
    return after


def _answered(page):
    return int(re.search(r"(\d+)(?:</strong>)? answered", page.text)[1])
