"""The vectors in force, checked against what their encoding says of them."""

from collections.abc import Iterator

import numpy as np

from crowdplatform.learning.models import Encoding
from crowdplatform.learning.vectors import PAGE
from crowdplatform.projects.models import Project
from crowdplatform.projects.packing import Corrupt, unpack


def vectors_are_whole(project: Project) -> Iterator[str]:
    """Check the stored vectors of a project's questions.

    It unpacks the pages itself, because `vectors.load` would drop damaged ones.
    """
    if not (encoding := Encoding.objects.filter(project=project).defer("parameters").first()):
        return
    done = encoding.question_count
    if done > project.question_count:
        yield f"{done} questions have been encoded, and there are {project.question_count}."
    missing, widths, count = set(range(-(-done // PAGE))), set(), 0
    pages = project.vector_pages.filter(key=encoding.key).values_list("number", "vectors")
    for number, packed in pages.iterator(8):
        missing.discard(number)
        try:
            page = unpack(packed)["vectors"]
        except Corrupt:
            yield f"Page {number} of the vectors is damaged."
            continue
        if len(page) != (expected := min(max(done - number * PAGE, 0), PAGE)):
            yield f"Page {number} of the vectors has {len(page)} rows, for {expected} questions."
        if not np.isfinite(page).all():
            yield f"Page {number} of the vectors holds NaN or infinity."
        widths.add(page.shape[1])
        count += int(page.any(axis=1).sum())
    for number in sorted(missing):
        yield f"Page {number} of the vectors is missing."
    if len(widths) > 1:
        yield f"The vectors differ in length: {sorted(widths)}."
    if count != encoding.vector_count:
        yield f"The encoding counts {encoding.vector_count} vectors, and {count} are stored."


CHECKS = [vectors_are_whole]
