"""The one error that the library raises on purpose."""

from collections.abc import Iterable


class InputError(ValueError):
    """Input that cannot work. The message is fit to show to a user."""


def unknown_name(kind: str, name: object, choices: Iterable[str]) -> InputError:
    return InputError(f"There is no {kind} {name!r}. Choose from: {', '.join(choices)}.")
