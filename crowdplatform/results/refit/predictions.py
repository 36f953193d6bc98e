"""The whole distributions that models' predictions came with."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from crowdplatform.projects.models import Answer, Field, Project, Worker


def distributions(project: Project, field: Field, answer_ids: NDArray) -> sparse.csr_array | None:
    """Return (answers, labels) the probabilities stated with the sorted `answer_ids`, if any
    were.
    """
    if not field.type.has_metric:
        return None
    models = project.workers.filter(kind=Worker.Kind.MODEL)
    stated = Answer.objects.filter(
        worker__in=models, batch__lte=project.last_batch, distribution__has_key=field.key
    )
    number = field.labels.number
    cells = np.fromiter(
        (
            (pk, number[label_id], share)
            for pk, by_field in stated.values_list("pk", "distribution").iterator(2_000)
            for label_id, share in (by_field or {})[field.key]
            if label_id in number
        ),
        [("answer", "i8"), ("label", "i4"), ("share", "f4")],
    )
    if not len(cells := cells[np.isin(cells["answer"], answer_ids)]):
        return None
    at = np.searchsorted(answer_ids, cells["answer"]), cells["label"]
    # Merged labels are summed. Scores that add up to more than 1 are scaled down to it.
    matrix = sparse.csr_array((cells["share"], at), (len(answer_ids), field.labels.tree.size))
    matrix.data /= np.maximum(matrix.sum(axis=1), 1).repeat(np.diff(matrix.indptr))
    return matrix
