"""Accounts, their sign-on identities and tokens, and the rows behind rate limits and repeated
forms.
"""

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone


class User(AbstractUser):
    """An account. Staff are requesters, superusers are administrators, and others are workers."""

    single_project = models.BooleanField(
        default=False,
        editable=False,
        help_text="Made by an API call or a panel link, for one project and no other.",
    )
    #: When the sign-on provider's last word on this person runs out. It is null for an account
    #: that is not connected to a provider.
    vouched_until = models.DateTimeField(null=True, editable=False)

    @property
    def is_requester(self) -> bool:
        return self.is_active and (self.is_staff or self.is_superuser)

    @property
    def has_lapsed(self) -> bool:
        """Whether every session, password and token is refused until the holder signs on again."""
        until = self.vouched_until
        return bool(settings.SIGN_ON and until and until <= timezone.now())


class Identity(models.Model):
    """Who an account's holder is at an OpenID Connect provider. Names and addresses can change."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)
    #: With this we can ask the provider about the person while they are away. It is encrypted.
    refresh_token = models.TextField(blank=True, default="")
    #: When the provider is next to be asked, if the person has API tokens to keep alive.
    renew_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_account_an_identity"),
            models.UniqueConstraint(fields=["issuer", "user"], name="one_identity_a_provider"),
        ]

    def __str__(self) -> str:
        return f"{self.subject} at {self.issuer}"


class Token(models.Model):
    """An API token. Only its hash is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=8, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return f"{self.prefix}…"


class Allowance(models.Model):
    """How much of one rate limit is used. It is in the database, where all processes see it."""

    key = models.CharField(max_length=64, primary_key=True)
    used = models.PositiveIntegerField(default=0)
    expires_at = models.DateTimeField(db_index=True)

    def __str__(self) -> str:
        return self.key


class ResetRequest(models.Model):
    """A password link that is still to be mailed. The link is made on sending, and never stored."""

    #: The address as it was typed. It need not be any account's.
    email = models.EmailField()
    #: Where the site was reached, which a background job cannot tell.
    site_url = models.TextField()
    #: The language of the page on which the link was asked for. Empty means the site's own.
    language = models.CharField(max_length=10, blank=True, default="")
    created_at = models.DateTimeField(auto_now_add=True)
    #: When the next attempt is due.
    not_before = models.DateTimeField()
    failures = models.PositiveIntegerField(default=0)
    #: Whether the last attempt could not connect or sign in to the mail server.
    server_is_down = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.email


class Submission(models.Model):
    """A form that was sent lately, so that sending it again does nothing more."""

    #: A keyed hash of the form's address and all that it held.
    key = models.CharField(max_length=64, primary_key=True)
    #: A keyed hash that the forms on one copy of a page share.
    page = models.CharField(max_length=64, db_index=True)
    #: The reply is encrypted. It is empty while the first request is at work.
    reply = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return self.key
