"""Noticing a connection pooler, such as PgBouncer, which may give each transaction another session.

A server-side cursor belongs to its session. So the settings turn them off, and they are turned on
once a connection proves to be direct. Without them, a long read is held in memory.
"""

from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper

from crowdplatform import sql


def choose_cursors(connection: BaseDatabaseWrapper, **_: Any) -> None:
    if connection.vendor == "postgresql":
        connection.settings_dict["DISABLE_SERVER_SIDE_CURSORS"] = sql.is_pooled(connection)
