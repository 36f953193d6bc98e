"""One form for each edit of a label. `save` returns the label to show next, and what to say."""

from typing import Any

from django import forms

from assignment import InputError
from crowdplatform.accounts.models import User
from crowdplatform.projects.fields import label_edits
from crowdplatform.projects.fields.labels import field_of
from crowdplatform.projects.locking import locked
from crowdplatform.projects.models import Project
from taxonomy import rules
from taxonomy.models import Label
from taxonomy.names import MAX_NAME_LENGTH

Outcome = tuple[int | None, str]


class Lines(forms.CharField):
    widget = forms.Textarea({"rows": 2})

    def clean(self, value: Any) -> list[str]:
        return [line.strip() for line in super().clean(value).splitlines() if line.strip()]


class Edit(forms.Form):
    def __init__(self, project: Project, user: User, label: Label, data: Any, files: Any) -> None:
        """Make the form for a label, which is the nameless root on the page of the whole tree."""
        initial = vars(label) | {"synonyms": "\n".join(label.synonyms)}
        super().__init__(data, files, initial=initial)
        self.project, self.user, self.label = project, user, label
        self.field = field_of(project, label)

    def save(self) -> Outcome:
        raise NotImplementedError

    def find(self, name: str) -> int | None:
        text = self.cleaned_data[name]
        try:
            return self.field.labels.find_id(text) if text else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from error


class Add(Edit):
    names = Lines(label="New labels", help_text="One a line.")

    def save(self) -> Outcome:
        parent_id = self.label.pk if self.label.level else None
        added = label_edits.add(
            self.project, self.user, self.field, self.cleaned_data["names"], parent_id
        )
        return parent_id, f"Added “{added[0]}”." if len(
            added
        ) == 1 else f"Added {len(added):,} labels."


class Describe(Edit):
    name = forms.CharField(max_length=MAX_NAME_LENGTH, help_text="A new name keeps the answers.")
    description = forms.CharField(
        required=False,
        max_length=rules.MAX_DESCRIPTION_LENGTH,
        widget=forms.Textarea({"rows": 2}),
        help_text="What workers read when they consider this label.",
    )
    synonyms = Lines(required=False, help_text="One a line. Workers find the label by these too.")

    def save(self) -> Outcome:
        label_edits.describe(self.project, self.user, self.label, **self.cleaned_data)
        return self.label.pk, "Saved."


class Move(Edit):
    parent = forms.CharField(required=False)
    before = forms.CharField(required=False)

    def save(self) -> Outcome:
        # Both are found first, since the move changes paths.
        parent_id, before_id = self.find("parent"), self.find("before")
        with locked(self.project.pk) as project:
            if parent_id != (self.label.parent_id if self.label.level > 1 else None):
                label_edits.move(project, self.user, self.label, parent_id)
            if before_id:
                label_edits.put_before(project, self.user, self.label, before_id)
        return self.label.pk, f"Moved “{self.label}”."


class Swap(Edit):
    direction = forms.ChoiceField(choices=[("up", "up"), ("down", "down")])

    def save(self) -> Outcome:
        siblings = self.label.taxonomy.listed.filter(parent=self.label.parent_id)
        if self.cleaned_data["direction"] == "up":
            first, second = self.label, siblings.filter(position__lt=self.label.position).last()
        else:
            first, second = siblings.filter(position__gt=self.label.position).first(), self.label  # type: ignore[assignment]
        if first and second:
            label_edits.put_before(self.project, self.user, first, second.pk)
        return self.label.pk, ""


class Merge(Edit):
    into = forms.CharField()

    def save(self) -> Outcome:
        target_id = self.find("into")
        assert target_id is not None
        label_edits.merge(self.project, self.user, self.label, target_id)
        return target_id, f"Merged “{self.label}” into this label."


class Retire(Edit):
    def save(self) -> Outcome:
        label_edits.retire(self.project, self.user, self.label)
        return self.label.pk, f"Retired “{self.label}”. Its answers still count."


class Restore(Edit):
    def save(self) -> Outcome:
        label_edits.restore(self.project, self.user, self.label)
        return self.label.pk, f"Workers are offered “{self.label}” again."


class Delete(Edit):
    def save(self) -> Outcome:
        label_edits.delete(self.project, self.user, self.label)
        return self.label.parent_id if self.label.level > 1 else None, f"Deleted “{self.label}”."


class AddExamples(Edit):
    def save(self) -> Outcome:
        if not (uploads := self.files.getlist("pictures")):
            raise forms.ValidationError("Choose one or more pictures.")
        label_edits.add_examples(self.project, self.user, self.label, uploads)
        return self.label.pk, ""


class RemoveExample(Edit):
    example = forms.IntegerField()

    def save(self) -> Outcome:
        for example in self.label.examples.filter(pk=self.cleaned_data["example"]):
            label_edits.remove_example(self.project, self.user, example)
        return self.label.pk, ""


#: By the `edit` that a form posts.
EDITS: dict[str, type[Edit]] = {
    "add": Add,
    "describe": Describe,
    "move": Move,
    "swap": Swap,
    "merge": Merge,
    "retire": Retire,
    "restore": Restore,
    "delete": Delete,
    "add_examples": AddExamples,
    "remove_example": RemoveExample,
}
