"""The errors that the client raises."""

from collections.abc import Mapping

from crowdplatform.client.replies import Import, Json


class Error(Exception):
    """The base of the client's errors."""


class ApiError(Error):
    """The site refused a request or failed at it. Its text is the site's own message."""

    def __init__(
        self, message: str, status: int = 0, code: str = "", fields: Mapping[str, list[str]] = {}
    ) -> None:
        super().__init__(message)
        self.status = status
        #: Such as `invalid`. Empty if the reply was not the site's, but a proxy's.
        self.code = code
        #: The reasons by field, such as `2.label`.
        self.fields = dict(fields)


class Unreachable(Error):
    """No reply came. Unless `may_have_acted`, the request never reached the site."""

    def __init__(self, message: str, may_have_acted: bool = True) -> None:
        super().__init__(message)
        self.may_have_acted = may_have_acted


class ImportFailed(Error):
    """An import failed or was cancelled, and added nothing."""

    def __init__(self, job: Import) -> None:
        super().__init__(job)
        self.job = job

    def __str__(self) -> str:
        return self.job["error"] or f"The import was {self.job['state']}."


class ModelStopped(Error):
    """A language model has reached its cap, or met a problem that somebody has to mend."""

    def __init__(self, model: Json) -> None:
        super().__init__(model)
        self.model = model

    def __str__(self) -> str:
        return self.model["problem"]
