"""The background job that keeps a person's API tokens alive while the provider vouches for them."""

import logging
from contextlib import suppress

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db.models import QuerySet
from django.utils import timezone

from crowdplatform.accounts.models import Identity, Token
from crowdplatform.accounts.sign_on import identities, protocol

logger = logging.getLogger(__name__)


def due() -> QuerySet[Identity]:
    if not settings.SIGN_ON:
        return Identity.objects.none()
    holders = Token.objects.filter(revoked_at=None).values("user")
    return Identity.objects.filter(
        renew_at__lte=timezone.now(), user__in=holders, user__is_active=True
    )


def renew(identity_id: int) -> None:
    """Ask the provider about the person, and act on its reply as if they had signed on."""
    provider, identity = settings.SIGN_ON, due().filter(pk=identity_id).first()
    if not (provider and identity):
        return
    # If the person signs on meanwhile, their newer refresh token is left alone.
    unchanged = Identity.objects.filter(pk=identity.pk, refresh_token=identity.refresh_token)
    unchanged.update(renew_at=timezone.now() + identities.RENEWED_AFTER)
    # A provider that fails is logged, and asked again later. A refused person has now lapsed.
    with suppress(ValidationError):
        person = identity.issuer, identity.subject, identity.refresh_token
        if claims := protocol.ask_again(provider, *person):
            identities.recognise(provider, claims)
        else:
            unchanged.update(refresh_token="", renew_at=None)
            logger.warning(
                "The provider no longer answers for %s, whose API tokens stop at %s unless they "
                "sign on again.",
                identity.user,
                identity.user.vouched_until,
            )
