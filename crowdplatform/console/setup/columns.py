"""Which of the questions' columns workers see, and as what."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse

from crowdplatform.console.parts.base import FormPage, ProjectPage
from crowdplatform.projects.lifecycle import setup
from crowdplatform.projects.models import Question
from crowdplatform.projects.questions import content


class ColumnsForm(forms.Form):
    """A form for the columns. Its fields go by position, since a column's name can be any text."""

    def __init__(self, *args: Any, columns: list[dict[str, Any]], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.names = [column["name"] for column in columns]
        for at, column in enumerate(columns):
            self.fields[f"shown-{at}"] = forms.BooleanField(
                initial=not column["hidden"],
                required=False,
                widget=forms.CheckboxInput({"aria-label": f"Show {column['name']} to workers"}),
            )
            self.fields[f"kind-{at}"] = forms.ChoiceField(
                choices=[(kind, kind.capitalize()) for kind in content.KINDS],
                initial=column["kind"],
                required=False,
                widget=forms.Select({"aria-label": f"Show {column['name']} as"}),
            )
            # Typed, since a menu in each row would grow with the square of the columns.
            self.fields[f"beside-{at}"] = forms.CharField(
                initial=column.get("beside"),
                required=False,
                strip=False,
                widget=forms.TextInput(
                    {"aria-label": f"Put {column['name']} beside", "list": "columns", "size": 14}
                ),
            )

    def changes(self) -> list[dict[str, Any]]:
        """The columns' new settings.

        One that was imported after the form was drawn is left alone.
        """
        return [
            {"name": name, "hidden": not self.cleaned_data[f"shown-{at}"], "kind": kind}
            | {"beside": self.cleaned_data[f"beside-{at}"]}
            for at, name in enumerate(self.names)
            if (kind := self.cleaned_data[f"kind-{at}"])
        ]


class Columns(FormPage, ProjectPage):
    template_name = "console/columns.html"
    title = "Columns"
    tab = "columns"
    form_class = ColumnsForm

    def get_form_kwargs(self) -> dict[str, Any]:
        return super().get_form_kwargs() | {"columns": self.project.columns}

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        context = super().get_context_data(**context)
        form = context["form"]
        first = Question.objects.of(self.project).order_by("number").first()
        sample = first.data if first else {}
        rows = [
            (
                name,
                sample.get(name, ""),
                *(form[f"{part}-{at}"] for part in ("shown", "kind", "beside")),
            )
            for at, name in enumerate(form.names)
        ]
        return context | {"rows": rows, "first": first}

    def save(self, form: ColumnsForm) -> HttpResponse:
        setup.set_columns(self.project, self.user, form.changes())
        messages.success(self.request, "The columns are saved.")
        return self.go_to("columns")
