"""Reading a session from the database. Every request does it, so the query is built only once."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.prepared import Prepared


@Prepared
def _unexpired(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


# Django signs a session with this class's name, so another name would sign everybody out.
class SessionStore(db.SessionStore):
    def _get_session_from_db(self) -> Session | None:
        for session in _unexpired(self.session_key or "", timezone.now()):
            return session
        self._session_key = None
        return None
