"""Which account a person at the provider has here.

Only the issuer and the subject find an account. An address never does, even one that the provider
has verified: nobody has verified ours, so anyone invited could have typed a colleague's.
"""

import logging
import re
import secrets
import unicodedata
from collections.abc import Iterable
from datetime import datetime, timedelta

from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from crowdplatform.accounts.models import Identity, User
from crowdplatform.accounts.sign_on.provider import (
    REFRESH_TOKEN,
    Claims,
    Provider,
    Rule,
    verified_email,
)

logger = logging.getLogger(__name__)

#: How long a person's sessions, password and tokens work after the provider has vouched for them.
WORD_HOLDS = timedelta(days=1)
#: How often the provider is asked about a person who has API tokens.
RENEWED_AFTER = timedelta(hours=1)
_NAME_LENGTH, _SUBJECT_LENGTH, _EMAIL_LENGTH = 60, 255, 254


def recognise(provider: Provider, claims: Claims) -> User | None:
    """Return the person's account, brought up to date, or None. Refuse one who may not enter."""
    subject = claims["sub"]
    if not (
        isinstance(subject, str) and 0 < len(subject) <= _SUBJECT_LENGTH and subject.isprintable()
    ):
        raise ValidationError(_("Your organisation did not sign you in."))
    user = User.objects.filter(
        identities__issuer=claims["iss"], identities__subject=subject
    ).first()
    _log_doubts(provider, claims)
    if user:  # Even if they are then refused, so that their API tokens stop at once.
        _update(user, provider, claims)
    if user and user.is_active and not user.has_lapsed:
        return user
    if not user and provider.admits(claims):
        return None
    if not provider.admits(claims) and _withheld(provider.rules, claims):
        raise ValidationError(
            _("Single sign-on is not working. Try again later, or tell the site's administrator.")
        )
    raise ValidationError(_("You have no access to this site. Ask its administrator."))


def roles_in_doubt(user: User, provider: Provider, claims: Claims) -> bool:
    """Whether the person is no requester, but a withheld claim might have made them one."""
    return not user.is_requester and bool(_withheld(provider.role_rules.values(), claims))


def may_have_account(claims: Claims) -> bool:
    """Whether an account with a password has their name or address. That proves nothing."""
    alike = Q(username__iexact=_username(claims))
    if email := _email(claims):
        alike |= Q(email__iexact=email)
    accounts = User.objects.filter(alike, is_active=True, identities=None)
    return any(account.has_usable_password() for account in accounts)


def create(provider: Provider, claims: Claims) -> User:
    name = _username(claims)
    if User.objects.filter(username__iexact=name).exists():
        name = f"{name}-{secrets.token_hex(2)}"
    try:
        with transaction.atomic():
            return connect(User.objects.create_user(name), provider, claims)
    except (IntegrityError, ValidationError):  # Their other tab came first, or a namesake did.
        if user := recognise(provider, claims):
            return user
        raise ValidationError(_("Someone has just taken that name.")) from None


def connect(user: User, provider: Provider, claims: Claims) -> User:
    """Connect an account whose holder has shown that it is theirs. Its password then ends."""
    was_requester, was_administrator = user.is_requester, user.is_superuser
    try:
        with transaction.atomic():
            Identity.objects.create(user=user, issuer=claims["iss"], subject=claims["sub"])
            user.set_unusable_password()
            user.vouched_until = None
            user.save(update_fields=["password"])
            _update(user, provider, claims)
            if user.is_requester < was_requester or user.is_superuser < was_administrator:
                logger.warning("%s was not connected: no sign-on rule gives them their role.", user)
                raise ValidationError(
                    _(
                        "Connecting would take away this account's role, so nothing was changed. "
                        "Ask the site's administrator."
                    )
                )
    except IntegrityError:
        raise ValidationError(_("One of the two accounts is connected already.")) from None
    return user


def _update(user: User, provider: Provider, claims: Claims) -> None:
    """Store what the provider says of the person, and how long its word holds.

    Where a claim was withheld, the earlier word stands until it runs out, and is not extended.
    """
    now = timezone.now()
    earlier_word_holds = user.vouched_until is not None and user.vouched_until > now
    until: datetime | None = now + WORD_HOLDS
    for field, rule in provider.role_rules.items():
        is_given = rule.matches(claims)
        if not is_given and getattr(user, field) and rule.withheld(claims) and earlier_word_holds:
            until = user.vouched_until
        else:
            setattr(user, field, is_given)
    if not provider.admits(claims):
        is_in_doubt = earlier_word_holds and _withheld(provider.rules, claims)
        until = user.vouched_until if is_in_doubt else now
    user.vouched_until, user.email = until, _email(claims) or user.email
    user.save(update_fields=["email", "vouched_until", *provider.role_rules])
    if refresh_token := claims.get(REFRESH_TOKEN):
        identity = user.identities.filter(issuer=claims["iss"])
        identity.update(refresh_token=refresh_token, renew_at=now + RENEWED_AFTER)


def _withheld(rules: Iterable[Rule], claims: Claims) -> set[str]:
    return {claim for rule in rules if not rule.matches(claims) for claim in rule.withheld(claims)}


def _log_doubts(provider: Provider, claims: Claims) -> None:
    for claim in _withheld(provider.rules, claims):
        logger.warning(
            "The provider did not send the claim %s of %s, so no rule that reads it can match. "
            "Entra ID sends at most 200 groups: have it send only those assigned to this site.",
            claim,
            _username(claims),
        )
    if any(rule.names_unverified_email(claims) for rule in provider.rules):
        logger.warning(
            "A sign-on rule names %r, but the provider has not verified that address. On Entra ID, "
            "add the optional claim xms_edov to the ID token, or write the rule with roles or oid.",
            claims["email"],
        )


def _email(claims: Claims) -> str:
    email = verified_email(claims)
    return email if len(email) <= _EMAIL_LENGTH and email.isprintable() else ""


def _username(claims: Claims) -> str:
    for offered in (claims.get("preferred_username"), _email(claims), claims.get("name")):
        text = unicodedata.normalize("NFKC", offered) if isinstance(offered, str) else ""
        if name := re.sub(r"[^\w.@+-]+", "-", text).strip("-")[:_NAME_LENGTH]:
            return name
    return "user"
