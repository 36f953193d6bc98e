"""The operator's provider, and the rules by which its claims give roles.

The settings import this, so it uses no models.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

Claims = Mapping[str, Any]
#: We add this claim when the ID token or the userinfo did not come, so others may be missing.
INCOMPLETE = "_incomplete"
#: We add this claim to carry the encrypted refresh token, which is empty if none was given.
REFRESH_TOKEN = "_refresh_token"


@dataclass(frozen=True)
class Rule:
    """A test of claims, such as `groups=leads; realm_access.roles=admin`. One match is enough."""

    terms: tuple[tuple[str, str], ...]

    @classmethod
    def parse(cls, text: str) -> Self:
        # Semicolons part the terms, because the names of LDAP groups have commas.
        split = (term.partition("=") for term in text.split(";") if term.strip())
        terms = tuple((claim.strip(), value.strip()) for claim, _, value in split)
        if not terms or not all(claim and value for claim, value in terms):
            raise ValueError(text)
        return cls(terms)

    def matches(self, claims: Claims) -> bool:
        return any(_has(claims, claim, value) for claim, value in self.terms)

    def withheld(self, claims: Claims) -> set[str]:
        """Return the claims that this rule reads, and that the provider has but did not send."""
        return {claim for claim, _ in self.terms if _is_withheld(claims, claim)}

    def names_unverified_email(self, claims: Claims) -> bool:
        """Whether the rule would match the address, if only the provider had verified it."""
        as_verified = {"email": claims.get("email"), "email_verified": True}
        return self.matches(as_verified) and not self.matches(claims)


@dataclass(frozen=True)
class Provider:
    issuer: str
    client_id: str
    client_secret: str
    #: What the sign-in button calls it. It may be empty.
    name: str
    scopes: str
    #: Without a rule, everyone is allowed, and a role is given by hand.
    allowed: Rule | None
    requesters: Rule | None
    administrators: Rule | None

    def __post_init__(self) -> None:
        url = urlsplit(self.issuer)
        if url.scheme != "https" and url.hostname not in ("localhost", "127.0.0.1", "::1"):
            raise ImproperlyConfigured(
                "CROWDPLATFORM_OIDC_ISSUER is not HTTPS, which only a provider on this machine "
                "may do without."
            )
        if not self.client_id:
            raise ImproperlyConfigured(
                "CROWDPLATFORM_OIDC_CLIENT_ID is missing. Register this site with the provider, "
                "which then gives you one."
            )
        if "openid" not in self.scopes.split():
            raise ImproperlyConfigured(
                "CROWDPLATFORM_OIDC_SCOPES lacks openid. Part the scopes by spaces."
            )

    def __repr__(self) -> str:
        """The secret is left out, since Django's debug page lists the settings."""
        return f"<Provider {self.issuer}>"

    @property
    def metadata_url(self) -> str:
        return f"{self.issuer.rstrip('/')}/.well-known/openid-configuration"

    @property
    def role_rules(self) -> dict[str, Rule]:
        """The rules that give roles, by the field of `User` that each decides."""
        rules = {"is_staff": self.requesters, "is_superuser": self.administrators}
        return {field: rule for field, rule in rules.items() if rule}

    @property
    def rules(self) -> list[Rule]:
        return [rule for rule in (self.allowed, self.requesters, self.administrators) if rule]

    def admits(self, claims: Claims) -> bool:
        return self.allowed is None or any(rule.matches(claims) for rule in self.rules)


def verified_email(claims: Claims) -> str:
    """Return the person's address if the provider has verified it, or else an empty string."""
    email = claims.get("email")
    # Entra ID has no `email_verified`. Its optional `xms_edov` says that the owner of the address's
    # domain is verified. Some providers send the flag as text.
    is_verified = str(claims.get("email_verified", claims.get("xms_edov"))).lower() in ("true", "1")
    return email if is_verified and isinstance(email, str) else ""


def _has(claims: Claims, claim: str, value: str) -> bool:
    if claim == "email":
        return verified_email(claims).lower() == value.lower()
    found = _look_up(claims, claim)
    return any(
        value == (str(each).lower() if isinstance(each, bool) else str(each))
        for each in (found if isinstance(found, list) else [found])
        if each is not None
    )


def _is_withheld(claims: Claims, claim: str) -> bool:
    if _look_up(claims, "email_verified" if claim == "email" else claim) is not None:
        return False
    # A provider may send a pointer in place of a claim (OpenID Connect Core, section 5.6.2).
    # Entra ID does that, or sends `hasgroups`, for a person who is in over 200 groups.
    is_elsewhere = _look_up(claims.get("_claim_names"), claim) is not None
    return is_elsewhere or INCOMPLETE in claims or (claim == "groups" and "hasgroups" in claims)


def _look_up(claims: Any, claim: str) -> Any:
    """Return a claim's value, or None.

    A dot leads into a nested claim, unless it is part of the name, as in a URL.
    """
    if not isinstance(claims, Mapping):
        return None
    if claim in claims:
        return claims[claim]
    outer, _, inner = claim.partition(".")
    return _look_up(claims.get(outer), inner) if inner else None
