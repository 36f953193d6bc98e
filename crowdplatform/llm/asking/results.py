"""What one call to an endpoint can come to."""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any


@dataclass(frozen=True)
class Completion:
    """The model has replied, whatever its reply is worth."""

    text: str
    #: Why it ended: `stop`, `length` or `content_filter`.
    finish: str = "stop"
    #: The billed `(input, output)` tokens, if the server said.
    usage: tuple[int, int] | None = None
    #: The entries of `logprobs.content`, if there are any.
    tokens: list[Any] = field(default_factory=list)


class Trouble(Enum):
    # These concern the endpoint, and count against no question.
    BUSY = auto()
    UNREACHABLE = auto()
    #: The key, the model's name or the account is at fault, and a person has to mend it.
    LOCKED_OUT = auto()

    #: The server failed, and may not next time.
    BROKEN = auto()
    #: The request went out and no proper reply came, so it may have been billed.
    LOST = auto()
    #: The server will not take the request as it is.
    REJECTED = auto()
    TOO_LONG = auto()
    FILTERED = auto()
    UNSENDABLE = auto()


@dataclass(frozen=True)
class Failure:
    trouble: Trouble
    detail: str
    raw: str = ""
    #: How many seconds the server asked us to wait.
    wait: float | None = None


Result = Completion | Failure
