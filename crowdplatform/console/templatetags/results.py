"""Showing a field's values, whatever its kind."""

from collections.abc import Mapping
from typing import Any

from django import template

from assignment.kinds.kind import Stored
from assignment.kinds.rating.kind import Rating
from crowdplatform.console.parts.charts import Axis, Histogram, Span
from crowdplatform.console.parts.tiles import Result
from crowdplatform.projects.fields import sides
from crowdplatform.projects.fields.values import Values, condition_in_words, mark
from crowdplatform.projects.models import Answer, Field, Project
from crowdplatform.results.refit.summary import Summary
from crowdplatform.work.page import drawings, layout
from crowdplatform.work.page.drawings import Drawing, Mark
from crowdplatform.work.page.layout import Layout

register = template.Library()
register.filter("is_drawn", drawings.is_drawn)
register.simple_tag(layout.for_requester, name="layout_of")
register.simple_tag(mark, name="match")
#: A 95% interval reaches this many standard errors to each side.
_REACH = 1.96


@register.filter
def template_for(field: Field, part: str) -> list[str]:
    """Return the templates to try for a part of a page: the kind's own, and then the default."""
    return [f"{field.kind}/{part}.html", f"console/kinds/{part}.html"]


@register.filter
def as_text(stored: Stored | None, field: Field) -> str:
    return "" if stored is None else field.type.text(stored)


@register.filter
def text_of(values: Values | None, field: Field) -> str:
    return as_text((values or {}).get(field.key), field)


@register.filter
def value_of(values: Values | None, field: Field) -> Stored | None:
    return (values or {}).get(field.key)


@register.simple_tag
def drawing(
    field: Field, shown: Layout, stored: Stored | None, longest: int | None = None
) -> Drawing | str:
    """Draw a value on the question that is `shown`. Most kinds have nothing to draw."""
    return drawings.of(field, shown, stored, longest) or ""


@register.simple_tag
def result_drawing(result: Result, shown: Layout, longest: int | None = None) -> Drawing | str:
    """Draw a result, and faintly the objects that were left out of it."""
    doubtful = () if result.is_known else result.details.get("doubtful", ())
    return drawings.of(result.field, shown, result.stored, longest, doubtful) or ""


@register.simple_tag
def objects_of(result: Result, shown: Layout) -> list[Mark]:
    """Return a result's objects and those that were left out, the surest first."""
    if not isinstance(drawn := result_drawing(result, shown), Drawing):
        return []
    objects = [each | {"place": drawn.place(each)} for each in drawn.marks]
    return sorted(objects, key=lambda each: -each.get("confidence", 1))


@register.filter
def condition(field: Field, project: Project) -> str:
    return condition_in_words(project, field)


@register.filter
def side(field: Field) -> str:
    return sides.side_of(field)


@register.filter
def order_shown(answer: Answer, project: Project) -> sides.Order | None:
    return sides.order_shown(project, answer)


@register.filter
def summary_of(summaries: Mapping[str, Summary], field: Field) -> Summary:
    return summaries[field.key]


@register.simple_tag
def rating_interval(kind: Rating, result: Result) -> dict[str, Any]:
    """Return the estimate's 95% interval, cut off at the ends of the scale."""
    assert result.inferred is not None
    reach = _REACH * result.details["standard_error"]
    low, high = max(result.inferred - reach, kind.low), min(result.inferred + reach, kind.high)
    x = Axis(kind.low, kind.high, kind.step)
    return {
        "low": low,
        "high": high,
        "span": Span(*map(x.across, (low, result.inferred, high))),
        "ticks": [(x.across(float(point)), point) for point in kind.points or kind.ends],
    }


@register.simple_tag
def rating_histogram(kind: Rating, summary: Summary) -> Histogram:
    points, counts = zip(*summary.value_counts, strict=True)
    return Histogram.labelled(list(map(kind.text, points)), counts, 1 if len(points) < 8 else 2)
