"""Failures, sorted by whose fault they are. No message may quote a caller's text."""


class TextseamError(Exception):
    """A failure with a message that is fit to show to a user."""


class InvalidInputError(TextseamError, ValueError):
    """The caller's fault: sending the same request again fails again."""

    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field = field
        self.cause = cause


class SetupError(TextseamError):
    """The operator's fault: a bad setting, a failed download or an unusable model repository."""


class BackendUnavailableError(TextseamError):
    """The inference backend is down, or one of its models is not loaded."""


class OverloadedError(TextseamError):
    """A queue is full. The call may succeed after `retry_after_s` seconds."""

    def __init__(self, message: str, retry_after_s: float = 1.0) -> None:
        super().__init__(message)
        self.retry_after_s = retry_after_s


class AbandonedError(TextseamError):
    """The caller hung up or its deadline passed, so nobody wants the rest of the work."""
