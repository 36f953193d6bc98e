import ssl
import threading
from contextlib import suppress
from datetime import timedelta

import pytest
from django.core.exceptions import ImproperlyConfigured, ValidationError
from django.urls import reverse
from django.utils import timezone
from standardwebhooks import WebhookVerificationError

from crowdplatform.background import tasks
from crowdplatform.background.models import Lease
from crowdplatform.ops.configuration import environment
from crowdplatform.projects.lifecycle import deleting, setup
from crowdplatform.projects.models import Question, Settlement
from crowdplatform.projects.questions import decisions
from crowdplatform.webhooks import managing, posting, queue, sending
from crowdplatform.webhooks.models import Delivery, Webhook
from crowdplatform.webhooks.tasks import send_webhook
from tests import factories
from tests.api.client import Api
from tests.certificates import make_certificate
from tests.exchange.files import load
from tests.feed.scenes import feed_of, overrule, settling_project
from tests.receiver import Receiver


def send(*, waited=False):
    """Run what a tick finds due, and return whether there was any."""
    Lease.objects.all().delete()
    if waited:
        Webhook.objects.update(retry_at=timezone.now())
    due = send_webhook.take_due()
    for run in due:
        send_webhook(run.subject)
    return bool(due)


def seconds_to_retry():
    return (Webhook.objects.get().retry_at - timezone.now()).total_seconds()


def questions_told(receiver, webhook):
    payloads = receiver.payloads(webhook.secret)
    return [[result["question"] for result in each["data"]["results"]] for each in payloads]


def test_the_receiver_gets_the_feed_signed_in_order_and_in_batches(requester, receiver):
    project = settling_project(requester, questions=251)
    overrule(project, "q0")
    webhook = managing.add(project, requester, receiver.url + "?from=crowd")
    ids = Question.objects.exclude(name="q0").values_list("pk", flat=True)
    decisions.set_gold(project, requester, dict.fromkeys(ids, factories.value(project, "yes")))
    assert receiver.requests == []
    while send():
        pass

    payloads = receiver.payloads(webhook.secret)
    assert [len(each["data"]["results"]) for each in payloads] == [100, 100, 50]
    assert [r for each in payloads for r in each["data"]["results"]] == feed_of(project)[1:]
    assert (payloads[0]["type"], payloads[0]["data"]["project"]) == ("results.settled", project.pk)
    assert receiver.requests[0].target == "/hook?from=crowd"
    with pytest.raises(WebhookVerificationError):
        receiver.requests[0].verified(Webhook().secret)


def test_a_tick_starts_it_once(webhook):
    overrule(webhook.project, "q0")
    jobs = []
    tasks.start_due_jobs(jobs.append)
    tasks.start_due_jobs(jobs.append)
    assert [run.subject for run in jobs if run.job == send_webhook.name] == [webhook.pk]


def test_news_of_the_project_takes_its_place_among_the_results(requester, receiver):
    project = settling_project(requester, questions=21, budget=21, hit_size=1)
    webhook = managing.add(project, requester, receiver.url)
    choosy = managing.add(project, requester, receiver.url + "/2", ["project.finished"])
    overrule(project, "q0")
    job = load(project, "id,text\nnew,New\n")
    overrule(project, "q1")
    setup.update(project, requester, budget=20)
    factories.work(factories.worker(project, "alone"))
    while send():
        pass

    told = [each.verified(webhook.secret) for each in receiver.requests if each.target == "/hook"]
    assert [each["type"] for each in told] == [
        *("results.settled", "import.ended", "results.settled", "budget.low", "project.finished")
    ]
    assert told[1]["data"].items() >= {"id": job.pk, "state": "done", "added": 1}.items()
    assert told[3]["data"] == {"project": project.pk, "budget": "20.0000", "spent": "18.0000"}
    assert [each.type for each in choosy.deliveries.all()] == ["project.finished"]


