"""Choose which questions a crowd should answer, and infer results from what it says.

It needs no Django. See docs/library.md.
"""

from assignment.agreement.alpha import krippendorff_alpha
from assignment.answers import Answers
from assignment.beliefs import Beliefs
from assignment.boards.board import Board
from assignment.crowd import Crowd, Result, Results
from assignment.errors import InputError
from assignment.fitting import Fit, fit
from assignment.inference import METHODS
from assignment.matching import Matcher
from assignment.metrics import METRICS
from assignment.policies import POLICIES, check
from assignment.prior import Prior
from assignment.replays.replay import Plan, Replay, replay
from assignment.task import Task, score
from assignment.tree import Tree

__all__ = [
    "METHODS",
    "METRICS",
    "POLICIES",
    "Answers",
    "Beliefs",
    "Board",
    "Crowd",
    "Fit",
    "InputError",
    "Matcher",
    "Plan",
    "Prior",
    "Replay",
    "Result",
    "Results",
    "Task",
    "Tree",
    "check",
    "fit",
    "krippendorff_alpha",
    "replay",
    "score",
]
