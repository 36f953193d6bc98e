"""Webhooks, and the messages that are sent to them."""

import base64
import secrets
import uuid
from urllib.parse import urlsplit

from django.db import models

from crowdplatform.projects.models import Notice, Project


def new_secret() -> str:
    return "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()


RESULTS_SETTLED, TEST = "results.settled", "webhook.test"
#: What a webhook can subscribe to, each with its title.
EVENTS = {RESULTS_SETTLED: "Results settled", **dict(Notice.Type.choices)}


class Webhook(models.Model):
    """A reader of one project's feed and notices, which keeps its place in both."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="webhooks")
    url = models.CharField(max_length=2000)
    events = models.JSONField()
    secret = models.CharField(max_length=100, default=new_secret)
    #: It signs beside the new one for a day after `secret_replaced_at`.
    old_secret = models.CharField(max_length=100, blank=True)
    secret_replaced_at = models.DateTimeField(null=True)
    #: While it is off it keeps its place, so nothing is lost.
    is_active = models.BooleanField(default=True)
    #: Everything up to these has been put into a delivery, or passed over.
    last_settlement = models.PositiveBigIntegerField()
    last_notice = models.PositiveBigIntegerField()
    #: Tries that have failed in a row, and when the next is due.
    failures = models.PositiveIntegerField(default=0)
    retry_at = models.DateTimeField(null=True)
    #: Whether the last try took long. Its job then counts as large, and queues with those.
    is_slow = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        """Return only the host, since some receivers keep a secret in the path."""
        return urlsplit(self.url).netloc

    @property
    def event_titles(self) -> list[str]:
        return [EVENTS[name] for name in self.events]


class Delivery(models.Model):
    """One message, and how its latest try went. The body is made from the facts at each try."""

    webhook = models.ForeignKey(Webhook, models.CASCADE, related_name="deliveries")
    key = models.UUIDField(default=uuid.uuid4)
    type = models.CharField(max_length=30)
    #: It holds the feed's events after one number and up to another, or a notice, or is a test.
    after = models.PositiveBigIntegerField(default=0)
    up_to = models.PositiveBigIntegerField(default=0)
    notice = models.ForeignKey(Notice, models.CASCADE, null=True, related_name="+")
    #: When the first thing that it tells of happened.
    happened_at = models.DateTimeField()
    #: Null once it is delivered. Sending it again sets it anew.
    pending_since = models.DateTimeField(null=True)
    attempts = models.PositiveIntegerField(default=0)
    attempted_at = models.DateTimeField(null=True)
    status = models.PositiveSmallIntegerField(null=True)
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(
                fields=["webhook", "id"],
                condition=models.Q(pending_since__isnull=False),
                name="pending_deliveries",
            ),
            models.Index(fields=["webhook", "attempted_at"], name="deliveries_by_age"),
        ]

    def __str__(self) -> str:
        return self.message_id

    @property
    def message_id(self) -> str:
        return f"msg_{self.key.hex}"

    @property
    def is_delivered(self) -> bool:
        return self.pending_since is None

    @property
    def result_count(self) -> int:
        return self.up_to - self.after
