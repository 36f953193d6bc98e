"""A row for each time that a worker corrected an answer, with what it said until then."""

from collections.abc import Iterator, Sequence

from django.db.models import F

from crowdplatform.exchange.exports import naming
from crowdplatform.exchange.exports.options import Options, Table, paged
from crowdplatform.projects.fields import sides
from crowdplatform.projects.models import Project

_COLUMNS = ("question", "worker", "label", "confidence", "corrected_at")
_FACTS = ("question__number", "question__name", "worker__name", "values", "confidence")
_SHOWING = ("question__answers__hit__shuffled", "question__answers__hit__salt")


def table(project: Project, options: Options) -> Table:
    names = naming.field_columns(project, _COLUMNS)
    listed = [project.fields[key] for key, name in names.items() if name not in _COLUMNS]

    def rows() -> Iterator[Sequence[object]]:
        earlier = project.earlier_answers.filter(
            worker__answers_withdrawn=False, question__answers__worker=F("worker")
        )
        for row in paged(earlier, "pk", *_FACTS, "replaced_at", *_SHOWING):
            number, question, worker, stored, confidence, time, shuffled, salt = row
            if options.covers(number):
                order = sides.order_of(project, shuffled, salt, number)
                stored = sides.as_read(project, stored, order)
                label, *values = (
                    field.type.public(stored[field.key]) if field.key in stored else None
                    for field in (project.main_field, *listed)
                )
                yield question, worker, label, confidence, time.isoformat("T", "seconds"), *values

    return Table([*_COLUMNS, *(names[field.key] for field in listed)], rows())
