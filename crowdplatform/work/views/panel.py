"""Participants from an outside panel, who come with an id and leave with a completion code."""

import re

from django.contrib.auth import login
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from crowdplatform.accounts.models import User
from crowdplatform.accounts.passwords.forms import status_of
from crowdplatform.accounts.rate_limits import allowances, limits
from crowdplatform.projects.models import Invitation, Participation, Worker
from crowdplatform.projects.panels import participations, prolific
from crowdplatform.projects.people import members
from crowdplatform.work.assigning.reasons import Reason
from crowdplatform.work.page.forms import ParticipantForm
from crowdplatform.work.views import study_page

_ID_PARAMETERS = (prolific.PARTICIPANT, "PARTICIPANT", "WORKERID")
#: A panel's test link still has `{{%STUDY_ID%}}` where an id will be, which this leaves out.
_ID = re.compile(r"[\w.@+-]{1,100}")


def enter(request: HttpRequest, invitation: Invitation) -> HttpResponse:
    """Let a participant in.

    That takes a POST, so that a link preview enrols and signs out nobody.
    """
    given = {name.upper(): value for name, value in request.GET.dict().items()}
    participant = next((given[name] for name in _ID_PARAMETERS if name in given), "")
    form = ParticipantForm(
        request.POST if request.method == "POST" else None,
        initial={"participant": "" if "{" in participant else participant},
    )
    if form.is_valid():
        try:
            worker, user = _account(request, invitation, form.cleaned_data["participant"])
            participation = participations.begin(
                invitation,
                worker,
                study_id=_as_id(given.get(prolific.STUDY, "")),
                session_id=_as_id(given.get(prolific.SESSION, "")),
                from_prolific=prolific.PARTICIPANT in given,
            )
        except ValidationError as error:
            form.add_error(None, ValidationError(error.messages[0], getattr(error, "code", None)))
        else:
            login(request, user)
            response = _go_on(request, participation)
            limits.remember_browser(request, response, user.username)
            return response
    context = {
        "project": invitation.project,
        "link": invitation,
        "form": form,
        "has_ended": not invitation.is_valid,
    }
    status = status_of(form)
    if status == 200 and form.errors and not invitation.is_valid:
        status = 410
    return render(request, "work/panel.html", context, status=status)


def _as_id(text: str) -> str:
    return text if _ID.fullmatch(text) else ""


def _go_on(request: HttpRequest, participation: Participation) -> HttpResponse:
    """Send a participant to their work, or show the code again if this link's study is behind
    them.
    """
    worker = participation.worker
    if participation.pk == worker.participation_id:
        return redirect("work:hit", worker.project_id)
    context = {"project": worker.project, "worker": worker, "reason": Reason.STUDY_DONE}
    return render(request, "work/no_hit.html", context | study_page.ended(participation))


def _account(request: HttpRequest, invitation: Invitation, participant: str) -> tuple[Worker, User]:
    """Return the participant's account.

    An id proves nothing, so only a panel link's account opens.
    """
    worker = members.find_participant(invitation.project, participant)
    if worker is None:
        allowances.spend(*limits.on_sign_up(request, invitation.secret))
        worker = members.admit_participant(invitation, participant)
    user = worker.user
    if not (user and user.is_active and _is_only_a_participant(user)):
        raise ValidationError(members.UNUSABLE_ID)
    return worker, user


def _is_only_a_participant(user: User) -> bool:
    return user.single_project and not user.is_requester and not user.has_usable_password()
