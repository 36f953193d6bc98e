"""Finding the account of a session. Every request does it, so the query is built only once."""

from django.contrib.auth.backends import ModelBackend
from django.db.models import QuerySet

from crowdplatform.accounts.models import User
from crowdplatform.prepared import Prepared


@Prepared
def _active(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


# Each stored session names this class by its path, so moving it would sign everybody out.
class Backend(ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return next((user for user in _active(user_id) if not user.has_lapsed), None)
