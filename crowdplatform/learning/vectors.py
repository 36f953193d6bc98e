"""Storing and reading a project's vectors. A question that has none has a row of zeros."""

import logging
from collections.abc import Mapping, Sequence
from uuid import UUID

import numpy as np
from numpy.typing import NDArray

from assignment import content
from crowdplatform import background
from crowdplatform.learning.encoders import OWN_VECTORS
from crowdplatform.learning.models import Encoding, VectorPage
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.packing import Corrupt, pack, unpack
from crowdplatform.projects.steps import delete_pages

logger = logging.getLogger(__name__)

#: Questions on a page.
PAGE = 1_000
#: Similar questions are looked for among this many, so that a page of a huge project stays quick.
MOST_SEARCHED = 50 * PAGE


def key_in_force(project: Project) -> UUID | None:
    """Return the name of the vectors that the project's settings call for, if there are any."""
    own = Encoding.objects.filter(project=project, asked_for=project.encoder)
    return own.values_list("key", flat=True).first()


def load(project: Project, first: int = 0, stop: int | None = None) -> NDArray | None:
    """Return (stop − first, d) vectors, or None if there are none. `first` must begin a page."""
    stop = stop or project.question_count
    end = min(stop, project.question_count)
    if not (key := key_in_force(project)):
        return None
    pages = VectorPage.objects.filter(project=project, key=key)
    pages = pages.filter(number__range=(first // PAGE, (end - 1) // PAGE))
    matrix = None
    for number, packed in pages.values_list("number", "vectors").iterator(8):
        try:
            page = unpack(packed)["vectors"][: end - number * PAGE]
        except Corrupt:
            logger.warning("The vectors of project %s are damaged, and are dropped.", project.pk)
            Encoding.objects.filter(project=project, key=key).delete()
            background.wake()
            return None
        if matrix is None:
            matrix = np.zeros((stop - first, page.shape[1]), np.float16)
        matrix[number * PAGE - first :][: len(page)] = page
    return matrix


def write(project: Project, key: UUID, first: int, vectors: NDArray) -> None:
    """Add the vectors of the questions from `first` on, which fit on its page. Hold the lock."""
    number, offset = divmod(first, PAGE)
    page = VectorPage(project=project, key=key, number=number)
    if offset:
        page = VectorPage.objects.get(project=project, key=key, number=number)
        vectors = np.vstack([unpack(page.vectors)["vectors"][:offset], vectors])
    page.vectors = pack({"vectors": vectors.astype(np.float16)})
    page.save()


def remove(project: Project, numbers: range) -> None:
    """Drop the vectors of these questions, and move up those that follow. Hold the lock."""
    encodings = Encoding.objects.filter(project=project)
    encoding = encodings.filter(question_count__gt=numbers.start).first()
    if encoding is None:
        return
    first = numbers.start // PAGE * PAGE
    matrix = load(project, first, encoding.question_count)
    project.vector_pages.filter(key=encoding.key, number__gte=first // PAGE).delete()
    if matrix is None or len(numbers) == project.question_count:
        encodings.delete()
        project.vector_pages.filter(key=encoding.key).delete()
        return
    removed = slice(numbers.start - first, numbers.stop - first)
    kept = np.delete(matrix, removed, axis=0)
    for start in range(0, len(kept), PAGE):
        write(project, encoding.key, first + start, kept[start : start + PAGE])
    encoding.question_count = first + len(kept)
    encoding.vector_count -= int(matrix[removed].any(axis=1).sum())
    encoding.save()


def outdate(project: Project, questions: Sequence[Question], keeps_own: bool = False) -> None:
    """Drop the vectors of questions whose content has changed or gone. Hold the lock.

    The encoder makes them again. The requester's own cannot be, so they stay with `keeps_own`.
    """
    if not (encoding := Encoding.objects.filter(project=project).defer("parameters").first()):
        return
    if encoding.encoder != OWN_VECTORS:
        # Those not yet stored too: a batch that has read the old content may be under way.
        encoding.stale += [question.pk for question in questions]
    elif keeps_own:
        return
    replace(encoding, dict.fromkeys((question.number for question in questions), 0))


def replace(encoding: Encoding, new: Mapping[int, NDArray | int]) -> None:
    """Overwrite vectors that are stored, by question number, and save `stale`. Hold the lock."""
    pages = VectorPage.objects.filter(project=encoding.project_id, key=encoding.key)
    for page in pages.filter(number__in={number // PAGE for number in new}):
        try:
            matrix = unpack(page.vectors)["vectors"].copy()
        except Corrupt:
            continue  # `load` drops them all.
        encoding.vector_count -= int(matrix.any(axis=1).sum())
        for number, vector in new.items():
            if 0 <= (row := number - page.number * PAGE) < len(matrix):
                matrix[row] = vector
        encoding.vector_count += int(matrix.any(axis=1).sum())
        page.vectors = pack({"vectors": matrix})
        page.save()
    encoding.save(update_fields=["vector_count", "stale"])


def discard_unused(project: Project) -> None:
    """Delete the pages that are not in force, in short transactions."""
    in_force = Encoding.objects.filter(project=project).values("key")
    unused = VectorPage.objects.filter(project=project).exclude(key__in=in_force)
    delete_pages(project.pk, unused)


def similar(project: Project, number: int, count: int) -> list[int]:
    """Return the numbers of the questions that are most like this one, nearest first."""
    first = max(number // PAGE * PAGE - MOST_SEARCHED // 2, 0)
    if project.question_count <= MOST_SEARCHED:
        first = 0
    matrix = load(project, first, min(first + MOST_SEARCHED, project.question_count))
    return (
        [] if matrix is None else (content.similar(matrix, number - first, count) + first).tolist()
    )
