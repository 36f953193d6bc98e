"""The account page, and what other pages ask about the visitor."""

from typing import Any, cast

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords import forms


def user_of(request: HttpRequest) -> User:
    """Return the user, in a view that only those who are signed in can reach."""
    return cast(User, request.user)


def first_page(user: User, asked_for: str = "") -> str:
    """Return where someone goes on signing in.

    The site's own address is what everybody types, so it does not count as asking for a page.
    """
    home = reverse("work:home")
    if asked_for not in ("", home):
        return asked_for
    return reverse("admin:index") if user.is_requester else home


def ways_in(request: HttpRequest) -> dict[str, Any]:
    """Tell every template which ways of signing in the site offers."""
    return {"sign_on": settings.SIGN_ON, "has_passwords": settings.PASSWORDS}


def require_passwords() -> None:
    if not settings.PASSWORDS:
        raise PermissionDenied(_("This site has no passwords. Use single sign-on."))


@sensitive_post_parameters()
@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    if user.single_project:
        raise PermissionDenied(_("This account was made for one project, and has no password."))
    context: dict[str, Any] = {"is_connected": user.identities.exists()}
    if not (settings.PASSWORDS and user.has_usable_password()):
        return render(request, "accounts/account.html", context)
    posted = request.POST if request.method == "POST" else None
    sets_email = "email" in request.POST
    password_form = forms.ChangePasswordForm(user, None if sets_email else posted)
    email_form = forms.EmailForm(posted if sets_email else None, instance=user)
    if password_form.is_valid():
        update_session_auth_hash(request, password_form.save())
        messages.success(request, _("Your password is changed. Other browsers are signed out."))
        return redirect("accounts:account")
    if email_form.is_valid():
        email_form.save()
        messages.success(request, _("Your email address is saved."))
        return redirect("accounts:account")
    context |= {
        "password_form": password_form,
        "email_form": email_form if settings.SENDS_MAIL else None,
    }
    return render(request, "accounts/account.html", context)
