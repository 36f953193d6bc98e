"""The labels of a new project or a new field: typed, uploaded or copied."""

from dataclasses import astuple
from typing import Any

from django import forms
from django.core import signing
from django.core.exceptions import ValidationError

from crowdplatform.accounts.models import User
from crowdplatform.exchange.readers.labels.taxonomy import read_labels
from crowdplatform.exchange.readers.uploads.source import BadFile, Source
from crowdplatform.projects.fields.labels import labelled_fields
from crowdplatform.projects.lifecycle.cloning import copy_labels
from crowdplatform.projects.models import Project
from taxonomy.building import NewLabel

_SALT = "labels read from a file"


def _read(source: Source) -> list[NewLabel]:
    try:
        return read_labels(source)
    except BadFile as fault:
        raise ValidationError(str(fault)) from fault


class LabelSourceForm(forms.Form):
    """A form for a field's labels, which end up in `new_labels` whatever their source."""

    source = forms.ChoiceField(
        label="Where the labels come from",
        choices={"labels": "Type them", "file": "Upload them", "copy": "Copy them"},
        initial="labels",
        required=False,
        widget=forms.RadioSelect,
    )
    labels = forms.CharField(
        help_text="One a line. For a taxonomy, indent a label under its parent, "
        "or write paths such as Animal > Dog.",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "Cat\nDog\nNeither"}),
    )
    file = forms.FileField(
        label="File of labels",
        help_text="A list, an indented outline, paths, or a table with the columns label and "
        "parent. Text, CSV, Excel or JSON.",
        required=False,
    )
    #: A browser forgets the file when the form comes back, so this carries what was read.
    kept = forms.CharField(required=False, widget=forms.HiddenInput)
    copy = forms.ModelChoiceField(
        Project.objects.none(),
        label="Project to copy from",
        empty_label="Choose a project",
        help_text="The copy is this project's own: editing it leaves the original alone.",
        required=False,
    )

    def __init__(self, *args: Any, user: User, needs_labels: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.new_labels: list[NewLabel] = []
        self.needs_labels = needs_labels
        copy: Any = self.fields["copy"]
        copy.queryset = Project.objects.managed_by(user).defer("instructions").order_by("-pk")

    @property
    def source_field(self) -> str:
        return self.cleaned_data.get("source") or "labels"

    def clean(self) -> None:
        read = {"labels": self._typed, "file": self._uploaded, "copy": self._copied}
        if self.needs_labels and self.source_field not in self.errors:
            try:
                self.new_labels = read[self.source_field]()
            except ValidationError as refusal:
                self.add_error(self.source_field, refusal)

    def _typed(self) -> list[NewLabel]:
        if not (text := self.cleaned_data["labels"]).strip():
            raise ValidationError("Type the labels that workers choose from.")
        labels = _read(Source.from_bytes("Labels", text.encode()))
        if len(labels) == 1:
            raise ValidationError("Give at least two labels, each on a line of its own.")
        return labels

    def _uploaded(self) -> list[NewLabel]:
        if upload := self.cleaned_data["file"]:
            name = upload.name
            labels = _read(Source.from_upload(upload))
        else:
            try:
                name, rows = signing.loads(self.cleaned_data["kept"], salt=_SALT)
            except signing.BadSignature:
                raise ValidationError("Choose a file.") from None
            labels = [NewLabel(*row) for row in rows]
        kept = signing.dumps([name, list(map(astuple, labels))], salt=_SALT, compress=True)
        self.data = self.data.copy()  # type: ignore[attr-defined]
        self.data["kept"] = kept
        self["file"].help_text = f"{len(labels):,} labels from {name} are kept. Or choose another."
        return labels

    def _copied(self) -> list[NewLabel]:
        if not (project := self.cleaned_data["copy"]):
            raise ValidationError("Choose a project.")
        if not (labelled := labelled_fields(project)):
            raise ValidationError("That project has no labels.")
        return copy_labels(labelled[0])
