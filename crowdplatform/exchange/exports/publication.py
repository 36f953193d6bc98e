"""A project as a data set to publish: its results, its answers under pseudonyms, and its report."""

from collections.abc import Iterator, Sequence

from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac

from crowdplatform.exchange.exports import answers, results
from crowdplatform.exchange.exports.options import Options, Table
from crowdplatform.exchange.exports.participants import ID_COLUMNS
from crowdplatform.exchange.writers import FORMATS
from crowdplatform.exchange.writers.archive import Entry
from crowdplatform.projects.models import Project, Worker

#: Any of these columns could tell who a worker is. A panel knows when each participant worked.
_PRIVATE = {"note", "time", *ID_COLUMNS}


def files(project: Project, options: Options) -> Iterator[Entry]:
    as_csv = Options("csv", options.distribution, options.among)
    yield Entry("README.md", [_data_card(project).encode()])
    for name, table in ("results", results.table), ("answers", _answers):
        yield Entry(f"{name}.csv", FORMATS["csv"].write(*table(project, as_csv)), is_huge=True)


def _data_card(project: Project) -> str:
    """Return the report as one block of HTML, in which Markdown reads nothing as its own."""
    page = render_to_string("console/report/data_card.html", {"project": project})
    return "".join(f"{line.strip()}\n" for line in page.splitlines() if line.strip())


def _answers(project: Project, options: Options) -> Table:
    whole = answers.table(project, options)
    kept = [place for place, name in enumerate(whole.columns) if name not in _PRIVATE]
    at = whole.columns.index("worker")
    shown = {each.name: (_pseudonym(each), each.left_out) for each in project.workers.all()}

    def rows() -> Iterator[Sequence[object]]:
        for row in whole.rows:
            pseudonym, is_left_out = shown[str(row[at])]
            yield *(pseudonym if place == at else row[place] for place in kept), is_left_out

    return Table([*(whole.columns[place] for place in kept), "worker.left_out"], rows())


def _pseudonym(worker: Worker) -> str:
    """Return the name that stands for a worker in published files.

    It is the same in each download, differs between projects, and cannot be worked out without the
    site's secret.
    """
    if worker.kind == Worker.Kind.MODEL:
        return worker.name
    return f"worker-{salted_hmac(__name__, str(worker.pk), algorithm='sha256').hexdigest()[:12]}"
