"""Reporting delivered results as they were delivered, whatever the model has come to believe.

One stands until people's answers to its question change, its question is corrected, its field is
judged by other settings, or the requester asks for an update.
"""

import hashlib
import json
import logging
from collections.abc import Iterable, Sequence

import numpy as np
from django.db.models import Q
from numpy.typing import NDArray

from assignment import tables
from assignment.arrays import Arrays, sum_by
from assignment.content.verdicts import MODEL, REQUESTER
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Answer, Field, Project, Worker
from crowdplatform.projects.packing import Corrupt, pack, unpack
from crowdplatform.projects.review import auditing
from crowdplatform.results.models import Delivered, DeliveredPage
from crowdplatform.results.refit.evidence import Evidence
from crowdplatform.results.refit.reporting import Reported
from crowdplatform.results.snapshots import PAGE

logger = logging.getLogger(__name__)


def in_force(project: Project) -> Delivered | None:
    """Return the latest delivery that binds. A provisional one does once questions follow it."""
    if project.arm:
        return None
    binds = Q(is_final=True) | Q(question_count__lt=project.question_count)
    return project.delivered.filter(binds, is_whole=True).order_by("pk").last()


def basis(project: Project, field: Field) -> str:
    """Return a digest of the settings by which the requester says how results are to be decided."""
    facts = [project.learn, field.kind, field.options, field.metric, field.method]
    facts += [field.target_label_id, *map(float, (field.f_alpha, field.sigma, field.beta))]
    facts += ["one each"] * project.one_each
    return hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()


def to_page(told: Reported, counted: NDArray) -> bytes:
    """Pack a run of results. `counted` is how many of people's answers each question has.

    Values are in their stored form, so they outlast any change to the list of labels.
    """
    rows = np.flatnonzero(told.has_result & (told.decider != REQUESTER))
    distinct, which = tables.distinct(told.result[rows])
    code = np.full(len(told), -1, np.int32)
    code[rows] = which
    values = json.dumps([told.field.type.result(row) for row in distinct]).encode()
    columns = {"code": code, "confidence": told.confidence, "decider": told.decider}
    return pack(columns | {"counted": counted, "values": np.frombuffer(values, np.uint8)})


def applied(project: Project, live: Reported, evidence: Evidence) -> Reported:
    """Return the `live` results with the delivered ones put in. Probabilities stay the model's."""
    return compared(project, live, evidence)[0]


def compared(project: Project, live: Reported, evidence: Evidence) -> tuple[Reported, int]:
    """Return what `applied` does, and how many of the held results differ from the live ones."""
    if project.match or not (delivered := in_force(project)):
        return live, 0
    field, answers, numbers = live.field, evidence.everything, evidence.numbers
    is_later = (evidence.ids > delivered.last_answer_id) & ~evidence.is_left_out
    is_later &= ~answers.machine[answers.worker]
    may_stand = sum_by(answers.question, is_later, len(numbers)) == 0
    may_stand &= (live.decider != REQUESTER) & ~evidence.is_withdrawn
    # An audit corrects confidence. After a new one, a held result that the model still agrees with
    # takes the model's confidence.
    is_reaudited = auditing.done(project).count() != delivered.audited

    own, n_outdated = live.select(np.arange(len(live))), 0
    is_predicted = evidence.counted.is_predicted
    pages = delivered.pages.filter(
        field=field.key, basis=basis(project, field), number__in=np.unique(numbers // PAGE).tolist()
    )
    for number, packed in pages.values_list("number", "results").iterator(8):
        if not (page := opened(packed)):
            continue
        first = number * PAGE
        rows = np.arange(*np.searchsorted(numbers, [first, first + len(page["code"])]))
        at = numbers[rows] - first
        stands = may_stand[rows] & (page["code"][at] >= 0)
        stands &= page["counted"][at] == evidence.counted.count[rows]
        stands &= (page["decider"][at] != MODEL) | is_predicted[rows]
        is_usable, table = _values(field, page, page["code"][at[stands]])
        rows, at = rows[stands][is_usable], at[stands][is_usable]
        if not len(rows):
            continue
        is_same = live.has_result[rows]
        is_same[is_same] = field.task.marks(table[is_same], live.result[rows[is_same]]) >= 1
        tables.put(own.result, rows, table)
        own.decider[rows] = page["decider"][at]
        is_live = is_same & is_reaudited
        own.confidence[rows] = np.where(is_live, live.confidence[rows], page["confidence"][at])
        n_outdated += int((~is_same).sum())
    return own, n_outdated


def _values(field: Field, page: Arrays, codes: NDArray) -> tuple[NDArray, NDArray]:
    """Return which of these codes still mean a value of the field, and a table of those values."""
    stored, (used, which) = json.loads(page["values"].tobytes()), np.unique_inverse(codes)
    values = [field.type.numeric(stored[code]) for code in used.tolist()]
    is_value = np.array([value is not None for value in values], bool)
    table = field.task.table([value for value in values if value is not None])
    return is_value[which], table[(is_value.cumsum() - 1)[which[is_value[which]]]]


def release(project: Project, numbers: Iterable[int]) -> None:
    """Let these questions' results follow the model again. Hold the lock."""
    if project.match:  # Its fit sees for itself what has changed: see `clusters`.
        return
    released = np.fromiter(numbers, int)
    pages = DeliveredPage.objects.filter(
        delivered__project=project, number__in=np.unique(released // PAGE).tolist()
    )
    for stored in pages.iterator(8):
        if page := opened(stored.results):
            own = stored.number * PAGE + np.arange(len(page["code"]))
            page["code"] = np.where(np.isin(own, released), -1, page["code"])
            stored.results = pack(page)
            stored.save(update_fields=["results"])


def release_corrected(project: Project, answer_ids: Sequence[int]) -> None:
    """Release the questions of those of these changed answers that people gave. Hold the lock."""
    if project.delivered.exists():
        answers = Answer.objects.filter(pk__in=answer_ids).exclude(worker__kind=Worker.Kind.MODEL)
        release(project, answers.values_list("question__number", flat=True))


def review_provisional(project: Project) -> None:
    """Make a provisional delivery final if questions followed it, or drop it if answers did.

    Answers show that the requester was only looking in on work that then went on.
    """
    provisional = project.delivered.filter(is_final=False, is_whole=True)
    if not (latest := provisional.order_by("pk").last()):
        return
    if latest.question_count < project.question_count:
        with locked(project.pk):
            if provisional.filter(pk=latest.pk).update(is_final=True):
                project.delivered.filter(pk__lt=latest.pk).delete()
    elif Answer.objects.filter(project=project, pk__gt=latest.last_answer_id).exists():
        with locked(project.pk) as current:
            provisional.filter(pk=latest.pk, question_count__gte=current.question_count).delete()


def opened(packed: bytes | memoryview) -> Arrays | None:
    try:
        return unpack(packed)
    except Corrupt:
        logger.warning("A page of delivered results is damaged, so they follow the model again.")
        return None
