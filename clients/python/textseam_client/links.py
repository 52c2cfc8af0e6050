"""The channel to one target, which is opened afresh when it cannot reach a server.

A headless service has no address while its servers are down, and after each failed look-up gRPC waits longer, up to two
minutes. No option shortens that wait, but a new channel starts without it.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

import grpc

from textseam_client.retries import reached_no_server

Stub = TypeVar("Stub")

_SHORTEST_CHANNEL_LIFE_S = 3.0


class Link(Generic[Stub]):
    def __init__(
        self, open_channel: Callable[[], Any], discard: Callable[[Any], None], stub_type: Callable[[Any], Stub]
    ) -> None:
        self._open_channel, self._discard, self._stub_type = open_channel, discard, stub_type
        self._lock = threading.RLock()  # the garbage collector may end an abandoned stream's attempt at any point
        self._attempts = 0
        self._released = False
        self._open()

    @contextmanager
    def attempt(self) -> Iterator[Stub]:
        """A channel is never replaced under another call, which a draining server may still be answering."""
        with self._lock:
            self._attempts += 1
            stub = self._stub
        unreachable = False
        try:
            yield stub
        except grpc.RpcError as error:
            unreachable = reached_no_server(error)
            raise
        finally:
            with self._lock:
                self._attempts -= 1
                is_old = time.monotonic() - self._opened_at >= _SHORTEST_CHANNEL_LIFE_S
                if unreachable and is_old and not (self._attempts or self._released):
                    self._discard(self._channel)
                    self._open()

    def release(self) -> Any:
        """Gives the channel for the caller to close. No other will be opened."""
        with self._lock:
            self._released = True
            return self._channel

    def _open(self) -> None:
        self._channel, self._opened_at = self._open_channel(), time.monotonic()
        self._stub = self._stub_type(self._channel)
