"""Records, pairs and mends in random order with the work that they cut across."""

from contextlib import suppress

import pytest
from django.core.exceptions import ValidationError
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from crowdplatform.accounts.models import User
from crowdplatform.exchange.importing import undoing
from crowdplatform.ops.integrity import verifying
from crowdplatform.projects.lifecycle import deleting, setup
from crowdplatform.projects.models import Hit, Pair, Project, ProposalPart, Question, Record
from crowdplatform.projects.people import members
from crowdplatform.projects.questions import correcting
from crowdplatform.projects.records import columns, editing, mending, pairing
from crowdplatform.projects.records.one_match import SecondMatch
from crowdplatform.results import bulk_edits
from crowdplatform.results.delivered import recording
from crowdplatform.results.matching import mends
from crowdplatform.results.matching.grouping import Grouping
from tests import factories
from tests.api.client import Api, file
from tests.matching import scenes
from tests.stateful.runs import run
from tests.stateful.scene import choices, pick


class Matching(RuleBasedStateMachine):
    pk = None

    @initialize(
        between=st.booleans(), one_each=st.booleans(), settle_at=st.sampled_from([None, 0.9])
    )
    def start(self, between, one_each, settle_at):
        self.owner, _ = User.objects.get_or_create(username="owner", is_staff=True)
        records = scenes.rows(9, between=between, alone=2)
        first, self.waiting, self.hits = records[:8], records[8:], []
        settings = {"match": "between" if between else "within", "settle_at": settle_at}
        settings["one_each"] = one_each
        self.pk = scenes.project(self.owner, first, budget=12, hit_size=2, **settings).pk
        self.workers = [members.enrol(self.project, f"w{self.pk}-{n}") for n in range(2)]

    def teardown(self):
        if self.pk:
            deleting.delete(self.project, owed_at_most=self.project.budget)
        assert not any(model.objects.exists() for model in (Record, Pair, ProposalPart))

    @property
    def project(self):
        return Project.objects.get(pk=self.pk)

    def record(self, choice):
        return pick(Record.objects.of(self.project).order_by("number"), choice)

    def are_together(self, *records):
        return len(set(Grouping.of(self.project).cluster[[each.number for each in records]])) == 1

    @rule(count=st.integers(1, 3))
    def add_records(self, count):
        scenes.add(self.project, self.waiting[:count])
        del self.waiting[:count]

    @rule(count=st.integers(1, 3))
    def import_records(self, count):
        if rows := self.waiting[:count]:
            rows = [
                row | {"data": row["data"] | {"side": row["side"]}} if row["side"] else row
                for row in rows
            ]
            table = file("more.csv", scenes.as_csv(rows))
            Api.of(self.owner, self.project).import_files(table, kind="records")
            del self.waiting[:count]

    @rule(choice=choices)
    def undo_an_import(self, choice):
        if job := pick(self.project.imports.order_by("pk"), choice):
            with suppress(ValidationError):  # It may be undone, or its pairs answered.
                undoing.undo(job, self.owner)
                assert not Record.objects.of(self.project).filter(number__in=job.records).exists()

    @rule(keeps=st.booleans())
    def deliver(self, keeps):
        before = scenes.clusters(self.project)
        with suppress(ValidationError):  # There may be no pairs.
            (recording.keep if keeps else recording.update)(self.project, self.owner)
        assert not keeps or scenes.clusters(self.project) == before

    @rule()
    def pair(self):
        pairing.run(self.pk)

    @rule(choice=choices)
    def delete_a_record(self, choice):
        if record := self.record(choice):
            editing.delete(self.project, self.owner, [record.number])
            self.waiting.append({"id": record.name, "data": record.data, "side": record.side})

    @rule(choice=choices)
    def delete_a_question(self, choice):
        if question := pick(Question.objects.of(self.project).order_by("number"), choice):
            correcting.delete(self.project, self.owner, [question.pk])

    @rule(is_hidden=st.booleans())
    def hide_a_column(self, is_hidden):
        with suppress(ValidationError):  # Its table may have no records left.
            change = {"name": "left.address", "hidden": is_hidden}
            setup.set_columns(self.project, self.owner, [change])

    @rule(choice=choices)
    def take(self, choice):
        if isinstance(hit := factories.next_hit(pick(self.workers, choice)), Hit):
            self.hits.append(hit)

    @rule(label=st.sampled_from(["same", "different"]))
    def submit(self, label):
        if self.hits:
            factories.submit(Hit.objects.get(pk=self.hits.pop().pk), label)

    @rule(one=choices, other=choices)
    def join(self, one, other):
        if all(records := [self.record(one), self.record(other)]):
            with suppress(ValidationError):  # They may be one record, or of one side.
                mends.join(self.project, self.owner, records)
                assert self.are_together(*records)

    @rule(choice=choices)
    def split(self, choice):
        if record := self.record(choice):
            with suppress(ValidationError):  # It may be alone.
                mend = mends.split(self.project, self.owner, [record])
                mates = Record.objects.filter(project=self.pk, number__in=mend.others)
                assert not any(self.are_together(record, mate) for mate in mates)

    @rule(choice=choices)
    def undo(self, choice):
        if mend := pick(self.project.mends.order_by("pk"), choice):
            with suppress(ValidationError):  # It may be undone, or lie under a later one.
                mending.undo(self.project, self.owner, mend)

    @rule(some=st.lists(choices, min_size=1, max_size=3), label=st.integers(0, 1))
    def relabel(self, some, label):
        project = self.project
        numbers = Question.objects.of(project).order_by("number").values_list("number", flat=True)
        if numbers:
            selected, value = [pick(numbers, each) for each in some], project.labels.ids[label]
            with suppress(SecondMatch):
                field = project.main_field
                bulk_edits.start(project, self.owner, "relabel", selected, field, value=value)

    @rule(choice=choices)
    def undo_a_relabelling(self, choice):
        if edit := pick(self.project.bulk_edits.order_by("pk"), choice):
            bulk_edits.undo(edit, self.owner)

    @invariant()
    def the_books_are_whole(self):
        assert verifying.faults(self.project) == []

    @invariant()
    def each_question_shows_its_own_two_records(self):
        project = self.project
        cells = dict(Record.objects.of(project).values_list("number", "data"))
        ends = {n: two for n, *two in Pair.objects.values_list("number", "left", "right")}
        for number, data in Question.objects.of(project).values_list("number", "data"):
            assert data == columns.of_question(*(cells[each] for each in ends[number]))


@pytest.mark.django_db
def test_records_and_mends_keep_the_books_and_the_pairs():
    run(Matching, share=1 / 5, steps=20)
