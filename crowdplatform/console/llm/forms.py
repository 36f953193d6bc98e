"""The forms for a new language model, and for the limits of any."""

from collections.abc import Mapping
from typing import Any

from django import forms

from crowdplatform.llm.endpoints import Endpoint


def _money(label: str, help_text: str = "") -> forms.DecimalField:
    options: dict[str, Any] = {"max_digits": 14, "decimal_places": 4, "min_value": 0}
    return forms.DecimalField(label=label, help_text=help_text, required=False, **options)


class LimitsForm(forms.Form):
    token_cap = forms.IntegerField(
        label="Cap on tokens",
        help_text="It stops before it could pass this. A token is about three quarters of a word.",
    )
    input_price = _money("Price of a million input tokens", "From your provider's price list.")
    output_price = _money("Price of a million output tokens")
    cost_cap = _money("Cap on cost", "It needs both prices, and is apart from the workers' budget.")
    reply_tokens = forms.IntegerField(
        label="Longest reply, in tokens", help_text="Raise it for a model that thinks first."
    )
    concurrency = forms.IntegerField(
        label="Calls at once", help_text="Lower it for a small server of your own."
    )


class ModelForm(LimitsForm):
    endpoint = forms.ChoiceField(label="Endpoint", help_text="The server that runs the model.")
    model = forms.CharField(
        label="Model", max_length=200, help_text="As the endpoint names it, such as gpt-4o-mini."
    )
    name = forms.CharField(
        label="Name",
        max_length=180,
        required=False,
        help_text="What it is called among the workers. By default, the model's own name.",
    )
    prompt = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 12, "dir": "auto"}),
        help_text="It starts from your instructions and your labels' descriptions.",
    )
    reasons = forms.BooleanField(label="Ask for a reason with each answer", required=False)
    pictures = forms.BooleanField(label="Send pictures, if questions have any", required=False)

    def __init__(self, endpoints: Mapping[str, Endpoint], **options: Any) -> None:
        super().__init__(**options)
        named = [(name, str(endpoint)) for name, endpoint in endpoints.items()]
        self.fields["endpoint"].choices = named  # type: ignore[attr-defined]
        self.fields["model"].widget.attrs["list"] = "offered-models"

    @property
    def limits(self) -> list[forms.BoundField]:
        return [self[name] for name in LimitsForm.base_fields]

    @property
    def has_faulty_limits(self) -> bool:
        return any(field.errors for field in self.limits)
