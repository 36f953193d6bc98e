"""The shorthand of the API and the project form, which is translated here and nowhere else.

`labels` stands for one choice field keyed `label`. A project's `metric`, and the settings that go
with it, stand for those of its main field.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from django.core.exceptions import ValidationError

from assignment.kinds import KINDS
from crowdplatform.accounts.models import User
from crowdplatform.projects.fields.field_specs import METRIC_SETTINGS
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

SETTINGS = (*setup.SETTINGS, *METRIC_SETTINGS)

#: The one field of a project that matches records. Its labels are always in this order.
_MATCHING_FIELD = {
    "key": "label",
    "title": "Are these two records the same thing?",
    "labels": [NewLabel("same"), NewLabel("different")],
    "metric": "fscore",
    "target_label": "same",
}


def create(
    owner: User,
    labels: Sequence[NewLabel] = (),
    *,
    specs: Sequence[Mapping[str, Any]] | None = None,
    **settings: Any,
) -> Project:
    """Make a project from `labels`, or else from the `specs` of its fields.

    A project that is to `match` records needs neither.
    """
    own, of_main = _split(settings)
    if settings.get("match"):
        specs = [_MATCHING_FIELD]
    elif specs is None:
        specs, of_main = [{"key": "label"}], of_main | {"labels": labels}
    main = next((at for at, spec in enumerate(specs) if _is_inferred(spec)), 0)
    specs = [{**spec, **of_main} if at == main else spec for at, spec in enumerate(specs)]
    try:
        return setup.create(owner, specs, **own)
    except ValidationError as error:
        if not hasattr(error, "error_dict"):
            raise
        # A refusal is filed under the name that the caller used.
        names = (*METRIC_SETTINGS, "labels") if "labels" in of_main else of_main
        used = {f"fields.{main}.{name}": name for name in names}
        raise ValidationError({used.get(k, k): v for k, v in error.error_dict.items()}) from None


def update(project: Project, actor: User, **settings: Any) -> Project:
    own, of_main = _split(settings)
    return setup.update(project, actor, {project.main_field.key: of_main} if of_main else {}, **own)


def settings_of(project: Project) -> dict[str, Any]:
    """Return the value of each of `SETTINGS`, in the form that `update` takes."""
    field = project.main_field
    of_main = {name: getattr(field, name) for name in METRIC_SETTINGS if name != "target_label"}
    target = field.target_label_id and field.labels.shown(field.target_label_id)
    return setup.settings_of(project) | of_main | {"target_label": target}


def _split(settings: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the project's own settings, and those of its main field."""
    of_main = {name: value for name, value in settings.items() if name in METRIC_SETTINGS}
    return {name: value for name, value in settings.items() if name not in of_main}, of_main


def _is_inferred(spec: Mapping[str, Any]) -> bool:
    kind = KINDS.get(spec.get("kind", "choice"))
    return kind is not None and kind.is_inferred
