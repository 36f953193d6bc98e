"""Reading what workers post: a HIT's answers, and a participant's id."""

from collections.abc import Mapping
from dataclasses import dataclass

from django import forms
from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from crowdplatform.projects.fields import values
from crowdplatform.projects.fields.against_question import Cells
from crowdplatform.projects.models import Project
from crowdplatform.work.intake import Response
from crowdplatform.work.page.controls import Control
from crowdplatform.work.page.questionnaire import Questionnaire

CONFIDENCES = {
    "0.25": _("A guess"),
    "0.5": _("Unsure"),
    "0.75": _("Fairly sure"),
    "1": _("Certain"),
}
_CONFIDENCE = forms.FloatField(
    required=False, min_value=0, max_value=1, error_messages={"invalid": _("Choose a confidence.")}
)
_NOTE = forms.CharField(required=False, max_length=500)


@dataclass
class Entered:
    """What the worker put down for one question, kept as sent so that it can be shown again."""

    controls: list[Control]
    #: `skip`, `flag` or nothing. Either one sets aside what the controls hold.
    passed: str = ""
    confidence: str = ""
    note: str = ""
    #: About the question as a whole. Each control has its own.
    error: str = ""

    @property
    def is_faulty(self) -> bool:
        return bool(self.error) or any(control.error for control in self.controls)


class AnswersForm:
    """A HIT's answers. Django's own forms would copy every field a question on every request."""

    def __init__(
        self,
        asked: Questionnaire,
        keys: list[str],
        posted: QueryDict,
        cells: Mapping[str, Cells] | None = None,
    ) -> None:
        """`cells` are what the questions show, by key, for values to be checked against."""
        self.entered: dict[str, Entered] = {}
        self.responses: dict[str, Response] = {}
        for key in keys:
            entered = self.entered[key] = _entered(asked, key, posted)
            for control in entered.controls:
                control.cells = (cells or {}).get(key)
            try:
                response = _response(asked.project, entered)
            except ValidationError as error:
                entered.error = " ".join(error.messages)
                continue
            if response:
                self.responses[key] = response

    def claim_removed(self, keys: list[str], posted: QueryDict) -> None:
        """Add the answers that the page says were given to questions that it no longer shows.

        They are paid and then discarded, so their values are not needed.
        """
        for key in set(keys).intersection(posted.getlist("answered")):
            self.responses.setdefault(key, Response({}))

    @property
    def error(self) -> str:
        faulty = [str(n) for n, entered in enumerate(self.entered.values(), 1) if entered.is_faulty]
        if faulty:
            return gettext("Nothing is sent yet. Look again at question %(numbers)s.") % {
                "numbers": ", ".join(faulty)
            }
        return (
            ""
            if self.responses
            else gettext("Answer or skip at least one question, or return the HIT.")
        )


def _entered(asked: Questionnaire, key: str, posted: QueryDict) -> Entered:
    ticked = posted.getlist(f"pass-{key}")
    return Entered(
        [control.bind(posted) for control in asked.controls(key)],
        next((way for way in ("flag", "skip") if way in ticked), ""),
        posted.get(f"confidence-{key}", "").strip(),
        posted.get(f"note-{key}", "").strip(),
    )


def _response(project: Project, entered: Entered) -> Response | None:
    """Return the response, or None for a question that was left blank or has a fault in a
    control.
    """
    if entered.passed:
        flagged = entered.passed == "flag"
        return Response(None, flagged=flagged, note=_NOTE.clean(entered.note) if flagged else "")
    given = _values(project, entered.controls)
    if not given or entered.is_faulty:
        return None
    return Response(
        given, _CONFIDENCE.clean(entered.confidence) if project.ask_confidence else None
    )


def _values(project: Project, controls: list[Control]) -> values.Values:
    """Return the values entered, less those whose condition fails: without JavaScript all fields
    show.
    """
    given: values.Values = {}
    blank = []
    for control in controls:
        if not values.is_asked(project, control.field, given):
            continue
        if (value := control.read()) is not None:
            given[control.field.key] = value
        elif control.is_required and not control.error:
            blank.append(control)
    if given or any(control.error for control in controls):
        for control in blank:
            control.error = gettext("This needs an answer.")
    return given


class ParticipantForm(forms.Form):
    participant = forms.RegexField(
        r"^[\w.@+-]+$",
        max_length=100,
        strip=True,
        label=_("Your participant ID"),
        help_text=_("As your panel knows you. It is how you get paid."),
        error_messages={"invalid": _("An ID has only letters, digits and @ . + - _")},
    )
