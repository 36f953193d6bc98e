"""The background job that encodes a project's questions, a batch at a time.

Each batch is stored with the count of what is done, so a killed run loses at most one batch, and
two runs at once store no batch twice.
"""

import logging
import time
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import Error as DatabaseError
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone
from numpy.typing import NDArray

from crowdplatform import background
from crowdplatform.learning import inputs, vectors
from crowdplatform.learning.encoders import BUILT_IN, OWN_VECTORS, pretrained
from crowdplatform.learning.encoders.builtin import SAMPLE, BuiltIn
from crowdplatform.learning.encoders.encoder import Encoder, EncoderError
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project, Question
from crowdplatform.projects.money import counters
from crowdplatform.projects.packing import Corrupt, pack, unpack

logger = logging.getLogger(__name__)

#: A run ends after this long, so that results use what is done and other jobs get the process.
RUN_SECONDS = 60
RETRY = timedelta(minutes=10)
_BATCH = {"text": 500, "pictures": 64}


def due() -> QuerySet[Project]:
    nothing_to_do = Encoding.objects.filter(
        Q(question_count__gte=OuterRef("question_count"), problem="", stale=[])
        | Q(retry_at__gt=timezone.now()),
        project=OuterRef("pk"),
        asked_for=OuterRef("encoder"),
        columns=OuterRef("columns"),
    )
    learning = Project.objects.filter(learn=True, question_count__gt=F("deleted_count"))
    return learning.exclude(encoder=OWN_VECTORS).filter(~Exists(nothing_to_do))


def run(project_id: int, seconds: float = RUN_SECONDS) -> None:
    """Encode at least one batch, and go on for about `seconds`."""
    if not (project := due().filter(pk=project_id).first()):
        return
    try:
        _encode(project, seconds)
    except Project.DoesNotExist:
        return
    except EncoderError as error:
        _note_problem(project, str(error))
    except Corrupt:
        Encoding.objects.filter(project=project).delete()
    except DatabaseError:
        raise  # The lease runs out, and the job is due again.
    except Exception:
        logger.exception("Encoding project %s failed.", project_id)
        _note_problem(project, "Encoding failed. The site's log says why. Try another encoder.")


def retry(project: Project) -> None:
    Encoding.objects.filter(project=project).update(retry_at=None)
    background.wake()


def _encode(project: Project, seconds: float) -> None:
    if not (encoding := _prepared(project)):
        return
    vectors.discard_unused(project)
    if encoding.question_count >= project.question_count and not encoding.stale:
        return
    encoder = _encoder(encoding)
    deadline = time.monotonic() + seconds
    while _encode_some(project, encoding, encoder) and time.monotonic() < deadline:
        pass
    with locked(project.pk) as project:
        counters.save_revised(project)


def _encode_some(project: Project, encoding: Encoding, encoder: Encoder) -> bool:
    if encoding.question_count < project.question_count:
        return _store(project, encoding, _next_batch(project, encoding, encoder))
    return _encode_stale(project, encoding, encoder)


def _prepared(project: Project) -> Encoding | None:
    """Return the encoding to go on with, which is a new one unless the vectors so far still
    hold.
    """
    columns = inputs.shown_columns(project)
    name = project.encoder or inputs.fitting_encoder(columns)
    if name not in settings.ENCODERS:
        raise EncoderError(f"This site no longer allows “{name}”. Choose another encoder.")
    encoding = Encoding.objects.filter(project=project).first() or Encoding(project=project)
    # The built-in encoder knows only the words of the questions that it was fitted to.
    is_outgrown = name == BUILT_IN and project.question_count >= 2 * encoding.fitted_to
    seen = {"asked_for": project.encoder, "columns": project.columns, "problem": ""}
    kinds_read = {kind for _, kind in encoding.inputs}
    reads_the_same = encoding.inputs == [column for column in columns if column[1] in kinds_read]
    if (
        encoding.encoder != name
        or not reads_the_same
        or is_outgrown
        or _has_changed(project, encoding)
    ):
        encoding = _new_encoding(project, name, columns)
    with locked(project.pk) as current:
        if current.encoder != project.encoder or not current.question_count:
            return None
        if encoding.pk is None:
            Encoding.objects.filter(project=project).delete()
            encoding.project = project
            encoding.save()
        elif encoding.asked_for != project.encoder:
            counters.save_revised(current)  # The same vectors count again, under a new setting.
        Encoding.objects.filter(pk=encoding.pk).update(**seen, retry_at=None)
    return encoding


