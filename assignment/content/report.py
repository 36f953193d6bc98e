"""What content made of the questions."""

from dataclasses import dataclass

from assignment.content.exploration import Exploration
from assignment.content.predictor import Predictor
from assignment.prior import Prior


@dataclass(frozen=True, eq=False)
class Content:
    """What a fit learnt from the vectors.

    Each of `tested` answers was predicted without its question or that question's near-duplicates.
    """

    is_used: bool  # False while the vectors predict too little to be given any weight
    tested: int
    agreement: float | None  # the share of those answers that content foresaw
    chance: float | None  # the share that always guessing the commonest would
    exploration: Exploration | None
    predictor: Predictor | None = None  # for new questions, if content can label them alone
    #: Where models have predicted, and so the fit's prior is not this: what content alone believes.
    alone: Prior | None = None
