"""A project's downloads, worked out while they are sent. A new one is a module and a line here."""

from collections.abc import Callable, Iterator
from typing import Any

from django.core.exceptions import ValidationError
from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from crowdplatform.exchange.exports import (
    answers,
    audit,
    consents,
    corrections,
    leaderboard,
    marks,
    matches,
    media,
    participants,
    publication,
    results,
    workers,
)
from crowdplatform.exchange.exports.options import Options
from crowdplatform.exchange.writers import FORMATS, archive
from crowdplatform.projects.arms import lineup
from crowdplatform.projects.models import Project

#: Each comes in every one of `writers.FORMATS`.
TABLES = {
    "results": results.table,
    "answers": answers.table,
    "corrections": corrections.table,
    "workers": workers.table,
    "leaderboard": leaderboard.table,
    "audit": audit.table,
    "consents": consents.table,
    "participants": participants.table,
    "clusters": matches.clusters,
    "pairs": matches.pairs,
}
#: Each comes as a ZIP.
ARCHIVES: dict[str, Callable[[Project, Options], Iterator[archive.Entry]]] = {
    "media": media.originals,
    "imagefolder": media.imagefolder,
    **{name: each.entries for name, each in marks.FORMATS.items()},
    "publication": publication.files,
}
#: These also come as one arm of a comparison sees them.
_BY_ARM = ("results", "answers")
CONTENT_TYPES = {name: each.content_type for name, each in FORMATS.items()} | {
    "zip": archive.CONTENT_TYPE
}


def exists(name: str, format: str) -> bool:
    return name in ARCHIVES if format == "zip" else name in TABLES and format in FORMATS


def response(project: Project, name: str, format: str, **options: Any) -> StreamingHttpResponse:
    title = slugify(project.name, allow_unicode=True)[:60] or "project"
    file_name = f"{'-'.join(filter(None, [title, project.arm, name]))}.{format}"
    return StreamingHttpResponse(
        stream(project, name, format, **options),
        content_type=CONTENT_TYPES[format],
        headers={
            "Content-Disposition": content_disposition_header(True, file_name),
            "Cache-Control": "no-store",
        },
    )


def stream(project: Project, name: str, format: str, **options: Any) -> Iterator[bytes]:
    """Of a download that `exists`, with any `Options`. A refusal comes before the first byte."""
    if project.arm and name not in _BY_ARM:
        raise ValidationError({"arm": "Only results and answers can be downloaded by arm."})
    project = lineup.view_of(Project.objects.get(pk=project.pk), project.arm)
    wanted = Options(format, **options)
    if format == "zip":
        return archive.write_zip(ARCHIVES[name](project, wanted))
    return FORMATS[format].write(*TABLES[name](project, wanted))
