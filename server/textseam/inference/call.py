"""What the code that does the work needs to know about the call it is working for."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from textseam.errors import AbandonedError


@dataclass
class Call:
    deadline: float | None = None
    """On the `time.monotonic` clock."""
    urgent: bool = False
    """Live streams and health checks go ahead of documents."""
    crowded: bool = False
    """Other calls were under way when it came."""
    cancelled: bool = False
    stage_seconds: dict[str, float] = field(default_factory=dict)

    def seconds_left(self) -> float | None:
        return None if self.deadline is None else self.deadline - time.monotonic()

    @property
    def abandoned(self) -> bool:
        return self.cancelled or (self.deadline is not None and time.monotonic() >= self.deadline)

    def check(self) -> None:
        """Long loops call this, so that work stops soon after the caller has left."""
        if self.abandoned:
            raise AbandonedError("the call was cancelled or its deadline passed")

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        finally:
            self.stage_seconds[name] = self.stage_seconds.get(name, 0.0) + time.perf_counter() - started

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


_CURRENT: ContextVar[Call] = ContextVar("call")


def current_call() -> Call:
    """The active call. Library users have none, and get one without a deadline."""
    return _CURRENT.get(None) or Call()