def test_a_failure_is_retried_with_the_same_id_after_longer_and_longer_waits(webhook, receiver):
    receiver.replies = [500, lambda handler: None, lambda h: h.reply(429, {"retry-after": "600"})]
    overrule(webhook.project, "q0")
    for least in (2, 4, 600):
        assert send(waited=True)
        assert least - 1 < seconds_to_retry() <= least * 1.2
    overrule(webhook.project, "q1")
    assert not send()

    send(waited=True)
    assert questions_told(receiver, webhook) == [["q0"]] * 4 + [["q1"]]
    assert len({each.headers["webhook-id"] for each in receiver.requests}) == 2
    assert Webhook.objects.get().failures == 0


@pytest.mark.parametrize(("status", "failures"), [(410, 0), (500, sending.MOST_FAILURES - 1)])
def test_a_webhook_that_is_turned_off_loses_nothing(webhook, receiver, requester, status, failures):
    receiver.replies = [status]
    Webhook.objects.update(failures=failures)
    overrule(webhook.project, "q0")
    send()
    assert webhook.project.events.latest("pk").message.startswith("Turned off the webhook")
    overrule(webhook.project, "q1")
    assert not send(waited=True)

    managing.change(webhook, requester, is_active=True)
    send()
    assert questions_told(receiver, webhook) == [["q0"], ["q0"], ["q1"]]


