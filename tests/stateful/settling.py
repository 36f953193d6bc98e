"""Settling results, and a webhook's receiver that has to end up knowing what the feed says."""

from hypothesis import strategies as st
from hypothesis.stateful import invariant, precondition, rule

from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question
from crowdplatform.results.feed import events, settling
from crowdplatform.results.reading import Results
from crowdplatform.results.refit import refitting
from crowdplatform.webhooks import managing, queue, sending
from tests import receiver
from tests.stateful.scene import Scene, choices, pick

given_a_webhook = precondition(lambda self: self.webhook)


class Settling(Scene):
    def __init__(self):
        super().__init__()
        self.webhook, self.cursor, self.read = None, "", []
        #: The label of each settled question, by name, as a reader of the feed has it.
        self.told = {}

    @rule(settle_at=st.sampled_from([0.5, 0.9, 0.5, None]))
    def change_settle_at(self, settle_at):
        setup.update(self.project, self.owner, settle_at=settle_at)
        self.model.settings = self.model.settings | {"settle_at": settle_at}
        self.judge(refit=True)

    @precondition(lambda self: self.model.settings["settle_at"])
    @rule(refit=st.booleans())
    def judge(self, refit):
        model = self.model
        if refit:
            refitting.refit(self.project_id)
        settling.run(self.project_id)
        for event in self.follow_the_feed():
            number = Question.objects.get(name=event["question"]).number
            if event["reason"] == "confidence":
                assert event["confidence"] >= model.settings["settle_at"]
                assert model.counted(number) >= model.settings["r_min"]
            elif event["reason"] == "r_max":
                assert model.counted(number) >= model.settings["r_max"]
            elif event["reason"] == "exhausted":
                assert model.counted(number) >= max(model.settings["r_min"], 2)
            else:
                assert model.roles[number] in ("gold", "overruled")

    def follow_the_feed(self):
        """The model takes what is settled from the feed alone. Returns the new events."""
        project = self.project
        new = events.public(events.after(project, self.cursor, 1000))
        for event in new:
            if event["reason"] in ("reopened", "withdrawn", "deleted"):
                del self.told[event["question"]]
            else:
                self.told[event["question"]] = event["label"]
            self.cursor = event["id"]
        self.read += new
        settled = Question.objects.filter(name__in=self.told)
        self.model.settled = set(settled.values_list("number", flat=True))
        return new

    @invariant()
    def a_reader_of_the_feed_has_every_frozen_result(self):
        """Invariants run in the order of their names, so the others see this step's events."""
        self.follow_the_feed()
        if settled := list(Question.objects.filter(settlement__isnull=False)) or self.told:
            results = Results(self.project).of(settled)
            assert {each.name: results.public(n) for n, each in enumerate(settled)} == self.told

    @precondition(lambda self: not self.webhook)
    @rule()
    def add_a_webhook(self):
        url = f"{receiver.standing().url}/stateful"
        self.webhook, self.missed = managing.add(self.project, self.owner, url), len(self.read)
        receiver.standing().requests.clear()

    @given_a_webhook
    @rule(action=st.sampled_from(["off", "test", "again", "secret", "remove"]), choice=choices)
    def manage_the_webhook(self, action, choice):
        webhook = managing.change(self.webhook, self.owner, is_active=action != "off")
        if action == "test":
            managing.send_test(webhook)
        elif action == "again" and (delivery := pick(webhook.deliveries.order_by("pk"), choice)):
            managing.send_again(delivery)
        elif action == "secret":
            managing.replace_secret(webhook, self.owner)
        elif action == "remove":
            managing.remove(webhook, self.owner)
            self.webhook = None

    @given_a_webhook
    @rule(failures=st.integers(0, 2))
    def deliver(self, failures):
        server = receiver.standing()
        server.replies = [500] * failures
        for _ in range(failures + 1):
            managing.change(self.webhook, self.owner, is_active=True)
            sending.run(self.webhook.pk)
        server.replies = []
        while queue.behind().exists():
            sending.run(self.webhook.pk)
        by_id = {each.headers["webhook-id"]: each.payload for each in server.requests}
        sent = [each for payload in by_id.values() for each in payload["data"].get("results", ())]
        assert sent == self.read[self.missed :]
