"""Making files, importing them as the background task would, and reading exports back."""

import csv
import io
import zipfile

from PIL import Image

from crowdplatform.exchange import exports
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.readers.uploads.source import Source


def source(name, content):
    return Source.from_bytes(name, content.encode() if isinstance(content, str) else content)


def image(size=(8, 8), format="JPEG", colour="red", **options):
    buffer = io.BytesIO()
    Image.new("RGB", size, colour).save(buffer, format, **options)
    return buffer.getvalue()


def zipped(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def queue(project, files, kind="questions", **choices):
    """`files` maps names to contents, or is the text of one CSV file."""
    files = {f"{kind}.csv": files} if isinstance(files, str) else files
    job = imports.upload(project, project.owner, [source(*file) for file in files.items()])
    return imports.start(job, project.owner, kind, **choices)


def finish(job):
    running.run(job.pk)
    job.refresh_from_db()
    return job


def attempt(project, files, kind="questions", **choices):
    job = finish(queue(project, files, kind, **choices))
    project.refresh_from_db()
    return job


def load(project, files, kind="questions", **choices):
    job = attempt(project, files, kind, **choices)
    assert (job.state, job.error) == ("done", ""), job.error
    return job


def export(project, table, format="csv", **options):
    return b"".join(exports.stream(project, table, format, **options))


def exported(project, table, **options):
    text = export(project, table, **options).decode()
    return list(csv.DictReader(io.StringIO(text, newline="")))
