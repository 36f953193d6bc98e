"""The writes to a project with several fields. Each makes the same change to the plain model."""

import copy
import itertools
from contextlib import suppress

from django.core.exceptions import ValidationError

from crowdplatform.exchange.importing import undoing
from crowdplatform.projects.fields import field_edits, label_edits, values
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Hit, Project, Question
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting, decisions
from crowdplatform.projects.review import reviews
from crowdplatform.results.review_queue import Queue
from crowdplatform.work import audits, consenting, intake
from crowdplatform.work.assigning import handout
from taxonomy.building import NewLabel
from tests import factories
from tests.exchange.files import load
from tests.stateful.form_model import FormModel

WORKERS = ("worker-0", "worker-1", "worker-2", "worker-3")
QUESTIONS = 8


class FormWrites:
    def __init__(self, owner, random):
        self.owner, self.random, self._serial = owner, random, itertools.count()
        labels = {
            "verdict": ["keep", "remove", "hide", "warn"],
            "cause": ["spam", "abuse", "fraud"],
            "tags": ["long", "rude", "funny", "old"],
        }
        specs = [
            {"key": "verdict", "kind": "choice", "method": "mv"},
            {"key": "cause", "kind": "choice", "method": "mv"},
            {"key": "tags", "kind": "multi"},
        ]
        specs = [spec | {"labels": labels[spec["key"]]} for spec in specs]
        specs[1]["shown_if"] = {"field": "verdict", "value": "remove"}
        specs.append({"key": "why", "kind": "text", "required": False})
        limits = {"r_min": 2, "r_max": 3, "budget": random.choice([20, 28, 60])}
        self.pk = factories.project(
            owner,
            questions=QUESTIONS,
            specs=specs,
            settle_at=0.6,
            hit_size=5,
            consent="We keep your answers.",
            decline_workers=False,
            **limits,
        ).pk
        names = [f"q{n}" for n in range(QUESTIONS)]
        self.model = FormModel(labels=labels, condition="remove", questions=names, **limits)
        for name in WORKERS:
            consenting.decide(members.enrol(self.project, name), 1, accepted=True)
        #: Each HIT in progress, by worker, with the names of its questions by key.
        self.pages = {}
        #: Each import that can be undone, with the (worker, question, field) that it brought.
        self.imports = []

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def worker(self, name):
        return self.project.workers.get(name=name)

    def question(self, name):
        return Question.objects.get(project=self.pk, name=name)

    def any_question(self):
        return self.random.choice(self.model.questions)

    def opinion(self, question, lapses=0.2):
        """Return a whole answer, which is mostly the same for everyone."""
        said = {}
        for key, labels in self.model.labels.items():
            label = labels[(int(question[1:]) + (self.random.random() < lapses)) % 2]
            if key in self.model.asked(said):
                said[key] = [label] if key == "tags" else label
        return said

    def some_fields(self, question):
        """Return values for some of the fields, which the known values do not rule out."""
        said = self.opinion(question, lapses=0.4)
        keys = self.random.sample(list(said), self.random.choice([1, 1, 2, len(said)]))
        return {
            key: said[key]
            for key in said
            if key in keys or (key, "cause" in keys) == ("verdict", True)
        }

    # Workers

    def take_a_hit(self):
        able = set(WORKERS) - self.model.left_out - self.model.without_consent - set(self.pages)
        for name in self.random.sample(sorted(able), len(able)):
            if isinstance(hit := factories.next_hit(self.worker(name)), Hit):
                self.pages[name] = hit, {key: q.name for key, q in handout.asked(hit).items()}
                return

    def work(self):
        """Submit the HIT that was taken first, which other writes may have come after."""
        if not self.pages:
            self.take_a_hit()
        if not self.pages:
            return
        name = next(iter(self.pages))
        hit, page = self.pages.pop(name)
        hit.refresh_from_db()
        said = {key: self.opinion(q) | {"why": f"{name} on {q}"} for key, q in page.items()}
        current, project = set(hit.asked), self.project
        sent = intake.submit(
            hit, {k: intake.Response(values.clean(project, said[k])) for k in said}
        )
        assert sent.kept == len(page)
        self.model.paid[name] += len(page)
        self.model.answers |= {(name, page[key]): said[key] for key in current}

    def withdraw_consent(self):
        name = self.random.choice(WORKERS)
        consenting.decide(self.worker(name), 1, accepted=False)
        self.pages.pop(name, None)
        self.model.without_consent.add(name)
        for question in self.model.questions:
            self.model.erase_comments(question, [f"{name} on {question}"])

    def consent_again(self):
        for name in sorted(self.model.without_consent):
            consenting.decide(worker := self.worker(name), 1, accepted=True)
            if worker.answers_withdrawn and not worker.blocked:
                self.model.left_out.discard(name)
        self.model.without_consent.clear()

    def leave_out(self):
        if able := sorted({worker for worker, _ in self.model.readable}):
            name = self.random.choice(able)
            members.change(self.worker(name), self.owner, left_out=True)
            self.model.left_out.add(name)

    def unblock(self):
        for name in sorted(self.model.left_out):
            members.change(self.worker(name), self.owner, blocked=False)
        self.model.left_out.clear()

    # Files

    def import_one_field(self):
        """The same imported worker answers some questions, each time in another field."""
        model, key = self.model, self.random.choice(["verdict", "tags"])
        new = [q for q in model.questions if key not in model.answers.get(("earlier", q), {})]
        if not (said := {q: self.opinion(q)[key] for q in new if self.random.random() < 0.7}):
            return
        rows = [
            f"{q},earlier,{value[0] if key == 'tags' else value}\n" for q, value in said.items()
        ]
        job = load(self.project, f"question,worker,{key}\n{''.join(rows)}", "answers")
        for question, value in said.items():
            model.answers.setdefault(("earlier", question), {})[key] = value
        self.imports.append((job, key, set(said)))

    def undo_an_import(self):
        if not self.imports:
            return
        job, key, questions = self.imports[-1]
        try:
            undoing.undo(job, self.owner)
        except ValidationError as refusal:
            if "budget" not in str(refusal) and "A worker is answering" not in str(refusal):
                raise
            return
        self.imports.pop()
        for question in questions:
            said = self.model.answers["earlier", question]
            del said[key]
            if not said:
                del self.model.answers["earlier", question]
        if not self.project.workers.filter(name="earlier").exists():
            self.model.left_out.discard("earlier")

    # Decisions

    def make_gold(self):
        given = self.some_fields(name := self.any_question())
        stored = {self.question(name).pk: values.clean(self.project, given)}
        decisions.set_gold(self.project, self.owner, stored)
        self.model.decide(name, given, gold=True)

    def overrule(self):
        given = self.some_fields(name := self.any_question())
        stored = values.clean(self.project, given)
        decisions.overrule(self.project, self.owner, self.question(name), stored)
        self.model.decide(name, given)

    def withdraw(self):
        decisions.withdraw(self.project, self.owner, self.question(name := self.any_question()))
        self.model.withdrawn.add(name)
        self.model.gold = {pair for pair in self.model.gold if pair[0] != name}

    def give_back(self):
        model = self.model
        name = self.random.choice(
            sorted({*model.withdrawn, *model.known, *model.settled}) or model.questions
        )
        decisions.reopen(self.project, self.owner, self.question(name))
        was_withdrawn = name in model.withdrawn
        model.withdrawn.discard(name)
        if not (was_withdrawn and model.is_open(name)):
            model.undecide(name)

    def review_and_undo(self):
        """Nothing is left of a decision that is undone, so the model does not change."""
        if review := Queue(self.project, self.owner).take():
            state = self.project.state
            right = values.clean(self.project, self.opinion(review.question.name))
            if self.random.random() < 0.7:
                review = reviews.decide(review, self.owner, right)
            else:
                review = reviews.withdraw(review, self.owner)
            reviews.undo(review, self.owner).delete()
            assert self.project.state == state

    def audit(self):
        known = self.model.known
        self.model.decided_before_the_audit = {name for name in known if "verdict" in known[name]}
        with suppress(ValidationError):  # There may be no result left to draw.
            audits.draw(self.project, self.owner, 3)
        while hit := audits.next_hit(self.project, self.owner):
            said = {q.name: self.opinion(q.name) for q in handout.questions_of(hit)}
            factories.submit(hit, lambda question, said=said: said[question.name])
            self.model.audited |= copy.deepcopy(said)

    # Questions, fields and labels

    def start_afresh(self):
        question = self.question(name := self.any_question())
        correcting.correct(self.project, self.owner, question, keep_answers=False)
        self._discard(name)

    def delete(self):
        correcting.delete(self.project, self.owner, [self.question(name := self.any_question()).pk])
        self._discard(name)
        self.model.erase_comments(name)
        self.model.questions.remove(name)
        self.model.withdrawn.discard(name)

    def _discard(self, name):
        self.model.discard(name)
        for _, _, questions in self.imports:
            questions.discard(name)

    def add_a_required_field(self):
        key, labels = f"extra{next(self._serial)}", ["first", "second"]
        spec = {"key": key, "kind": "choice", "method": "mv", "labels": [*map(NewLabel, labels)]}
        field_edits.add(self.project, self.owner, spec)
        self.model.labels[key] = labels

    def merge_labels(self):
        key = self.random.choice([k for k, labels in self.model.labels.items() if len(labels) > 2])
        old, new = self.random.sample(self.model.labels[key][:3], 2)
        label, target = (factories.label(self.project, name) for name in (old, new))
        label_edits.merge(self.project, self.owner, label, target.pk)
        self.model.relabel(key, old, new)

    def rename_a_label(self):
        key = self.random.choice(["verdict", "cause", "tags"])
        old, new = self.random.choice(self.model.labels[key][:2]), f"name{next(self._serial)}"
        label_edits.describe(
            self.project, self.owner, factories.label(self.project, old), new, "", []
        )
        self.model.relabel(key, old, new)

    def raise_the_budget(self):
        self.model.budget += 20
        setup.update(self.project, self.owner, budget=self.model.budget)


#: One run makes each write this many times, in a random order.
WRITES = {
    FormWrites.work: 8,
    FormWrites.take_a_hit: 2,
    FormWrites.withdraw_consent: 1,
    FormWrites.consent_again: 1,
    FormWrites.leave_out: 1,
    FormWrites.unblock: 1,
    FormWrites.import_one_field: 3,
    FormWrites.undo_an_import: 1,
    FormWrites.make_gold: 2,
    FormWrites.overrule: 2,
    FormWrites.withdraw: 1,
    FormWrites.give_back: 1,
    FormWrites.review_and_undo: 1,
    FormWrites.audit: 1,
    FormWrites.start_afresh: 1,
    FormWrites.delete: 1,
    FormWrites.add_a_required_field: 1,
    FormWrites.merge_labels: 2,
    FormWrites.rename_a_label: 1,
    FormWrites.raise_the_budget: 1,
}
