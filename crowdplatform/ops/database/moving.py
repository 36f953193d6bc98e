"""Copying a site from SQLite to PostgreSQL. `dumpdata` would round times, and take hours."""

from django.apps import apps
from django.db import transaction
from django.db.backends.base.base import BaseDatabaseWrapper

from crowdplatform import sql


@transaction.atomic
def copy_to_postgresql(source: BaseDatabaseWrapper) -> None:
    """Replace every table's rows with the source's, keeping their ids."""
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    ]
    # Migrating made permissions and content types, under other ids than the source's.
    sql.replace_tables(models, source.alias)
