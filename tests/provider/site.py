"""An OpenID Connect provider, run as `python -m tests.provider.site PORT FOLDER`.

The protocol is Django OAuth Toolkit's, which shares no code with our client and insists on PKCE.
Only signing in is made up: a visitor says who they are.
"""

import json
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse, JsonResponse
from django.urls import include, path
from jwcrypto.jwk import JWK
from waitress import create_server

PORT, FOLDER = sys.argv[1:]
FORM = """<!doctype html><title>Example ID</title><link rel="icon" href="data:,">
<form method="post"><label>Subject <input name="sub"></label><button>Authorize</button></form>"""
CLAIMS = {}
JWK.thumbprint = lambda *_: "the-key"  # The toolkit takes a key's id from this.


def new_key():
    return JWK.generate(kty="RSA").export_to_pem(True, None).decode()


settings.configure(
    ALLOWED_HOSTS=["127.0.0.1"],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": f"{FOLDER}/db"}},
    INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes", "oauth2_provider"],
    OAUTH2_PROVIDER={
        "OAUTH2_VALIDATOR_CLASS": "__main__.Validator",
        "OIDC_ENABLED": True,
        "OIDC_RSA_PRIVATE_KEY": new_key(),
        "SCOPES": dict.fromkeys(["openid", "profile", "email"], ""),
    },
    ROOT_URLCONF="__main__",
    SECRET_KEY="throwaway",
)
django.setup()

from django.contrib.auth.models import User  # noqa: E402
from django.utils import timezone  # noqa: E402
from oauth2_provider.models import Application  # noqa: E402
from oauth2_provider.oauth2_validators import OAuth2Validator  # noqa: E402
from oauth2_provider.settings import oauth2_settings  # noqa: E402
from oauth2_provider.views import AuthorizationView  # noqa: E402


class Validator(OAuth2Validator):
    """As at many providers, the groups are not in the ID token, and have to be asked for."""

    oidc_claim_scope = None

    def get_additional_claims(self, request):
        claims = CLAIMS[request.user.username]
        return {name: claims[name] for name in claims if name != "groups"}

    def get_userinfo_claims(self, request):
        claims = CLAIMS[request.user.username]
        if claims.get("breaks_userinfo"):
            raise RuntimeError("The directory is down.")
        return claims


def register(request):
    client = Application.objects.create(
        algorithm="RS256",
        authorization_grant_type="authorization-code",
        client_type="confidential",
        hash_client_secret=False,
        redirect_uris=json.load(request)["redirect_uri"],
        skip_authorization=True,
    )
    return JsonResponse({"client_id": client.client_id, "client_secret": client.client_secret})


def set_claims(request):
    claims = json.load(request)
    CLAIMS[claims["sub"]] = claims
    User.objects.get_or_create(username=claims["sub"], defaults={"last_login": timezone.now()})
    return JsonResponse({})


def remove(request):
    User.objects.filter(username=json.load(request)["sub"]).delete()
    return JsonResponse({})


def replace_key(request):
    """The new key has the old one's id, as at providers that name their only key by hand."""
    oauth2_settings.OIDC_RSA_PRIVATE_KEY = new_key()
    return JsonResponse({})


def authorize(request):
    """It keeps no session, so each visit can be as someone else."""
    if request.method == "GET":
        return HttpResponse(FORM)
    request.user, request.method = User.objects.get(username=request.POST["sub"]), "GET"
    return AuthorizationView.as_view()(request)


urlpatterns = [
    path("clients/", register),
    path("claims/", set_claims),
    path("remove/", remove),
    path("key/", replace_key),
    path("authorize/", authorize),
    path("", include("oauth2_provider.urls")),
]

call_command("migrate", verbosity=0)
server = create_server(get_wsgi_application(), listen=f"127.0.0.1:{PORT}")
print("Ready", flush=True)
server.run()
