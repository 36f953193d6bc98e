from typing import Any

from crowdplatform.console.project_form.label_source import LabelSourceForm
from crowdplatform.console.project_form.settings import SettingsForm
from crowdplatform.console.project_form.templates import Template


class NewProjectForm(LabelSourceForm, SettingsForm):
    def __init__(self, *args: Any, template: Template, **kwargs: Any) -> None:
        super().__init__(
            *args, needs_labels=template.needs_labels, with_metric=template.has_one_metric, **kwargs
        )
        self.template = template
        self.initial.update({"learn": True, "r_min": 0, **template.initial})
        self.fields["name"].widget.attrs["autofocus"] = not self.is_bound
        if len(template.fields) > 1 and template.unlabelled:
            self.fields["labels"].label = f"Labels for “{template.unlabelled['title']}”"

    @property
    def changes(self) -> dict[str, Any]:
        """The settings to store.

        `learn` and `r_min` always count, as their defaults here differ.
        """
        sent = {name: self.cleaned_data[name] for name in ("learn", "r_min") if name in self.data}
        return super().changes | sent
