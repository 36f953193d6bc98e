"""A row for each answer: first the imported ones, and then those given here, in time order."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain

from django.db.models import Q, Value

from crowdplatform.exchange.exports import naming
from crowdplatform.exchange.exports.options import Options, Table, paged
from crowdplatform.exchange.exports.participants import PanelIds
from crowdplatform.projects.fields import sides
from crowdplatform.projects.models import Answer, Project
from crowdplatform.projects.questions import content

_COLUMNS = ("question", "worker", "label", "confidence", "worker_kind", "price", "time")
#: The compared columns that the worker knew as A and as B.
_ORDER = ("shown_first", "shown_second")
_FACTS = (
    *("question__number", "question__name", "worker__name", "worker__kind"),
    *("values", "confidence", "price", "created_at", "note", "worker", "suggestion"),
    *("hit", "hit__policy", "arms"),
    *sides.SHOWING,
)


def table(project: Project, options: Options) -> Table:
    main, ids = project.main_field, PanelIds(project)
    aided = Answer.objects.of(project).filter(suggestion__isnull=False)
    last = [*ids.columns, *["suggestion"] * (project.show_suggestions or aided.exists())]
    last += _ORDER if content.compared(project) else ()
    has_arms = project.arms.exists()
    last += ["hit", "policy", *["arms"] * has_arms]
    names = naming.field_columns(project, [*_COLUMNS, "note", *last])
    listed = [project.fields[key] for key, name in names.items() if name not in _COLUMNS]

    def rows() -> Iterator[Sequence[object]]:
        every = Answer.objects.of(project).consented()
        every = every.with_arms() if has_arms else every.annotate(arms=Value(""))
        imported = paged(every.filter(number=None), "pk", *_FACTS)
        # An arm's view is limited to its purchases already, and `last_answer` counts those.
        so_far = Q(number__isnull=False) if project.arm else Q(number__lte=project.last_answer)
        given = paged(every.filter(so_far), "number", *_FACTS)
        for number, question, worker, kind, stored, *rest in chain(imported, given):
            if options.covers(number):
                confidence, price, time, note, worker_id, suggestion, *rest = rest
                hit, policy, arms, *showing = rest
                order = sides.order_of(project, *showing)
                stored = sides.as_read(project, stored, order)
                note = sides.with_key(project, note, order)
                label, *values = (
                    field.type.public(stored[field.key]) if field.key in stored else None
                    for field in (main, *listed)
                )
                yield (
                    *(question, worker, label, confidence, kind, options.money(price)),
                    *(time.isoformat("T", "seconds"), *values, note),
                    *ids.of(worker_id, time),
                    *[_suggested(project, suggestion)] * ("suggestion" in last),
                    *(order or (None, None)) * (_ORDER[0] in last),
                    *(hit, policy or None, *[sorted(arms.split()) if arms else None] * has_arms),
                )

    of_fields = [names[field.key] for field in listed]
    return Table([*_COLUMNS, *of_fields, "note", *last], rows())


def _suggested(project: Project, suggestion: dict[str, object] | None) -> object:
    """Return the suggested values as one cell: a lone label, or else JSON by field key."""
    if not suggestion:
        return None
    if naming.label_says_all(project):
        return suggestion.get(project.main_field.key)
    return json.dumps(suggestion, ensure_ascii=False)
