"""Running projects that ask several things."""

from crowdplatform.projects.fields import values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Answer
from tests.work.scenes import running

CONVERSATION = (
    '[{"role": "user", "content": "How do I reverse a list?"},'
    ' {"role": "assistant", "content": "In which language?"},'
    ' {"role": "user", "content": "Python, and **in place** please."}]'
)
GOOD = (
    "## Reversing\n\nCall `reverse`:\n\n```\nitems.reverse()\n```\n\n"
    "- It returns `None`\n- It copies nothing"
)
POOR = "Try sorting it. See ![a chart](https://example.com/chart.png) <script>alert(1)</script>"


def moderation(rows=2, reasons=("Spam", "Hate", "Violence"), **settings):
    if_removed = {"field": "verdict", "value": "Remove"}
    specs = [
        {"key": "verdict", "labels": ["Keep", "Remove"]},
        {"key": "reasons", "kind": "multi", "labels": reasons},
        {"key": "severity", "kind": "rating", "min_text": "Mild", "max_text": "Severe"}
        | {"shown_if": if_removed},
        {"key": "note", "kind": "text", "required": False, "max_length": 40},
    ]
    return running(rows=rows, specs=specs, **settings)


def comparison(rows=4, good=GOOD, poor=POOR, **settings):
    """The first column always holds the good response."""
    pair = {"between": ["champion", "challenger"], "systems": ["maker_1", "maker_2"]}
    specs = [
        {"key": "better", "kind": "preference", "title": "Which is better?", **pair},
        {"key": "score", "kind": "rating", "title": "How good is it?", "min": 0, "max": 100}
        | {"min_text": "Useless", "max_text": "Perfect"},
        {"key": "reason", "kind": "text", "title": "Why?"},
    ]
    row = {"prompt": CONVERSATION, "champion": good, "challenger": poor}
    makers = {"maker_1": "model-large", "maker_2": "model-small"}
    project = running(rows=[row | makers] * rows, specs=specs, **settings)
    kinds = {"prompt": "chat", "champion": "markdown", "challenger": "markdown"}
    columns = [{"name": name, "kind": kind} for name, kind in kinds.items()]
    return setup.set_columns(project, project.owner, columns)


def given(project):
    """Each answer's values as the API has them, in the order of the page, without the blanks."""
    project.refresh_from_db()
    return [
        {key: value for key, value in values.public(project, stored).items() if value is not None}
        for stored in Answer.objects.order_by("number").values_list("values", flat=True)
    ]