def _new_encoding(project: Project, name: str, columns: list[list[str]]) -> Encoding:
    model = None if name == BUILT_IN else pretrained.cached(name)
    columns = inputs.columns_read(name, model.reads if model else BuiltIn.reads, columns)
    encoding = Encoding(encoder=name, inputs=columns, fitted_to=project.question_count)
    encoding.revision = model.revision if model else ""
    if name == BUILT_IN:
        fitted = BuiltIn.fit(inputs.texts(inputs.sample(project, SAMPLE), columns))
        encoding.parameters = pack(fitted.to_arrays())
    return encoding


def _encoder(encoding: Encoding) -> Encoder:
    if encoding.encoder == BUILT_IN:
        return BuiltIn.from_arrays(unpack(encoding.parameters))
    return _recorded_model(encoding)


def _recorded_model(encoding: Encoding) -> pretrained.Model:
    """Return the revision that made the earlier vectors, where that can still be had."""
    model = pretrained.cached(encoding.encoder)
    if encoding.revision in ("", model.revision):
        return model
    return pretrained.cached(encoding.encoder, encoding.revision)


def _has_changed(project: Project, encoding: Encoding) -> bool:
    """Whether vectors are now to be made by another model than the one that made the rest."""
    has_work = encoding.question_count < project.question_count or bool(encoding.stale)
    if encoding.encoder == BUILT_IN or not has_work:
        return False
    return _recorded_model(encoding).revision != encoding.revision


def _next_batch(project: Project, encoding: Encoding, encoder: Encoder) -> NDArray:
    first = encoding.question_count
    stop = first + min(_BATCH[encoder.reads], vectors.PAGE - first % vectors.PAGE)
    rows = Question.objects.numbered(project).filter(number__range=(first, stop - 1))
    if not (questions := list(rows.order_by("number").only("data", "media"))):
        raise Project.DoesNotExist  # It is being deleted.
    return _vectors_of(questions, encoding, encoder)


def _vectors_of(questions: list[Question], encoding: Encoding, encoder: Encoder) -> NDArray:
    read = inputs.pictures if encoder.reads == "pictures" else inputs.texts
    batch = encoder.encode(read(questions, encoding.inputs))
    if not np.isfinite(batch).all():
        raise EncoderError(f"“{encoding.encoder}” gives NaN or infinity. Choose another encoder.")
    # A deleted question has no content, but a model gives even an empty text a vector.
    return batch * np.array([bool(question.data) for question in questions])[:, None]


def _encode_stale(read: Project, encoding: Encoding, encoder: Encoder) -> bool:
    """Encode a batch of the corrected questions again. False if there is no more to do."""
    own = Encoding.objects.filter(project=read, key=encoding.key)
    if not (ids := (own.values_list("stale", flat=True).first() or [])[: _BATCH[encoder.reads]]):
        return False
    questions = list(Question.objects.numbered(read).filter(pk__in=ids))
    batch = _vectors_of(questions, encoding, encoder) if questions else ()
    with locked(read.pk) as project:
        current = own.defer("parameters").first()
        if not current or current.stale[: len(ids)] != ids or project.numbering != read.numbering:
            return False
        current.stale = current.stale[len(ids) :]
        pairs = zip(questions, batch, strict=True)
        vectors.replace(current, {q.number: row for q, row in pairs if q.pk not in current.stale})
    return True


def _store(read: Project, encoding: Encoding, batch: NDArray) -> bool:
    """Store a batch of vectors, or return False if it is no longer wanted."""
    first = encoding.question_count
    encoding.question_count += len(batch)
    added = int(batch.any(axis=1).sum())
    with locked(encoding.project_id) as project:
        unchanged = Encoding.objects.filter(
            project=project, key=encoding.key, question_count=first, asked_for=project.encoder
        )
        is_current = project.learn and project.numbering == read.numbering
        is_wanted = is_current and unchanged.update(
            question_count=encoding.question_count, vector_count=F("vector_count") + added
        )
        if is_wanted:
            vectors.write(project, encoding.key, first, batch)
    return bool(is_wanted)


def _note_problem(project: Project, problem: str) -> None:
    """Record why encoding failed, and drop vectors that another encoder or other columns made."""
    seen = {"asked_for": project.encoder, "columns": project.columns}
    with locked(project.pk) as current:
        if current.encoder != project.encoder:
            return
        encoding, _ = Encoding.objects.get_or_create(project=project, defaults=seen)
        if (encoding.asked_for, encoding.columns) != (project.encoder, project.columns):
            encoding = Encoding(encoding.pk, project=project, **seen)
            counters.save_revised(current)
        encoding.problem, encoding.retry_at = problem, timezone.now() + RETRY
        encoding.save()
