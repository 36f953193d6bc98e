"""What a requester does to the project, its questions and its workers."""

from contextlib import suppress
from decimal import Decimal

from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import precondition, rule

from crowdplatform.exchange.importing import adding
from crowdplatform.projects.fields import field_edits
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import decisions
from tests.stateful.scene import IMPORTED, QUESTIONS, SETTINGS, Scene, choices, labels, pick

changes = st.one_of(*(st.fixed_dictionaries({name: values}) for name, values in SETTINGS.items()))
#: Otherwise most runs would end with nobody left to work.
while_few_are_blocked = precondition(lambda self: len(self.model.blocked) < 2)


class Managing(Scene):
    @rule(change=changes, more_money=st.sampled_from([0, 0, 2, 10, -2]))
    def change_settings(self, change, more_money):
        model = self.model
        wanted = model.settings | change | {"budget": model.settings["budget"] + more_money}
        with suppress(ValidationError):  # The checks after each step show that nothing changed.
            setup.update(self.project, self.owner, **wanted)
            if any(wanted[name] != model.settings[name] for name in ("budget", "price", "r_min")):
                model.may_lack_money = False
            model.settings = wanted

    @rule(price=SETTINGS["price"], r_min=SETTINGS["r_min"])
    def change_price_and_r_min_on_the_least_budget(self, price, r_min):
        """Finds the edge of what is accepted, where a wrong sum would show."""
        model = self.model
        r_min = min(r_min, model.settings["r_max"] or r_min)
        budget = Decimal(model.spent + model.held_money())
        while (model.settings["price"], model.settings["r_min"]) != (price, r_min):
            self.change_settings(
                {"price": price, "r_min": r_min}, budget - model.settings["budget"]
            )
            budget += price

    @rule(worker=st.sampled_from(IMPORTED), chosen=st.sets(choices, min_size=1), label=labels)
    def import_answers(self, worker, chosen, label):
        numbers = sorted({choice % len(self.model.roles) for choice in chosen})
        given = {"label": self.label_id(label)}
        rows = [(self.question(number).name, worker, given, None) for number in numbers]
        adding.add_answers(self.project, self.owner, rows)
        self.model.answers |= {(worker, number): Decimal(0) for number in numbers}

    @precondition(lambda self: len(self.model.roles) < QUESTIONS + 3)
    @rule()
    def import_a_question(self):
        name = self.new_name()
        with suppress(ValidationError):
            adding.add_questions(self.project, self.owner, [(name, {"text": name})])
            self.model.roles.append("open")

    @rule(kind=st.sampled_from(["rating", "text"]), is_removed=st.booleans())
    def add_change_or_remove_a_field(self, kind, is_removed):
        """It is optional, and the model stays as it is: no answer, count or sum may change."""
        project = self.project
        if kind not in project.fields:
            field_edits.add(project, self.owner, {"key": kind, "kind": kind, "required": False})
        elif is_removed:
            field_edits.remove(project, self.owner, kind)
        else:
            field_edits.change(project, self.owner, kind, weight=project.fields[kind].weight + 1)
            field_edits.move(project, self.owner, kind, 1)

    @while_few_are_blocked
    @rule(choice=choices)
    def block(self, choice):
        self.model.blocked.add(self._change_worker(choice, blocked=True))

    @while_few_are_blocked
    @rule(choice=choices)
    def leave_out(self, choice):
        worker = self._change_worker(choice, left_out=True)
        self.model.blocked.add(worker)
        self.model.left_out.add(worker)
        self.model.may_lack_money = True

    @precondition(lambda self: self.model.blocked)
    @rule(choice=choices)
    def unblock(self, choice):
        worker = pick(sorted(self.model.blocked), choice)
        members.change(self.project.workers.get(name=worker), self.owner, blocked=False)
        self.model.blocked.discard(worker)
        self.model.left_out.discard(worker)

    def _change_worker(self, choice, **change):
        worker = pick(self.project.workers.order_by("number"), choice)
        return members.change(worker, self.owner, **change).name

    @rule(
        choice=choices,
        role=st.sampled_from(["overruled", "withdrawn", "gold", "open"]),
        label=labels,
    )
    def settle_a_question(self, choice, role, label):
        project, question = self.project, self.question(choice % len(self.model.roles))
        if role == "overruled":
            decisions.overrule(project, self.owner, question, {"label": self.label_id(label)})
        elif role == "withdrawn":
            decisions.withdraw(project, self.owner, question)
        elif role == "gold":
            decisions.set_gold(
                project, self.owner, {question.pk: {"label": self.label_id(label)}}, reviewed=True
            )
        else:
            decisions.reopen(project, self.owner, question)
            self.model.may_lack_money = True
        self.model.roles[question.number] = role
