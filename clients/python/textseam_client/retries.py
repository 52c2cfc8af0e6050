"""When to try again. No call changes the server, so every call is safe to repeat."""

import random
import time
from typing import Any

from grpc import RpcError, StatusCode

from textseam_client.errors import error_for

REASON = "textseam-reason"
# gRPC cancels calls that race a server's shutdown.
_PASSING = (StatusCode.UNAVAILABLE, StatusCode.CANCELLED)
_FIRST_PAUSE_S = 0.05
_LONGEST_PAUSE_S = 2.0


def trailer(error: RpcError, name: str) -> str:
    trailers: Any = error.trailing_metadata() or ()
    return next((value for key, value in trailers if key == name), "")


def _status(error: RpcError) -> StatusCode:
    """An INTERNAL that the service did not send is a connection that broke during a write."""
    broke = error.code() is StatusCode.INTERNAL and not trailer(error, REASON)
    return StatusCode.UNAVAILABLE if broke else error.code()


def reached_no_server(error: RpcError) -> bool:
    return _status(error) is StatusCode.UNAVAILABLE and not trailer(error, REASON)


class Retries:
    """The pauses between one call's attempts."""

    def __init__(self, retry_seconds: float, timeout: float | None = None) -> None:
        self._retry_seconds = retry_seconds
        self._deadline = None if timeout is None else time.monotonic() + timeout
        self.reset()

    def reset(self) -> None:
        """A server answered, so the next failure starts a new outage."""
        self._first_failure: float | None = None
        self._backoff = _FIRST_PAUSE_S

    def time_left(self) -> float | None:
        return None if self._deadline is None else self._deadline - time.monotonic()

    def pause_after(self, error: RpcError) -> float:
        """Seconds to wait before the next attempt. Raises `ServiceError` if there should be none."""
        now = time.monotonic()
        if self._first_failure is None:
            self._first_failure = now
        pause = self._pause(error)
        give_up = min(self._first_failure + self._retry_seconds, self._deadline or float("inf"))
        if pause is None or now + pause >= give_up:
            raise error_for(_status(error), error.details() or "") from None
        return pause

    def _pause(self, error: RpcError) -> float | None:
        # The jitter keeps callers that were refused together from coming back together.
        if (hint := trailer(error, "grpc-retry-pushback-ms")).isdecimal():
            return max(int(hint) / 1000, _FIRST_PAUSE_S) * random.uniform(1.0, 1.5)
        if _status(error) not in _PASSING:
            return None
        pause, self._backoff = self._backoff, min(2 * self._backoff, _LONGEST_PAUSE_S)
        return pause * random.uniform(0.5, 1.0)
