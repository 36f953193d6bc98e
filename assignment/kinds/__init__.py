"""The kinds of field. A new one is a package here and a line in `KINDS`."""

from assignment.kinds.boxes.kind import Boxes
from assignment.kinds.choice.kind import Choice
from assignment.kinds.kind import Kind
from assignment.kinds.multi.kind import Multi
from assignment.kinds.preference.kind import Preference
from assignment.kinds.rating.kind import Rating
from assignment.kinds.spans.kind import Spans
from assignment.kinds.text.kind import Text

__all__ = ["KINDS", "Kind"]

KINDS: dict[str, type[Kind]] = {
    "choice": Choice,
    "multi": Multi,
    "rating": Rating,
    "preference": Preference,
    "spans": Spans,
    "boxes": Boxes,
    "text": Text,
}
