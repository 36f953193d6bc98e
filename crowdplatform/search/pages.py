"""Keeping a folded copy of each project's text, a page of questions to a row.

Only full pages are kept. A search reads the questions of any page that is missing, so it is right
whether or not the job has caught up.
"""

from collections.abc import Iterable, Iterator

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.steps import delete_pages
from crowdplatform.search import folding, sieves
from crowdplatform.search.models import TextPage

#: Questions on a page.
PAGE = 1000
MOST_CHARACTERS = 8_000_000


def current(project: Project) -> QuerySet[TextPage]:
    return project.text_pages.filter(numbering=project.numbering)


def lines(project: Project, page: int) -> Iterator[tuple[int, str]]:
    """Yield the number and the folded text of each of a page's questions, in order."""
    stop = min((page + 1) * PAGE, project.question_count)
    rows = Question.objects.filter(project=project, number__gte=page * PAGE, number__lt=stop)
    columns = rows.order_by("number").values_list("number", "name", "data", "deleted_at")
    for number, name, data, deleted_at in columns.iterator(200):
        cells = () if deleted_at else (name, *map(str, data.values()))
        # A tab keeps a phrase within one cell. An embedded picture has no words.
        words = (folding.single_spaced(cell) for cell in cells if not _is_embedded(cell))
        yield number, folding.fold("\t".join(words))


def _is_embedded(cell: str) -> bool:
    return cell.startswith("data:image/")


def outdate(project: Project, questions: Iterable[Question]) -> None:
    """Drop the pages of questions that have just changed in the locked project."""
    project.text_pages.filter(number__in={each.number // PAGE for each in questions}).delete()


def due() -> QuerySet[Project]:
    """Return the projects that lack a page, or that have one from another numbering."""
    own = TextPage.objects.filter(project=OuterRef("pk"))
    fresh = own.filter(numbering=OuterRef("numbering")).values("project")
    written = Coalesce(Subquery(fresh.annotate(count=Count("*")).values("count")), 0)
    lacks_a_page = Q(question_count__gte=(F("written") + 1) * PAGE)
    has_old_pages = Exists(own.filter(numbering__lt=OuterRef("numbering")))
    return Project.objects.alias(written=written).filter(lacks_a_page | has_old_pages)


def rows(project: Project) -> int:
    """Return how many questions the next run will read."""
    return project.question_count - current(project).count() * PAGE


def write_missing(project_id: int) -> None:
    if not (project := Project.objects.filter(pk=project_id).first()):
        return
    delete_pages(project_id, project.text_pages.filter(numbering__lt=project.numbering))
    written = set(current(project).values_list("number", flat=True))
    for number in sorted(set(range(project.question_count // PAGE)) - written):
        read = Project.objects.get(pk=project_id)
        page = _page(read, number)
        with locked(project_id) as project:
            # Every change to a question raises the revision. The page is then written next time.
            is_current = project.revision == read.revision
            if is_current and (number + 1) * PAGE <= project.question_count:
                TextPage.objects.bulk_create([page], ignore_conflicts=True)


def _page(project: Project, number: int) -> TextPage:
    page = TextPage(project=project, numbering=project.numbering, number=number)
    texts, length = [], 0
    for _, line in lines(project, number):
        texts.append(line)
        if (length := length + len(line)) > MOST_CHARACTERS:
            page.is_too_long = True
            return page
    page.text = "\n".join(texts)
    page.sieve = sieves.of(page.text)
    return page
