"""A project with several fields, in plain dicts and sets. It shares no code with the site.

Questions and workers go by name, and values are in their public form, with today's label names.
"""

from collections import Counter
from dataclasses import dataclass, field
from itertools import permutations

TAKEN_BACK = ("reopened", "withdrawn", "deleted")


@dataclass
class FormModel:
    r_min: int
    r_max: int
    budget: int
    #: The labels of each field that gets a result, in order. All of these fields are required.
    labels: dict[str, list[str]]
    #: The field `cause` is asked only where the verdict is this.
    condition: str
    questions: list[str]
    #: Values by (worker, question).
    answers: dict[tuple[str, str], dict] = field(default_factory=dict)
    #: How many answers each worker was paid for, at a price of 1.
    paid: Counter = field(default_factory=Counter)
    #: The requester's values by question, and the (question, field) pairs that are gold.
    known: dict[str, dict] = field(default_factory=dict)
    gold: set[tuple[str, str]] = field(default_factory=set)
    withdrawn: set[str] = field(default_factory=set)
    left_out: set[str] = field(default_factory=set)
    without_consent: set[str] = field(default_factory=set)
    audited: dict[str, dict] = field(default_factory=dict)
    decided_before_the_audit: set[str] = field(default_factory=set)
    #: Every event that a reader of the feed has been given.
    events: list[dict] = field(default_factory=list)

    # Changes

    def decide(self, question, given, *, gold=False):
        self.known[question] = self.known.get(question, {}) | given
        pairs = {(question, key) for key in given}
        self.gold = self.gold | pairs if gold else self.gold - pairs
        self.withdrawn.discard(question)
        self._drop_unasked(question)

    def undecide(self, question):
        self.known.pop(question, None)
        self.gold = {pair for pair in self.gold if pair[0] != question}

    def discard(self, question):
        self.undecide(question)
        self.answers = {pair: said for pair, said in self.answers.items() if pair[1] != question}
        self.audited.pop(question, None)

    def erase_comments(self, question, texts=None):
        """Without `texts`, all of the question's comments go."""
        for event in self.events:
            if event["question"] == question:
                said = event["values"]["why"]
                event["values"]["why"] = [t for t in said if texts is not None and t not in texts]

    def relabel(self, key, old, new):
        """Rename a label, or merge it if the new name is another label's."""

        def renamed(value):
            if isinstance(value, list):
                return sorted({renamed(each) for each in value}, key=self.labels[key].index)
            return new if value == old else value

        names = self.labels[key]
        self.labels[key] = [new if n == old else n for n in names if n != old or new not in names]
        if key == "verdict":
            self.condition = renamed(self.condition)
        for values in (*self.answers.values(), *self.known.values(), *self.audited.values()):
            if key in values:
                values[key] = renamed(values[key])

    def _drop_unasked(self, question):
        known = self.known[question]
        if known.get("verdict", self.condition) != self.condition:
            known.pop("cause", None)
            self.gold.discard((question, "cause"))

    # What follows from the facts

    def asked(self, values):
        return [k for k in self.labels if k != "cause" or values.get("verdict") == self.condition]

    def is_open(self, question):
        known = self.known.get(question, {})
        return question not in self.withdrawn and not known.keys() >= set(self.asked(known))

    def role(self, question):
        if question in self.withdrawn:
            return "withdrawn"
        if any(name == question for name, _ in self.gold):
            return "gold"
        return "open" if self.is_open(question) else "overruled"

    @property
    def readable(self):
        """The answers that the requester may read."""
        return {p: said for p, said in self.answers.items() if p[0] not in self.without_consent}

    def counted(self, question):
        """The answers that count for r_min and r_max have every field that is always asked."""
        always = {"verdict", "tags", *(key for key in self.labels if key.startswith("extra"))}
        return [said for said in self._fitted(question) if said.keys() >= always]

    def _fitted(self, question):
        return [
            said
            for (worker, name), said in self.readable.items()
            if name == question and worker not in self.left_out
        ]

    def said(self, question, key):
        return [said[key] for said in self._fitted(question) if key in said]

    def allows(self, question, results):
        """Whether these results follow from the requester's values and the votes."""
        return all(
            results[key] in self._choices(question, key)
            if key in self.asked(results)
            else results[key] is None
            for key in self.labels
            if key != "tags"
        ) and (results["tags"] is not None) == bool(self._choices(question, "tags") != [None])

    def _choices(self, question, key):
        checked = self.audited.get(question, {}) | self.known.get(question, {})
        return [checked[key]] if key in checked else self.majorities(question, key)

    def majorities(self, question, key):
        said = self.said(question, key)
        most = max(map(said.count, said), default=0)
        return [value for value in said if said.count(value) == most] or [None]

    @property
    def settled(self):
        """The event in force, for each settled question."""
        latest = {event["question"]: event for event in self.events}
        return {name: event for name, event in latest.items() if event["reason"] not in TAKEN_BACK}

    @property
    def spent(self):
        return self.paid.total()

    @property
    def short(self):
        """How many answers each question still needs to reach r_min."""
        undecided = [q for q in self.questions if self.is_open(q) and q not in self.settled]
        return +Counter({q: self.r_min - len(self.counted(q)) for q in undecided})

    def alpha(self, key):
        """Krippendorff's alpha for nominal values, or None where it is not defined."""
        units = [self.said(q, key) for q in self.questions if q not in self.withdrawn]
        units = [unit for unit in units if len(unit) > 1]
        pooled = [value for unit in units for value in unit]

        def disagreement(values):
            return sum(a != b for a, b in permutations(values, 2)) / (len(values) - 1)

        if len(set(pooled)) < 2:
            return None
        return 1 - sum(map(disagreement, units)) / disagreement(pooled)
