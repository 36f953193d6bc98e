"""From SQLite to PostgreSQL. `dumpdata` would round times, and take hours over a large site."""

from django.apps import apps
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper


@transaction.atomic
def copy_to_postgresql(source: BaseDatabaseWrapper) -> None:
    """Replace every table's rows with the source's, keeping their ids."""
    target = connections[DEFAULT_DB_ALIAS]
    quote = target.ops.quote_name
    models = [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy
    ]
    with target.cursor() as cursor, target.wrap_database_errors:
        # Migrating made permissions and content types, under other ids than the source's.
        cursor.execute(f"TRUNCATE {', '.join(quote(model._meta.db_table) for model in models)}")
        # In any order, because foreign keys are checked at the commit.
        for model in models:
            fields = model._meta.local_concrete_fields
            columns = ", ".join(quote(str(field.column)) for field in fields)
            rows = model._base_manager.using(source.alias).order_by()
            with cursor.copy(f"COPY {quote(model._meta.db_table)} ({columns}) FROM STDIN") as copy:
                for row in rows.values_list(*(field.attname for field in fields)).iterator(100):
                    values = zip(fields, row, strict=True)
                    copy.write_row([field.get_db_prep_save(v, target) for field, v in values])
        for statement in target.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
        cursor.execute("ANALYZE")
