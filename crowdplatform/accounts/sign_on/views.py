"""To the provider and back, and the page on which an older account is connected."""

import time
from collections.abc import Callable
from datetime import timedelta
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords import forms
from crowdplatform.accounts.sign_on import identities, protocol
from crowdplatform.accounts.sign_on.provider import Provider
from crowdplatform.accounts.views import first_page

#: How long the provider's word holds while the visitor decides which account is theirs.
TIME_TO_CONNECT = timedelta(minutes=10)
_NEWCOMER_KEY = "sign_on_newcomer"


def _with_provider(
    view: Callable[[HttpRequest, Provider], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    @wraps(view)
    def given_provider(request: HttpRequest) -> HttpResponse:
        return view(request, settings.SIGN_ON) if settings.SIGN_ON else redirect(settings.LOGIN_URL)

    return never_cache(given_provider)


@_with_provider
def start(request: HttpRequest, provider: Provider) -> HttpResponse:
    """Send the visitor to the provider. A link leads here, as the CSP keeps forms on this site."""
    destination = request.GET.get("next", "")
    if not url_has_allowed_host_and_scheme(destination, request.get_host(), request.is_secure()):
        destination = ""
    try:
        return HttpResponseRedirect(protocol.begin(provider, request, destination))
    except ValidationError as refusal:
        return _turn_back(request, refusal, destination)


@_with_provider
def callback(request: HttpRequest, provider: Provider) -> HttpResponse:
    destination = protocol.destination(provider, request)
    try:
        claims = protocol.finish(provider, request)
        user = identities.recognise(provider, claims)
        has_password = request.user.is_authenticated and request.user.has_usable_password()
        if user is None:
            if settings.PASSWORDS and (has_password or identities.may_have_account(claims)):
                until = time.time() + TIME_TO_CONNECT.total_seconds()
                request.session[_NEWCOMER_KEY] = claims, destination, until
                return redirect("accounts:connect")
            user = identities.create(provider, claims)
        elif has_password and user != request.user:
            notice = _("That sign-on belongs to the account %(username)s, which you are now using.")
            messages.info(request, notice % {"username": user.username})
    except ValidationError as refusal:
        if refusal.code == protocol.STALE and isinstance(request.user, User):
            return redirect(first_page(request.user))  # They pressed the Back button.
        return _turn_back(request, refusal, destination)
    if identities.roles_in_doubt(user, provider, claims):
        notice = _("Your organisation did not confirm your role, so you are signed in as a worker.")
        messages.warning(request, notice)
    return _enter(request, user, destination)


@sensitive_post_parameters()
@_with_provider
def connect(request: HttpRequest, provider: Provider) -> HttpResponse:
    """Let a newcomer from the provider connect an existing account, or make a new one.

    Even someone who is signed in must give their password, since a browser that was left open must
    not be enough.
    """
    claims, destination, until = request.session.get(_NEWCOMER_KEY, ({}, "", 0))
    if time.time() > until or not settings.PASSWORDS:
        expired = ValidationError(_("That sign-in has expired. Try again."))
        return _turn_back(request, expired, destination)
    posted = request.POST if "password" in request.POST else None
    form = forms.ConnectForm(request, posted, initial={"username": request.user.get_username()})
    try:
        if "new" in request.POST:
            return _enter(request, identities.create(provider, claims), destination)
        if form.is_valid():
            user = identities.connect(form.get_user(), provider, claims)
            return _enter(request, user, destination)
    except ValidationError as refusal:
        return _turn_back(request, refusal, destination)
    return render(request, "accounts/connect.html", {"form": form}, status=forms.status_of(form))


def _enter(request: HttpRequest, user: User, destination: str) -> HttpResponse:
    request.session.pop(_NEWCOMER_KEY, None)
    login(request, user)
    request.session.set_expiry(identities.WORD_HOLDS)
    return HttpResponseRedirect(first_page(user, destination))


def _turn_back(request: HttpRequest, refusal: ValidationError, destination: str) -> HttpResponse:
    messages.error(request, " ".join(refusal.messages))
    return redirect(reverse(settings.LOGIN_URL, query={"next": destination} if destination else {}))
