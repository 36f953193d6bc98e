"""Why a worker gets no HIT. The values are part of the REST API; the labels are for the worker."""

from django.db import models


class Reason(models.TextChoices):
    NOT_STARTED = "not_started", "This project has not started yet. Please try later."
    PAUSED = "paused", "This project is paused. Please try later."
    HELD = "held", "The remaining questions are held by others. Please try later."
    NEXT_ROUND = "next_round", "You have done your part of this round. The next one opens soon."
    FINISHED = "finished", "This project is finished. Thank you for your work."
    NOTHING_LEFT = (
        "nothing_left",
        "You have answered all that this project needs from you. Thank you.",
    )
    CAP_REACHED = "cap_reached", "You have given as many answers as one worker may. Thank you."
    DECLINED = (
        "declined",
        "This project has no more questions for you. Thank you: all your work is credited to you.",
    )
    BLOCKED = (
        "blocked",
        "The requester has ended your work on this project. What you earned is yours.",
    )
    QUIZ_FAILED = (
        "quiz_failed",
        "Thank you for trying the quiz. This project is not a match for you.",
    )
    TOO_MANY_SKIPS = (
        "too_many_skips",
        "You have skipped too many questions to go on. The requester can let you back in.",
    )

    @property
    def is_temporary(self) -> bool:
        return self in (Reason.NOT_STARTED, Reason.PAUSED, Reason.HELD, Reason.NEXT_ROUND)
