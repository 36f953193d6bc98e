"""An invitation link: sign up through it, or join with the account at hand."""

from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.db import IntegrityError, transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords.forms import SignUpForm, status_of
from crowdplatform.accounts.rate_limits import allowances, limits
from crowdplatform.accounts.views import require_passwords
from crowdplatform.projects.models import Invitation
from crowdplatform.projects.people import members
from crowdplatform.work.views import panel


@sensitive_post_parameters()
@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = Invitation.objects.select_related("project").filter(secret=secret).first()
    if invitation is None:
        return render(request, "work/invitation_closed.html", status=404)
    if invitation.for_panel:  # It always asks for the id, since participants may share a browser.
        return panel.enter(request, invitation)
    user = request.user if isinstance(request.user, User) else None
    if user and user.workers.filter(project=invitation.project).exists():
        return redirect("work:hit", invitation.project_id)
    if not invitation.is_valid:
        return render(request, "work/invitation_closed.html", status=410)
    return _join(request, invitation, user) if user else _sign_up(request, invitation)


def _join(request: HttpRequest, invitation: Invitation, user: User) -> HttpResponse:
    context: dict[str, object] = {"project": invitation.project}
    if request.method == "POST":
        try:
            members.join(invitation, user)
        except ValidationError as error:
            context["error"] = " ".join(error.messages)
        else:
            return redirect("work:hit", invitation.project_id)
    return render(request, "work/join.html", context, status=403 if "error" in context else 200)


def _sign_up(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    if request.method == "POST":
        require_passwords()
    form = SignUpForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            allowances.spend(*limits.on_sign_up(request, invitation.secret))
            user = form.save(commit=False)  # Hashing is slow, so it comes before the transaction.
            with transaction.atomic():
                user.save()
                members.join(invitation, user)
        except ValidationError as error:
            form.add_error(None, error)
        except IntegrityError:
            form.add_error("username", _("Someone has just taken that name."))
        else:
            login(request, user)
            response = redirect("work:hit", invitation.project_id)
            limits.remember_browser(request, response, user.username)
            return response
    context = {"project": invitation.project, "form": form}
    return render(request, "work/sign_up.html", context, status=status_of(form))
