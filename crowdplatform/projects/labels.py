"""Editing a project's labels while it runs."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.projects import checks, counters, history
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from taxonomy.models import Taxonomy


@contextmanager
def editing_labels(project: Project, actor: User, message: str) -> Iterator[Taxonomy]:
    """Wrap an edit. It is undone if the project's settings no longer work after it."""
    with locked(project.pk) as current:
        yield current.taxonomy
        current.labels_version = uuid.uuid4()
        if len(current.labels) - len(current.labels.retired) < 2:
            raise ValidationError("Workers need at least two labels to choose from.")
        checks.check_settings(current)
        history.log(current, actor, message)
        counters.save_revised(current)
    project.labels_version, project.revision = current.labels_version, current.revision
