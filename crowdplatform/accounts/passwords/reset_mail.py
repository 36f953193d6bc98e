"""Mailing password links in the background, with retries.

Every address is queued, and every job connects to the mail server, whether or not an account has
the address. So nothing that the visitor is told, or can time, shows who has an account.
"""

import logging
from datetime import timedelta
from smtplib import SMTPRecipientsRefused

from django.contrib.auth.forms import PasswordResetForm
from django.core import mail
from django.core.mail.backends.base import BaseEmailBackend
from django.db.models import QuerySet
from django.template.loader import render_to_string
from django.urls import get_script_prefix
from django.utils import timezone, translation

from crowdplatform import background
from crowdplatform.accounts.models import ResetRequest, User
from crowdplatform.accounts.passwords.recovery import reset_path

logger = logging.getLogger(__name__)

FIRST_PAUSE = timedelta(seconds=5)
LONGEST_PAUSE = timedelta(minutes=10)
GIVE_UP_AFTER = timedelta(days=1)


def queue(email: str, site_url: str) -> ResetRequest:
    request = ResetRequest.objects.create(
        email=email,
        site_url=site_url,
        language=translation.get_language() or "",
        not_before=timezone.now(),
    )
    background.wake()
    return request


def due() -> QuerySet[ResetRequest]:
    return ResetRequest.objects.filter(not_before__lte=timezone.now())


def send(request_id: int) -> None:
    request = ResetRequest.objects.filter(pk=request_id).first()
    if request is None:
        return
    if timezone.now() > request.created_at + GIVE_UP_AFTER:
        logger.error("A password link could not be mailed for a day, and is given up.")
        request.delete()
        return
    has_connected = False
    try:
        with mail.get_connection() as connection, translation.override(request.language or None):
            has_connected = True
            for user in PasswordResetForm().get_users(request.email):
                _send_link(user, request.site_url, connection)
    except OSError as error:  # The errors of SMTP and TLS are among these.
        logger.warning("A password link could not be mailed, and will be tried again: %s", error)
        _postpone(request, server_is_down=not has_connected)
    else:
        request.delete()


def _send_link(user: User, site_url: str, connection: BaseEmailBackend) -> None:
    # Whether a path starts with the site's prefix depends on the thread that made it.
    link = site_url + reset_path(user).removeprefix(get_script_prefix())
    subject = render_to_string("accounts/reset_subject.txt").strip()
    context = {"user": user, "site_url": site_url, "link": link}
    body = render_to_string("accounts/reset_mail.txt", context)
    try:
        mail.send_mail(subject, body, None, [user.email], connection=connection)
    except SMTPRecipientsRefused as error:
        # A code in the 400s means "not now", and one in the 500s "never".
        if any(code < 500 for code, _ in error.recipients.values()):
            raise
        logger.error("The mail server refuses the address of %s: %s", user, error)


def _postpone(request: ResetRequest, server_is_down: bool) -> None:
    seconds = min(FIRST_PAUSE.seconds * 2**request.failures, LONGEST_PAUSE.seconds)
    ResetRequest.objects.filter(pk=request.pk).update(
        not_before=timezone.now() + timedelta(seconds=seconds),
        failures=request.failures + 1,
        server_is_down=server_is_down,
    )
