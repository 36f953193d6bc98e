"""Form fields for a field's values."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from assignment.kinds.kind import Stored
from crowdplatform.projects.fields.values import Values
from crowdplatform.projects.models import Field, Project, Question
from crowdplatform.work.page.controls import ValuesForm
from crowdplatform.work.templatetags.work import labels_url

#: Beyond this many labels a drop-down list gives way to the picker, which loads them on demand.
MOST_IN_A_LIST = 40


class LabelPicker(forms.TextInput):
    template_name = "console/parts/label_picker.html"

    def __init__(self, source: str, placeholder: str) -> None:
        super().__init__({"placeholder": placeholder})
        self.source = source

    def get_context(self, name: str, value: Any, attrs: Any) -> dict[str, Any]:
        return super().get_context(name, value, attrs) | {"source": self.source}


class ValueField(forms.CharField):
    """A form field that takes a value as text, such as a label's name, and gives it as stored."""

    def __init__(self, project: Project, field: Field, empty: str, **options: Any) -> None:
        self.kind = field.type
        widget: forms.Widget
        if self.kind.has_labels and len(field.labels) > MOST_IN_A_LIST:
            widget = LabelPicker(labels_url(project, field), empty)
        elif listed := [(self.kind.typed(value), title) for value, title in self.kind.filters()]:
            widget = forms.Select(choices=[("", empty), *listed])
        else:
            widget = forms.TextInput({"placeholder": empty})
        super().__init__(widget=widget, required=False, **options)

    def clean(self, value: Any) -> Stored | None:
        text = super().clean(value)
        return self.kind.read_filter(text) if text else None


class ReviewForm(forms.Form):
    """The requester's values for one question, with a control for each field that is `asked`."""

    def __init__(
        self,
        *args: Any,
        project: Project,
        asked: list[Field],
        shown: Values,
        question: Question,
        **kwargs: Any,
    ) -> None:
        super().__init__(*args, **kwargs)
        posted: Any = self.data if self.is_bound else None
        self.controls = ValuesForm(project, posted, initial=shown, fields=asked, question=question)

    def values(self) -> Values:
        """The values that were given, without the blanks."""
        if not self.controls.is_valid():
            raise ValidationError("Nothing was saved. Correct the values that are marked.")
        return self.controls.values
