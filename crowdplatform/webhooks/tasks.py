from crowdplatform.background.jobs import register
from crowdplatform.webhooks import sending

# It rests after each run, so a slow receiver takes at most a fifth of one thread.
send_webhook = register(
    "send_webhook", sending.run, sending.due, is_large=lambda webhook: webhook.is_slow
)
