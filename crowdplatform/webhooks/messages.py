"""A delivery's body and headers, as https://www.standardwebhooks.com specifies them."""

import base64
import hmac
import json
from datetime import datetime, timedelta
from typing import Any

from crowdplatform.projects.models import Project
from crowdplatform.results.feed import events
from crowdplatform.webhooks.models import RESULTS_SETTLED, Delivery, Webhook

#: How long a replaced secret goes on signing, so that the receiver can change over.
OVERLAP = timedelta(days=1)


def payload(project: Project, delivery: Delivery) -> dict[str, Any]:
    data = {"project": project.pk, **(delivery.notice.data if delivery.notice else {})}
    if delivery.type == RESULTS_SETTLED:
        own = project.settlements.filter(number__gt=delivery.after, number__lte=delivery.up_to)
        data["results"] = events.public(list(own.order_by("number")))
    return {"type": delivery.type, "timestamp": events.iso(delivery.happened_at), "data": data}


def body(project: Project, delivery: Delivery) -> bytes:
    return json.dumps(payload(project, delivery), separators=(",", ":")).encode()


def headers(webhook: Webhook, delivery: Delivery, body: bytes, now: datetime) -> dict[str, str]:
    timestamp, secrets = str(int(now.timestamp())), [webhook.secret]
    if webhook.secret_replaced_at and now < webhook.secret_replaced_at + OVERLAP:
        secrets.append(webhook.old_secret)
    signed = f"{delivery.message_id}.{timestamp}.".encode() + body
    return {
        "content-type": "application/json",
        "user-agent": "Crowdplatform",
        "webhook-id": delivery.message_id,
        "webhook-timestamp": timestamp,
        "webhook-signature": " ".join(_signature(secret, signed) for secret in secrets),
    }


def _signature(secret: str, signed: bytes) -> str:
    key = base64.b64decode(secret.removeprefix("whsec_"))
    return "v1," + base64.b64encode(hmac.digest(key, signed, "sha256")).decode()
