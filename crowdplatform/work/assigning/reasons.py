"""Why a worker gets no HIT. The values are part of the REST API; the labels are for the worker."""

from django.db import models
from django.utils.translation import gettext_lazy as _


class Reason(models.TextChoices):
    NOT_STARTED = "not_started", _("This project has not started yet. Please try later.")
    PAUSED = "paused", _("This project is paused. Please try later.")
    HELD = "held", _("The remaining questions are held by others. Please try later.")
    NEXT_ROUND = "next_round", _("You have done your part of this round. The next one opens soon.")
    NO_QUESTIONS = "no_questions", _("There are no questions for you just now. More may come.")
    FINISHED = "finished", _("This project is finished. Thank you for your work.")
    NOTHING_LEFT = (
        "nothing_left",
        _("You have answered all that this project needs from you. Thank you."),
    )
    CAP_REACHED = "cap_reached", _("You have given as many answers as one worker may. Thank you.")
    DECLINED = (
        "declined",
        _(
            "This project has no more questions for you. "
            "Thank you: all your work is credited to you."
        ),
    )
    BLOCKED = (
        "blocked",
        _("The requester has ended your work on this project. All your work is credited to you."),
    )
    QUIZ_FAILED = (
        "quiz_failed",
        _("Thank you for trying the quiz. This project is not a match for you."),
    )
    TOO_MANY_SKIPS = (
        "too_many_skips",
        _("You have skipped too many questions to go on. The requester can let you back in."),
    )
    CONSENT_NEEDED = "consent_needed", _("Please read the consent text and accept it first.")
    NO_CONSENT = "no_consent", _("You have not agreed to take part, so you get no questions.")
    STUDY_DONE = "study_done", _("You have finished this study. Thank you.")
    STUDY_FULL = "study_full", _("Sorry, this study has no places left.")

    @property
    def is_temporary(self) -> bool:
        return self in (
            Reason.NOT_STARTED,
            Reason.PAUSED,
            Reason.HELD,
            Reason.NEXT_ROUND,
            Reason.NO_QUESTIONS,
        )
