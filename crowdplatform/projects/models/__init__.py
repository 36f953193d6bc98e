from crowdplatform.projects.models.answers import (
    Answer,
    DiscardedAnswer,
    EarlierAnswer,
    Hit,
    Round,
    Skip,
)
from crowdplatform.projects.models.arms import Arm, Purchase
from crowdplatform.projects.models.bulk_edits import BulkEdit, BulkEditPart
from crowdplatform.projects.models.consent import Consent, ConsentText
from crowdplatform.projects.models.feed import Notice, Settlement
from crowdplatform.projects.models.fields import Field
from crowdplatform.projects.models.guarantees import Guarantee, GuaranteeLabel
from crowdplatform.projects.models.history import Event, Payout, PayoutLine
from crowdplatform.projects.models.lessons import Feedback, Lesson, PracticeTry
from crowdplatform.projects.models.panels import Participation
from crowdplatform.projects.models.people import Invitation, Worker
from crowdplatform.projects.models.project import Project
from crowdplatform.projects.models.questions import AuditDesign, AuditLabel, Media, Question
from crowdplatform.projects.models.records import Mend, Pair, ProposalPart, Record
from crowdplatform.projects.models.reviews import Review

__all__ = [
    "Answer",
    "Arm",
    "AuditDesign",
    "AuditLabel",
    "BulkEdit",
    "BulkEditPart",
    "Consent",
    "ConsentText",
    "DiscardedAnswer",
    "EarlierAnswer",
    "Event",
    "Feedback",
    "Field",
    "Guarantee",
    "GuaranteeLabel",
    "Hit",
    "Invitation",
    "Lesson",
    "Media",
    "Mend",
    "Notice",
    "Pair",
    "Participation",
    "Payout",
    "PayoutLine",
    "PracticeTry",
    "Project",
    "ProposalPart",
    "Purchase",
    "Question",
    "Record",
    "Review",
    "Round",
    "Settlement",
    "Skip",
    "Worker",
]
