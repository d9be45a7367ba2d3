"""Errors that are shown to people. The type says whether to try again or to wait for a person."""


class ExplainedError(Exception):
    """Its text is one line with the cause and the next step, and holds no credential."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason
        """A stable CamelCase word, fit for a condition."""


class InputError(ExplainedError):
    """Something that a person gave us is wrong. It stays wrong until they change it."""


class OutageError(ExplainedError):
    """Something that we depend on is not serving. The same call may work later."""

    def __init__(self, reason: str, message: str, retry_after_seconds: float = 0) -> None:
        super().__init__(reason, message)
        self.retry_after_seconds = retry_after_seconds
