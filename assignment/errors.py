"""The one error that the library raises on purpose."""

from collections.abc import Callable, Iterable


class InputError(ValueError):
    """Input that cannot work. The message is fit to show to a user.

    A message that a worker may see keeps its `values` apart, so that a page can translate it.
    """

    def __init__(self, message: str, **values: str) -> None:
        self.message, self.values = message, values
        super().__init__(self.worded(str))

    def worded(self, gettext: Callable[[str], str]) -> str:
        return gettext(self.message) % self.values if self.values else self.message


def unknown_name(kind: str, name: object, choices: Iterable[str]) -> InputError:
    return InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(choices)}.")