def test_a_message_whose_run_was_killed_is_sent_again(webhook, receiver, monkeypatch):
    overrule(webhook.project, "q0")
    with monkeypatch.context() as patch:
        patch.setattr(sending, "_log", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            send()
    send()
    first, second = receiver.requests
    assert (first.headers["webhook-id"], first.body) == (second.headers["webhook-id"], second.body)


@pytest.mark.parametrize("status", [302, 307])
def test_no_redirect_is_followed(webhook, receiver, status):
    receiver.replies = [lambda handler: handler.reply(status, {"location": receiver.url + "/2"})]
    delivery = managing.send_test(webhook)
    send()
    delivery.refresh_from_db()
    assert (len(receiver.requests), delivery.status, delivery.is_delivered) == (1, status, False)


def test_a_reply_that_trickles_is_cut_off(receiver, monkeypatch):
    ended = threading.Event()

    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nslow: ")
            while not ended.wait(0.02):
                handler.wfile.write(b"x")

    monkeypatch.setattr(posting, "DEADLINE_SECONDS", 0.3)
    receiver.replies = [trickle]
    outcome = posting.post(receiver.url, {}, b"{}")
    ended.set()
    assert outcome.error.startswith("No reply within")


@pytest.mark.services
def test_https_needs_a_trusted_certificate(settings, tmp_path, monkeypatch):
    certificate, key = make_certificate(tmp_path)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Receiver(tls) as secure:
        settings.WEBHOOK_HOSTS = [(secure.host, secure.server_port)]
        assert "not trusted" in posting.post(secure.url, {}, b"{}").error
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert posting.post(secure.url, {}, b"{}") == posting.Outcome(204)


def test_only_what_the_operator_lists_is_allowed(project, requester, receiver, settings):
    with Receiver() as other:
        refused = {
            other.url: "CROWDPLATFORM_WEBHOOK_HOSTS",
            f"http://{other.address}#@{receiver.address}/": "CROWDPLATFORM_WEBHOOK_HOSTS",
            f"http://{receiver.address}@{other.address}/": "name and password",
            receiver.url.replace("http", "ftp"): "starts with",
            receiver.url + "\r\nmore: 1": "without spaces",
            receiver.address: "starts with",
        }
        for url, reason in refused.items():
            with pytest.raises(ValidationError, match=reason):
                managing.add(project, requester, url)
    settings.WEBHOOK_HOSTS = [(receiver.host, None)]
    with pytest.raises(ValidationError, match="sends no webhooks"):
        managing.add(project, requester, receiver.url)


def test_a_host_that_is_taken_off_the_list_gets_nothing_more(webhook, receiver, settings):
    managing.send_test(webhook)
    settings.WEBHOOK_HOSTS = []
    send()
    assert (receiver.requests, "no longer allows" in Delivery.objects.get().error) == ([], True)


def test_the_list_of_hosts_is_empty_unless_the_operator_fills_it(monkeypatch, receiver):
    name = "CROWDPLATFORM_WEBHOOK_HOSTS"
    monkeypatch.delenv(name, raising=False)
    assert environment.hosts(name) == []
    monkeypatch.setenv(name, f"{receiver.address}, {receiver.host},")
    assert environment.hosts(name) == [(receiver.host, receiver.server_port), (receiver.host, None)]
    for wrong in (receiver.url, "*", f"{receiver.host}:port"):
        monkeypatch.setenv(name, wrong)
        with pytest.raises(ImproperlyConfigured, match=name):
            environment.hosts(name)


def test_a_replaced_secret_signs_for_one_more_day(webhook, receiver, requester):
    new = managing.replace_secret(webhook, requester).secret
    for replaced_at in (timezone.now(), timezone.now() - timedelta(days=2)):
        Webhook.objects.update(secret_replaced_at=replaced_at)
        managing.send_test(webhook)
        send()
    assert len(receiver.payloads(new)) == 2
    assert receiver.requests[0].verified(webhook.secret)["type"] == "webhook.test"
    with pytest.raises(WebhookVerificationError):
        receiver.requests[1].verified(webhook.secret)


def test_the_age_of_what_waits_and_of_what_the_log_keeps(webhook, receiver):
    assert queue.oldest_undelivered_age() == timedelta(0)
    overrule(webhook.project, "q0")
    Settlement.objects.update(created_at=timezone.now() - timedelta(hours=2))
    receiver.replies = [500]
    for _ in ("before the first try", "after it"):
        assert queue.oldest_undelivered_age() // timedelta(hours=1) == 2
        send(waited=True)
    assert queue.oldest_undelivered_age() == timedelta(0)

    Delivery.objects.update(attempted_at=timezone.now() - timedelta(days=31))
    managing.send_test(webhook)
    send()
    assert Delivery.objects.get().type == "webhook.test"


def test_removing_it_or_its_project_ends_what_is_due(webhook, requester, receiver):
    other = managing.add(webhook.project, requester, receiver.url + "/2")
    overrule(webhook.project, "q0")
    managing.remove(other, requester)
    send_webhook(other.pk)
    deleting.delete(webhook.project, owed_at_most=webhook.project.budget)
    send_webhook(webhook.pk)
    assert receiver.requests == []


def test_the_api_adds_one_lists_its_deliveries_and_sends_again(requester, project, receiver):
    api = Api.of(requester, project)
    made = api.post("webhooks/", {"url": receiver.url}, 201)
    assert "already" in str(api.refusal("POST", "webhooks/", {"url": receiver.url}))
    route = f"webhooks/{made['id']}/"
    assert "one or more" in str(api.refusal("PATCH", route, {"events": []}))
    api.post(f"{route}test/", status=202)
    send()
    [logged] = api.rows(f"{route}deliveries/")
    assert (logged["is_delivered"], logged["status"], logged["attempts"]) == (True, 204, 1)

    api.post(f"{route}deliveries/{logged['id']}/again/", status=202)
    send()
    assert len(receiver.payloads(made["secret"])) == 2
    assert {each.headers["webhook-id"] for each in receiver.requests} == {logged["message_id"]}


def test_the_admin_adds_one_shows_a_failure_and_tries_again(client, requester, receiver):
    project = settling_project(requester)
    client.force_login(requester)
    form = {"url": receiver.url, "events": ["results.settled"]}
    page = client.post(reverse("admin:webhooks", args=[project.pk]), form).url
    receiver.replies = [503]
    overrule(project, "q7")
    send()
    webhook, delivery = Webhook.objects.get(), Delivery.objects.get()
    shown = client.get(page).text
    assert all(each in shown for each in (webhook.secret, "status 503", "Try now", "Failing"))

    ids = [project.pk, webhook.pk, delivery.pk]
    client.post(reverse("admin:send-again", args=ids))
    send()
    shown = client.get(reverse("admin:delivery", args=ids)).text
    assert all(each in shown for each in ("Delivered", "q7", "Tried 2 times"))
