"""Storing snapshots, and finding the one in force."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from uuid import UUID

import numpy as np
from django.db.models import F, Q, QuerySet
from numpy.typing import NDArray

from assignment import Prior
from assignment.arrays import Arrays, narrowed
from assignment.matching import Clusters
from crowdplatform import background
from crowdplatform.prepared import Prepared
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.packing import Corrupt, pack, unpack
from crowdplatform.projects.steps import delete_pages
from crowdplatform.results.models import Snapshot, SnapshotPage
from crowdplatform.results.refit.reporting import Reported

logger = logging.getLogger(__name__)

#: Questions on a page.
PAGE = 5_000
_PAGES_A_WRITE, _PAGE_BYTES = 4, 400_000
#: A warm refit's snapshot stands only while its project runs: see `refit.warm_start`.
MAY_STAND = Q(is_warm=False) | Q(project__state=Project.State.RUNNING)
#: The `field` of the pages that hold a matching project's clusters, the board, and the answers that
#: a warm refit takes over. No field's key has a space.
CLUSTERS, BOARD, ANSWERS = "the clusters", "the board", "the answers"
#: And of those that hold the clusters as a delivery stores them.
TO_HOLD = "the clusters to hold"


def basis(project: Project) -> str:
    facts: list[object] = [project.policy, project.numbering, project.arm or bool(project.compare)]
    for field in project.fitted_fields:
        facts += [field.key, field.kind, field.options, field.shown_if, field.metric, field.method]
        facts += map(float, (field.f_alpha, field.sigma, field.beta))
        facts += [field.target_label_id, field.type.has_labels and field.labels.shape]
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def readable(arm: str | F = "") -> QuerySet[Snapshot]:
    """Return the published snapshots of this format: at most one for each project and arm."""
    return Snapshot.objects.filter(published=True, format=Snapshot.FORMAT, arm=arm)


def in_force(project: Project) -> QuerySet[Snapshot]:
    """Return the published snapshot, unless settings or labels have changed what it means."""
    return readable(project.arm).filter(project=project, basis=basis(project))


def latest_id(project: Project) -> UUID | None:
    """Return the id of the snapshot that `in_force` would give, but without checking its format.

    SQLite stores the format after the arrays, and would go through them all to read it.
    """
    return next((pk for (pk,) in _ids(project.pk, basis(project))), None)


@Prepared
def _ids(project_id: int, basis: str) -> QuerySet[Snapshot, tuple[UUID]]:
    published = Snapshot.objects.filter(published=True, project=project_id, basis=basis)
    return published.values_list("pk")


def opened(snapshot_id: UUID, packed: bytes | memoryview) -> dict[str, NDArray] | None:
    """Return a snapshot's arrays. A damaged snapshot is dropped, which makes a refit due."""
    try:
        return unpack(packed)
    except Corrupt:
        logger.warning("Snapshot %s is damaged and will be made again.", snapshot_id)
        Snapshot.objects.filter(pk=snapshot_id).update(published=False)
        background.wake()
        return None


def overview_of(key: str) -> str:
    """Return the name of the part that holds a field's `reporting.COLUMNS` for every question."""
    return f"all {key}"


def read_part(among: QuerySet[Snapshot], name: str) -> tuple[UUID, int, Arrays] | None:
    """Return the id, the last answer and one of the `parts` of the only snapshot that is `among`
    these. It takes one query, so that a newer snapshot cannot replace it halfway.
    """
    pages = SnapshotPage.objects.filter(snapshot__in=among, field=name)
    # Sorted here, because SQLite would copy the pages to a file to sort them.
    rows = sorted(pages.values_list("number", "snapshot", "snapshot__last_answer", "results"))
    count, runs = len(rows), defaultdict(list)
    while rows:
        _, snapshot_id, last_answer, packed = rows.pop(0)
        if not (page := opened(snapshot_id, packed)) or page.pop("pages") != count:
            return None
        for key, run in page.items():
            runs[key].append(run)
    arrays = {key: own[0] if len(own) == 1 else np.concatenate(own) for key, own in runs.items()}
    return (snapshot_id, last_answer, arrays) if count else None


