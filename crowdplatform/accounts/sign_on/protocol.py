"""The authorization code flow, with PKCE.

Authlib checks the state, and the ID token's signature, issuer, audience, expiry and nonce.
"""

import logging
from base64 import urlsafe_b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import MismatchingStateError
from authlib.integrations.django_client import DjangoOAuth2App, OAuth
from authlib.oauth2.rfc6749 import OAuth2Token
from cryptography.fernet import Fernet, InvalidToken
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from joserfc.errors import JoseError
from requests import RequestException

from crowdplatform.accounts.sign_on.provider import INCOMPLETE, REFRESH_TOKEN, Claims, Provider

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5
#: The code of the refusal for a reply that this browser did not ask for, or has used already.
STALE = "stale"
_FAULTS = (AuthlibBaseError, JoseError, RequestException, RuntimeError, ValueError)


def begin(provider: Provider, request: HttpRequest, destination: str) -> str:
    """Return the address at the provider to send the browser to."""
    client, callback = _client(provider), request.build_absolute_uri(reverse("accounts:signed-on"))
    with _explained():
        attempt = client.create_authorization_url(callback)
    client.save_authorize_data(request, redirect_uri=callback, destination=destination, **attempt)
    return str(attempt["url"])


def destination(provider: Provider, request: HttpRequest) -> str:
    """Return the page that this tab set out for. Call it before `finish`, which forgets that."""
    attempt = _client(provider).framework.get_state_data(request.session, request.GET.get("state"))
    return attempt["destination"] if attempt else ""


def finish(provider: Provider, request: HttpRequest) -> Claims:
    """Return the provider's claims about the visitor whom it has sent back."""
    if request.GET.get("error") == "access_denied":
        raise ValidationError(_("Your organisation did not sign you in."))
    client = _client(provider)
    with _explained():
        token = client.authorize_access_token(request)
        if not (token.get("id_token") and token.get("userinfo")):
            raise ValueError("The provider sent no ID token.")
    return _with_userinfo(client, token) | {REFRESH_TOKEN: _encrypted(token.get("refresh_token"))}


def ask_again(provider: Provider, issuer: str, subject: str, refresh_token: str) -> Claims | None:
    """Return the claims about an absent person, or None if their refresh token is dead."""
    client, person = _client(provider), {"iss": issuer, "sub": subject}
    with _explained():
        if client.load_server_metadata().get("issuer") != issuer:
            return None  # The operator has changed providers, and this one must not see the token.
        try:
            secret = _cipher().decrypt(refresh_token).decode()
            token = client.fetch_access_token(grant_type="refresh_token", refresh_token=secret)
        except InvalidToken:  # The site's secret key has changed.
            return None
        except AuthlibBaseError as error:
            if error.error == "invalid_grant":
                return None
            raise
        signed = client.parse_refreshed_id_token(token, person | {"aud": provider.client_id})
    token["userinfo"] = signed or person | {INCOMPLETE: True}
    # Some providers replace the refresh token each time that it is used.
    latest = token.get("refresh_token") or secret
    return _with_userinfo(client, token) | {REFRESH_TOKEN: _encrypted(latest)}


def _encrypted(secret: str | None) -> str:
    return _cipher().encrypt(secret.encode()).decode() if secret else ""


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("refresh token", "", algorithm="sha256").digest()))


def _with_userinfo(client: DjangoOAuth2App, token: OAuth2Token) -> dict[str, Any]:
    """Return the ID token's claims, with those from the provider's userinfo endpoint.

    Many providers keep groups and addresses out of the ID token, and give them when asked.
    """
    signed = dict(token["userinfo"])
    if "userinfo_endpoint" not in client.server_metadata:
        return signed
    try:
        more = dict(client.userinfo(token=token))
    except _FAULTS as error:
        logger.warning("The provider's userinfo failed. The ID token is used: %.500r", str(error))
        return signed | {INCOMPLETE: True}
    if signed.get("email", more.get("email")) != more.get("email"):
        more.pop("email_verified", None)  # It is about another address.
    return more | signed


def check(provider: Provider) -> str:
    """Return why the provider's description of itself cannot be used, or an empty string."""
    try:
        _client(provider).load_server_metadata()
    except _FAULTS as error:
        return str(error)
    return ""


class _Client(DjangoOAuth2App):
    def fetch_jwk_set(self, force: bool = False) -> Any:
        """Fetch the keys each time, since a key may be withdrawn, or replaced under its id."""
        return super().fetch_jwk_set(force=True)


@cache
def _client(provider: Provider) -> DjangoOAuth2App:
    """Return the OpenID Connect client for a provider.

    The client keeps the provider's description of itself, once it has fetched that.
    """
    return OAuth().register(
        "provider",
        client_cls=_Client,
        client_id=provider.client_id,
        client_secret=provider.client_secret or None,
        server_metadata_url=provider.metadata_url,
        client_kwargs={
            "scope": provider.scopes,
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )


@contextmanager
def _explained() -> Iterator[None]:
    """Turn a failed sign-on into advice for the visitor, and log its cause for the operator."""
    try:
        yield
    except MismatchingStateError:
        raise ValidationError(_("That sign-in has expired. Try again."), STALE) from None
    except _FAULTS as error:
        logger.warning("Single sign-on failed: %.500r", str(error))
        raise ValidationError(
            _("Single sign-on is not working. Try again later, or tell the site's administrator.")
        ) from None
