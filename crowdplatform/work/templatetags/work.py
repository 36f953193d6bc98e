"""Template tags for workers' pages, and for showing a question anywhere."""

import json
import string
from decimal import Decimal
from functools import cache
from typing import Any

from django import template
from django.contrib.staticfiles.finders import find
from django.http import HttpRequest
from django.templatetags.static import static
from django.urls import reverse
from django.utils.formats import get_format
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from crowdplatform.projects.access.roles import Can
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.projects.models.money import format_money
from crowdplatform.work.page import catalogue, layout, markdown, scripts, transcripts

register = template.Library()
register.filter("markdown", markdown.to_html)
register.filter("inert_markdown", markdown.to_inert_html)
register.filter("as_json", json.dumps)
register.filter("is_from_script", scripts.is_from_script)
register.filter("turns", transcripts.read)


@register.filter
def money(amount: Decimal) -> str:
    """Return an amount with the reader's separators, since 1,200 is little more than one in
    Spanish.
    """
    separators = {",": get_format("THOUSAND_SEPARATOR"), ".": get_format("DECIMAL_SEPARATOR")}
    return format_money(amount).translate(str.maketrans(separators))


@register.filter
def spending(amount: Decimal, project: Project) -> str:
    """Return part of a project's budget for a requester: money, or a number of answers."""
    return money(amount) if project.paid else project.spending(amount)


@register.filter
def may_view(request: HttpRequest) -> bool:
    """Say whether the user is one of the project's requesters, whatever else they are in it."""
    return Can.VIEW in request.role  # type: ignore[attr-defined]


@register.filter
def mode_name(mode: str) -> str:
    """Return the name of a kind of HIT that is not paid work."""
    names = {"quiz": _("Quiz"), "practice": _("Practice"), "audit": _("Audit")}
    return (names | {"correction": _("Correction"), "guarantee": _("Guarantee")}).get(mode) or _(
        "Preview"
    )


@register.inclusion_tag("work/parts.html")
def question_parts(project: Project, question: Question, hidden: bool = False) -> dict[str, Any]:
    """Draw a question as a requester sees it."""
    return {"layout": layout.for_requester(project, question, hidden=hidden)}


@register.inclusion_tag("work/parts.html")
def previewed_parts(project: Project, question: Question) -> dict[str, Any]:
    """Draw a question as a worker would see it."""
    return {"layout": layout.for_preview(project, question)}


@register.inclusion_tag("work/parts.html")
def lesson_parts(project: Project, question: Question) -> dict[str, Any]:
    return {"layout": layout.for_lesson(project, question)}


@register.filter
def unaltered(text: str) -> SafeString:
    """Escape a text so that the browser gets every character. It would turn CR LF into LF."""
    return SafeString(escape(text).replace("\r", "&#13;"))


@register.simple_tag
def kind_scripts(project: Project, use: str = "widget") -> SafeString:
    """Load the script for a `use`, `widget` or `drawing`, of each kind here that has one.

    It goes before the page's own script, which expects the kinds' elements to be defined.
    """
    kinds = dict.fromkeys(field.kind for field in project.fields.values())
    tags = [_kind_script(kind, use) for kind in kinds]
    if project.match:
        tags.append(
            format_html('<link rel="stylesheet" href="{}">', static("work/record-pair.css"))
        )
    return SafeString("".join(tags))


@cache
def _kind_script(kind: str, use: str) -> str:
    script, style = f"kinds/{kind}/{use}.js", f"kinds/{kind}/style.css"
    links = {
        style: '<link rel="stylesheet" href="{}">',
        script: '<script type="module" src="{}" blocking="render"></script>',
    }
    return "".join(format_html(tag, static(path)) for path, tag in links.items() if find(path))


@register.simple_tag
def labels_url(project: Project, field: Field | None = None) -> str:
    """Return the `source` of a `<label-picker>`.

    It changes with the labels, so replies can be cached.
    """
    query = {"v": project.fields_version.hex, "field": (field or project.main_field).key}
    return reverse("work:labels", args=[project.pk], query=query)


@register.filter
def with_shortcuts(points: list[str]) -> list[tuple[str, str]]:
    """Return a scale's points with their keys. A digit never stands for another number."""
    letters = catalogue.SHORTCUTS.lstrip(string.digits)
    return list(zip(catalogue.keys_for(points, letters), points, strict=True))


@register.filter
def time_left(seconds: str) -> str:
    """Return the time left in words, for a page without JavaScript, where nothing counts down."""
    minutes = int(seconds) // 60
    if minutes >= 120:
        hours = minutes // 60
        return ngettext("%(hours)s hour left", "%(hours)s hours left", hours) % {"hours": hours}
    if minutes:
        return _("%(minutes)s min left") % {"minutes": minutes}
    return _("%(seconds)s s left") % {"seconds": seconds} if int(seconds) else _("Time is up")
