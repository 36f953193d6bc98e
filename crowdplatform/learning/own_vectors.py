"""Taking in the requester's own vectors."""

from collections.abc import Sequence
from typing import Protocol
from uuid import uuid4

import numpy as np
from django.core.exceptions import ValidationError
from numpy.typing import NDArray

from crowdplatform.accounts.models import User
from crowdplatform.learning import vectors
from crowdplatform.learning.encoders import OWN_VECTORS
from crowdplatform.learning.models import Encoding
from crowdplatform.learning.vectors import PAGE
from crowdplatform.projects import history
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.packing import pack, unpack

_LARGEST = float(np.finfo(np.float16).max)
_SAMPLE_NUMBERS = 4_000_000


class Matrix(Protocol):
    """An array, or a file that is read a slice of rows at a time."""

    @property
    def shape(self) -> tuple[int, ...]: ...

    def __getitem__(self, rows: slice, /) -> NDArray: ...


def add(project: Project, actor: User, ids: Sequence[str], given: Matrix) -> Project:
    """Make the project learn from these. Other questions keep earlier ones of the same length."""
    try:
        return _add(project, actor, ids, given)
    except MemoryError:
        needed = 2 * project.question_count * given.shape[1] // 1_000_000
        raise ValidationError(
            f"The site lacks the memory for these vectors, which take {needed:,} MB. Shorten them "
            "by PCA, or give the site more memory."
        ) from None


def _add(project: Project, actor: User, ids: Sequence[str], given: Matrix) -> Project:
    numbers = _numbers(project, ids)
    earlier = Encoding.objects.filter(project=project, encoder=OWN_VECTORS).first()
    matrix = vectors.load(project) if earlier and len(ids) < project.question_total else None
    if earlier and matrix is not None:
        if matrix.shape[1] != given.shape[1]:
            raise ValidationError(
                f"These vectors have {given.shape[1]:,} numbers, and the earlier ones "
                f"{matrix.shape[1]:,}. To replace them, give a vector for every question."
            )
        scaling = unpack(earlier.parameters)
    else:
        matrix = np.zeros((project.question_count, given.shape[1]), np.float16)
        scaling = _scaling(given)
    for start in range(0, len(ids), PAGE):
        scaled = (given[start : start + PAGE] - scaling["centre"]) / scaling["spread"]
        matrix[numbers[start : start + PAGE]] = scaled.clip(-_LARGEST, _LARGEST)

    encoding = Encoding(
        project=project,
        key=uuid4(),
        asked_for=OWN_VECTORS,
        encoder=OWN_VECTORS,
        parameters=pack(scaling),
        question_count=len(matrix),
        vector_count=int(matrix.any(axis=1).sum()),
    )
    # The pages are written unseen, and one short transaction then puts them in force.
    starts = range(0, len(matrix), PAGE)
    for start in starts:
        with locked(project.pk):
            vectors.write(project, encoding.key, start, matrix[start : start + PAGE])
    with locked(project.pk) as current:
        if current.numbering != project.numbering:
            raise ValidationError("An import was undone meanwhile. Upload the vectors again.")
        if current.deleted_count != project.deleted_count:
            raise ValidationError("A question was deleted meanwhile. Upload the vectors again.")
        if project.vector_pages.filter(key=encoding.key).count() < len(starts):
            raise ValidationError("Other vectors were stored meanwhile. Upload these again.")
        Encoding.objects.filter(project=project).delete()
        encoding.save()
        project = setup.update(project, actor, learn=True, encoder=OWN_VECTORS)
        history.log(project, actor, f"Uploaded vectors for {len(ids):,} of the questions.")
        counters.save_revised(project)
    vectors.discard_unused(project)
    return project


def _numbers(project: Project, ids: Sequence[str]) -> NDArray:
    number = dict(Question.objects.of(project).values_list("name", "number").iterator(20_000))
    if not number:
        raise ValidationError("Add the questions first, and then their vectors.")
    if unknown := [name for name in ids if name not in number]:
        raise ValidationError(
            f"No question has the id “{unknown[0][:80]}” ({len(unknown):,} of the {len(ids):,} ids "
            f"are unknown). Use the questions' own ids, such as “{next(iter(number))}”."
        )
    return np.array([number[name] for name in ids])


def _scaling(given: Matrix) -> dict[str, NDArray]:
    """Return one shift and one scale for all the vectors, so that 16 bits hold numbers of any
    size.
    """
    sample = given[:: given.shape[0] * given.shape[1] // _SAMPLE_NUMBERS + 1].astype(float)
    centre = sample.mean(axis=0) if len(sample) > 1 else np.zeros(sample.shape[1])
    return {"centre": centre, "spread": np.array(np.abs(sample - centre).mean() or 1.0)}
