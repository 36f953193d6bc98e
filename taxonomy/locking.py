"""The one lock on a taxonomy, and reading labels under it.

django-mptt works out each write from the bounds on the nodes that it is handed, so a node read
before another write corrupts the tree. Edits therefore take ids, and read nodes only in here.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import ValidationError
from django.db import transaction

from taxonomy.models import Label, Taxonomy


@contextmanager
def locked(taxonomy: Taxonomy) -> Iterator[None]:
    with transaction.atomic():
        # SQLite ignores this, but its transactions begin by taking the only write lock.
        Taxonomy.objects.select_for_update(no_key=True).get(pk=taxonomy.pk)
        yield


def read(taxonomy: Taxonomy, label_id: int) -> Label:
    label = taxonomy.listed.filter(pk=label_id).first()
    if label is None:
        raise ValidationError("That label has been merged or deleted.")
    return label


def read_parent(taxonomy: Taxonomy, parent_id: int | None) -> Label:
    """Return a label as `read` does, or the tree's nameless root if `parent_id` is None."""
    return taxonomy.labels.get(parent=None) if parent_id is None else read(taxonomy, parent_id)
