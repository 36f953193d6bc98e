"""API tokens. A secret is shown once, and only its hash is kept."""

import hashlib
import secrets

from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import Token, User

PREFIX_LENGTH = 8


def issue(user: User, name: str = "") -> str:
    """Make a token and return its secret."""
    secret = secrets.token_hex(24)
    Token.objects.create(
        user=user, name=name, digest=_digest(secret), prefix=secret[:PREFIX_LENGTH]
    )
    return secret


def live(user: User) -> QuerySet[Token]:
    return user.tokens.filter(revoked_at=None).order_by("-pk")


def revoke(user: User, token_id: int) -> bool:
    """Revoke one token, and return whether the user had it."""
    return live(user).filter(pk=token_id).update(revoked_at=timezone.now()) > 0


def revoke_all(user: User) -> int:
    return live(user).update(revoked_at=timezone.now())


def user_of(authorization: str) -> User | None:
    """Return the user whom an `Authorization: Token …` header stands for.

    It is None if the token is unknown, or its holder is locked out or has lapsed.
    """
    scheme, _, secret = authorization.strip().partition(" ")
    if scheme.lower() not in ("token", "bearer"):
        return None
    holders = User.objects.filter(
        is_active=True, tokens__digest=_digest(secret.strip()), tokens__revoked_at=None
    )
    return next((user for user in holders if not user.has_lapsed), None)


def _digest(secret: str) -> str:
    # A secret has 192 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