def prior_of(project: Project, field: Field, numbers: NDArray) -> Prior | None:
    """Return the prior in force for these questions.

    One that was added since has a row of zeros.
    """
    pages = SnapshotPage.objects.filter(
        snapshot__in=in_force(project),
        field=field.key,
        number__in=np.unique(numbers // PAGE).tolist(),
    )
    prior = None
    for snapshot_id, number, packed in pages.values_list("snapshot", "number", "prior").iterator(8):
        if not packed or not (page := opened(snapshot_id, packed)):
            return None
        shape = len(numbers), page["label"].shape[1]
        prior = prior or Prior(np.zeros(shape, np.int32), np.zeros(shape, np.float32))
        rows = numbers - number * PAGE
        here = (rows >= 0) & (rows < len(page["label"]))
        prior.label[here] = page["label"][rows[here]]
        prior.probability[here] = page["probability"][rows[here]]
    return prior


def publish(
    snapshot: Snapshot,
    fields: Sequence[tuple[Reported, Prior | None]],
    clusters: Clusters | None = None,
    parts: Mapping[str, Arrays] = {},
) -> bool:
    """Write the snapshot unseen, in short transactions, and put it in force if it is the newest.

    `parts` are further sets of arrays by name, for `read_part`.
    """
    pages = chain(
        *(_pages(snapshot, *field) for field in fields),
        *(_overview(snapshot, reported) for reported, _ in fields),
        *(_cut_into_pages(snapshot, *each) for each in parts.items()),
    )
    last_pages = list(islice(pages, _PAGES_A_WRITE))
    while more := list(islice(pages, _PAGES_A_WRITE)):
        _write(snapshot, last_pages)
        last_pages = more
    if clusters:
        packed = pack({name: np.asarray(each) for name, each in vars(clusters).items()})
        last_pages.append(SnapshotPage(snapshot=snapshot, field=CLUSTERS, number=0, results=packed))

    own = Snapshot.objects.filter(project_id=snapshot.project_id, arm=snapshot.arm)
    with locked(snapshot.project_id):
        _write(snapshot, last_pages)
        covers = ("revision", "last_answer", "round_number")
        published = readable(snapshot.arm).filter(project=snapshot.project_id)
        older = published.values_list(*covers, "is_warm").first()
        # Of two that cover the same, the one that was fitted from nothing counts as the newer.
        own_rank = (*(getattr(snapshot, name) for name in covers), not snapshot.is_warm)
        is_newer = older is None or (*older[:-1], not older[-1]) < own_rank
        if is_newer:
            own.filter(published=True).update(published=False)
            own.filter(pk=snapshot.pk).update(published=True)

    # Whatever covers no more than this one is of no use now, even if it is still being written.
    outdated = own.filter(
        published=False, revision__lte=snapshot.revision, last_answer__lte=snapshot.last_answer
    )
    delete_pages(snapshot.project_id, SnapshotPage.objects.filter(snapshot__in=outdated))
    with locked(snapshot.project_id):
        outdated.only("pk").delete()
    return is_newer


def _write(snapshot: Snapshot, pages: list[SnapshotPage]) -> None:
    with locked(snapshot.project_id):
        if snapshot._state.adding:
            snapshot.save()
        SnapshotPage.objects.bulk_create(pages)


def _pages(snapshot: Snapshot, reported: Reported, prior: Prior | None) -> Iterator[SnapshotPage]:
    for number, start in enumerate(range(0, len(reported), PAGE)):
        page = slice(start, start + PAGE)
        columns, beliefs = reported.select(page).to_arrays()
        yield SnapshotPage(
            snapshot=snapshot,
            field=reported.field.key,
            number=number,
            beliefs=pack({name: _halved(array) for name, array in beliefs.items()}),
            results=pack(columns),
            prior=pack({name: rows[page] for name, rows in vars(prior).items()}) if prior else b"",
        )


def _overview(snapshot: Snapshot, reported: Reported) -> Iterator[SnapshotPage]:
    """Store the columns a second time, in one piece, which is several times faster to read."""
    columns = {name: narrowed(column) for name, column in reported.to_arrays()[0].items()}
    yield from _cut_into_pages(snapshot, overview_of(reported.field.key), columns)


def _cut_into_pages(snapshot: Snapshot, name: str, arrays: Arrays) -> Iterator[SnapshotPage]:
    """Share the arrays out among pages, with each long one cut into runs of rows."""
    pages: list[Arrays] = [{}]
    for key, array in arrays.items():
        count = array.nbytes // _PAGE_BYTES + 1
        for run in np.array_split(array, count) if count > 1 else [array]:
            used = sum(each.nbytes for each in pages[-1].values())
            if key in pages[-1] or used + run.nbytes > _PAGE_BYTES:
                pages.append({})
            pages[-1][key] = run
    for number, page in enumerate(pages):
        packed = pack(page | {"pages": np.array(len(pages))})
        yield SnapshotPage(snapshot=snapshot, field=name, number=number, results=packed)


def _halved(array: NDArray) -> NDArray:
    return array.astype(f"{array.dtype.kind}4") if array.itemsize == 8 else array
