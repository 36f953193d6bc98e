"""Freezing what a project has learnt so far. This is the only part that needs a site."""

import hashlib
import io
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import FileResponse

import crowdplatform
from assignment import Fit
from assignment.arrays import Arrays, prefixed, unprefixed
from assignment.content.predictor import Predictor
from assignment.quality.sources import CONTENT
from crowdplatform.classifier import archive, fields, narrowing
from crowdplatform.classifier.classifier import Classifier
from crowdplatform.learning import progress, vectors
from crowdplatform.learning.encoders import BUILT_IN, OWN_VECTORS
from crowdplatform.learning.encoders.builtin import SAMPLE, BuiltIn
from crowdplatform.learning.models import Encoding
from crowdplatform.projects.models import Field, Project
from crowdplatform.projects.packing import Corrupt, unpack
from crowdplatform.results import predictors, snapshots
from crowdplatform.results.models import Snapshot
from crowdplatform.results.refit.catching_up import catch_up
from crowdplatform.results.refit.summary import Summary

_NOT_READY = "The classifier is being made again. Try again in a moment."


def current(project: Project) -> Classifier:
    """Return the classifier of the latest refit, or refuse with the reason why there is none."""
    if not project.learn:
        raise ValidationError("Learning is off, so there is no classifier. Turn it on in Settings.")
    catch_up(project)
    snapshot_id = snapshots.in_force(project).values_list("pk", flat=True).first()
    if snapshot_id and (key := _key_of_shown_columns(project)):
        try:
            return _frozen(snapshot_id, key, project.fields_version, project.name)
        except (Snapshot.DoesNotExist, Encoding.DoesNotExist, Corrupt):
            raise ValidationError(_NOT_READY, code="busy") from None
        except _NothingLearnt:
            pass
    status = progress.read(project)
    if status.state == progress.State.ENCODING:
        raise ValidationError("The questions are being encoded. Try again later.", code="busy")
    raise ValidationError(
        status.problem
        or "There is no classifier yet: content does not predict the answers better than guessing. "
        "It needs more answers, and a field of one label, of tags or of a rating."
    )


def _key_of_shown_columns(project: Project) -> UUID | None:
    """Return the key of the vectors in force, or refuse if they are of a column now hidden."""
    if not (key := vectors.key_in_force(project)):
        return None
    read = Encoding.objects.filter(project=project, key=key).values_list("inputs", flat=True)
    hidden = {column["name"] for column in project.columns if column["hidden"]}
    if any(name in hidden for name, _ in read.first() or ()):
        if problem := progress.read(project).problem:
            raise ValidationError(problem)
        raise ValidationError(_NOT_READY, code="busy")
    return key


def download(project: Project) -> FileResponse:
    classifier = current(project)
    content = io.BytesIO(b"".join(archive.write(classifier.card, classifier.arrays)))
    headers = {"Cache-Control": "no-store"}
    return FileResponse(content, as_attachment=True, filename="classifier.zip", headers=headers)


class _NothingLearnt(Exception):
    """No field of the snapshot has learnt from the vectors that are in force."""


@lru_cache(maxsize=4)
def _frozen(snapshot_id: UUID, key: UUID, fields_version: UUID, name: str) -> Classifier:
    """The arguments are all that the classifier depends on, so the process can keep it."""
    snapshot = Snapshot.objects.defer("workers").get(pk=snapshot_id)
    project, encoding = snapshot.project, Encoding.objects.get(project=snapshot.project, key=key)
    stored = snapshots.opened(snapshot.pk, snapshot.model)
    if stored is None or snapshot.basis != snapshots.basis(project):
        raise Snapshot.DoesNotExist
    if not (learnt := predictors.read(project, stored, key)):
        raise _NothingLearnt

    parameters = unpack(encoding.parameters) if encoding.parameters else {}
    if encoding.encoder == BUILT_IN:
        fitted_to = min(encoding.fitted_to - project.deleted_count, SAMPLE)
        encoder, learnt = narrowing.narrowed(BuiltIn.from_arrays(parameters), fitted_to, learnt)
        parameters = encoder.to_arrays()
    arrays = prefixed("encoder", parameters)
    for own, predictor in learnt.items():
        fit = Fit.from_arrays(project.fields[own].task, unprefixed(own, stored))
        arrays |= prefixed(f"fields.{own}", fields.learnt_by(fit, predictor))
    card = {
        "format": archive.FORMAT,
        "version": _digest(arrays),
        "crowdplatform": crowdplatform.__version__,
        "project": name,
        "learnt_at": snapshot.created_at.isoformat(timespec="seconds"),
        "encoder": _encoder_card(encoding, learnt),
        "fields": [
            _field_card(project, field, Summary.from_json(snapshot.summary[field.key]))
            if field.key in learnt
            else {"key": field.key, "title": str(field), "kind": field.kind, "is_learnt": False}
            for field in project.fitted_fields
        ],
    }
    is_allowed = encoding.encoder in settings.ENCODERS
    return Classifier(card, arrays, encoding.encoder if is_allowed else None)


def _encoder_card(encoding: Encoding, learnt: Mapping[str, Predictor]) -> dict[str, Any]:
    name = encoding.encoder
    is_folder = name not in (BUILT_IN, OWN_VECTORS) and Path(name).is_dir()
    return {
        # Where the site keeps a model's folder is the operator's business.
        "name": Path(name).name if is_folder or Path(name).is_absolute() else name,
        "is_folder": is_folder,
        "revision": encoding.revision,
        "reads": "vectors" if name == OWN_VECTORS else encoding.inputs[0][1],
        "columns": [column for column, _ in encoding.inputs],
        "dimensions": len(next(iter(learnt.values())).weights),
    }


def _field_card(project: Project, field: Field, figures: Summary) -> dict[str, Any]:
    labels, target, condition = [], None, field.shown_if
    if field.type.has_labels:
        own = field.labels
        labels = [
            {"name": name, "parent": own.public[parent] if parent >= 0 else None, "path": path}
            for name, parent, path in zip(own.public, own.tree.parent, own.paths, strict=True)
        ]
        target = own.shown(field.target_label_id) if field.target_label_id else None
    if condition:
        earlier = project.fields[condition["field"]]
        condition = {"field": earlier.key, "value": earlier.type.public(condition["value"])}
    content = figures.content or {}
    audit = next((each for each in figures.sources if each.kind == CONTENT), None)
    return {
        "key": field.key,
        "title": str(field),
        "kind": field.kind,
        "is_learnt": True,
        "labels": labels,
        "options": field.options,
        "shown_if": condition,
        "target_label": target,
        **{name: getattr(field, name) for name in ("metric", "method", "f_alpha", "sigma", "beta")},
        "learnt_from": content["learnt_from"],
        "held_out": {"size": content["tested"]} | {n: content[n] for n in ("agreement", "chance")},
        "audit": audit and {"accuracy": audit.alone, "size": audit.size},
    }


def _digest(arrays: Arrays) -> str:
    digest = hashlib.sha256()
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()[:12]
