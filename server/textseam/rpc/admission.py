"""Admission by cost. Calls of like size share a lane, so a book waits only behind books, and delays only them.

All of this runs on the event loop, except the work itself.
"""

import asyncio
import contextvars
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from textseam.inference.call import Call
from textseam.rpc.costs import Cost
from textseam.rpc.floods import RecentRefusals, Sender
from textseam.rpc.metrics import Metrics
from textseam.rpc.statuses import RefusedError
from textseam.settings import Settings

T = TypeVar("T")

# The most CPU seconds that a call of each lane is expected to need.
_LIVE_SECONDS, _SHORT_SECONDS, _MEDIUM_SECONDS = 0.05, 1.5, 12.0
# Estimates err both ways. Without this margin, half of a full queue would finish just too late.
_USABLE_SHARE_OF_DEADLINE = 0.7
_MEMORY_OF_PAST_CALLS = 0.9
_SHORTEST_HINT_SECONDS, _LONGEST_HINT_SECONDS = 0.1, 10.0


@dataclass(eq=False)
class _Ticket:
    call: Call
    cost: Cost
    share: float
    """The seconds that it is expected to take of the whole lane."""
    turn: asyncio.Future[None]
    started: float = 0.0
    """On the lane's shared clock."""


class Lane:
    """A bounded first-come queue before a few worker threads.

    Calls that run side by side slow each other down, so each is charged its share of the time: a second
    with four running costs each a quarter. Measured so, a cost learned while idle still holds under load.
    """

    def __init__(self, name: str, slots: int, cores: int, settings: Settings, metrics: Metrics) -> None:
        self.recent_refusals = RecentRefusals()
        self._slots = slots
        self._cores = cores
        self._settings = settings
        self._threads = ThreadPoolExecutor(slots, f"lane-{name}")
        self._queued: dict[_Ticket, None] = {}
        self._running: set[_Ticket] = set()
        self._queued_share = 0.0
        self._bytes = 0
        self._shared_clock = 0.0
        self._clock_read_at = time.monotonic()
        self._observed: dict[tuple[str, int], tuple[float, float]] = {}
        self._queue_wait = metrics.queue_wait.labels(name)
        metrics.queued_calls.labels(name).set_function(lambda: len(self._queued))
        metrics.running_calls.labels(name).set_function(lambda: len(self._running))
        metrics.in_flight_bytes.labels(name).set_function(lambda: self._bytes)
        metrics.estimated_wait.labels(name).set_function(self.estimated_wait)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def full(self) -> bool:
        return len(self._running) >= self._slots

    @property
    def _crowded(self) -> bool:
        """One more call would slow the others down, and could make every one of them late."""
        return self.full or len(self._running) >= self._cores

    def estimated_wait(self) -> float:
        """Changes nothing, so the metrics thread may call it too."""
        running = tuple(self._running)
        if len(running) < self._slots:
            return 0.0
        now = self._shared_now()
        # A call that is overdue is expected to overrun by as much again.
        first_to_end = min(abs(ticket.share - (now - ticket.started)) for ticket in running)
        return self._queued_share + first_to_end * self._slots

    async def run(self, call: Call, cost: Cost, work: Callable[[], T], sender: Sender | None = None) -> T:
        """Raises RefusedError at once when full. Cancelling drops the work, or tells it to stop."""
        loop = asyncio.get_running_loop()
        ticket = _Ticket(call, cost, self._expected_share(cost), loop.create_future())
        try:
            self._admit(ticket)
        except RefusedError as refusal:
            if sender is not None and self.full and refusal.limit != "bytes":  # a smaller request may still fit
                self.recent_refusals.note(sender, refusal)
            raise
        arrived = time.perf_counter()
        try:
            await ticket.turn
        except BaseException:
            self._leave(ticket)
            raise
        waited = time.perf_counter() - arrived
        self._queue_wait.observe(waited)
        call.stage_seconds["queue"] = call.stage_seconds.get("queue", 0.0) + waited

        answer: asyncio.Future[T] = loop.create_future()
        working = self._threads.submit(contextvars.copy_context().run, _work_for, call, work)
        # The slot is held until the thread is really free, even if the caller has left.
        working.add_done_callback(lambda _: loop.call_soon_threadsafe(partial(self._finish, ticket, answer, working)))
        try:
            return await answer
        except asyncio.CancelledError:
            call.cancelled = True
            raise

    def close(self) -> None:
        """Blocks until the running work has ended."""
        self._threads.shutdown()

    def _admit(self, ticket: _Ticket) -> None:
        wait, settings = self.estimated_wait(), self._settings
        if self._running and self._bytes + ticket.cost.size_bytes > settings.max_in_flight_bytes:
            raise _refusal("bytes", f"it would hold more than {settings.max_in_flight_bytes} bytes of requests", wait)
        if self.full:
            if len(self._queued) >= settings.max_queued_calls:
                raise _refusal("queue", f"{len(self._queued)} calls are waiting", wait)
            if wait > settings.max_wait_seconds:
                raise _refusal("wait", f"the estimated wait is over {settings.max_wait_seconds:g} s", wait)
        if self._crowded and not self._can_finish(ticket, wait, _USABLE_SHARE_OF_DEADLINE):
            raise _refusal("deadline", "the call would not finish before its deadline", wait)
        self._bytes += ticket.cost.size_bytes
        if self.full:
            self._queued[ticket] = None
            self._queued_share += ticket.share
        else:
            self._start(ticket)

    def _can_finish(self, ticket: _Ticket, wait: float, usable_share: float) -> bool:
        left, side_by_side = ticket.call.seconds_left(), min(len(self._running) + 1, self._slots)
        return left is None or wait + ticket.share * side_by_side <= left * usable_share

    def _start(self, ticket: _Ticket) -> None:
        ticket.started = self._advance_clock()
        self._running.add(ticket)
        ticket.turn.set_result(None)

    def _finish(self, ticket: _Ticket, answer: asyncio.Future[T], working: Future[T]) -> None:
        error, taken = working.exception(), self._shared_now() - ticket.started
        if error is None:
            self._learn(ticket.cost, taken)
        elif taken > ticket.share:  # it would have cost at least this, unless the backend merely stalled
            self._learn(ticket.cost, min(taken, 2 * ticket.share))
        self._leave(ticket)
        if answer.cancelled():
            return
        if error is None:
            answer.set_result(working.result())
        else:
            answer.set_exception(error)

    def _leave(self, ticket: _Ticket) -> None:
        self.recent_refusals.room_made()
        self._bytes -= ticket.cost.size_bytes
        self._advance_clock()
        self._running.discard(ticket)
        if ticket in self._queued:
            self._unqueue(ticket)
        while self._queued and not self.full:
            following = next(iter(self._queued))
            self._unqueue(following)
            if following.turn.cancelled():
                continue
            if (self._queued or self._crowded) and not self._can_finish(following, 0.0, 1.0):
                following.turn.set_exception(_refusal("deadline", "the call waited too long to finish in time", 0.0))
            else:
                self._start(following)

    def _unqueue(self, ticket: _Ticket) -> None:
        del self._queued[ticket]
        self._queued_share = self._queued_share - ticket.share if self._queued else 0.0

    def _shared_now(self) -> float:
        return self._shared_clock + (time.monotonic() - self._clock_read_at) / max(1, len(self._running))

    def _advance_clock(self) -> float:
        self._shared_clock, self._clock_read_at = self._shared_now(), time.monotonic()
        return self._shared_clock

    def _expected_share(self, cost: Cost) -> float:
        taken, nominal = self._observed.get(cost.kind, (1.0, self._cores))
        return cost.cpu_seconds * taken / nominal

    def _learn(self, cost: Cost, share: float) -> None:
        taken, nominal = self._observed.get(cost.kind, (0.0, 0.0))
        self._observed[cost.kind] = (
            taken * _MEMORY_OF_PAST_CALLS + share,
            nominal * _MEMORY_OF_PAST_CALLS + cost.cpu_seconds,
        )


def _work_for(call: Call, work: Callable[[], T]) -> T:
    with call.active():
        call.check()
        return work()


def _refusal(limit: str, cause: str, wait: float) -> RefusedError:
    # Coming back when half the queue has gone keeps the workers busy without being refused again.
    hint = min(max(round(wait / 2, 1), _SHORTEST_HINT_SECONDS), _LONGEST_HINT_SECONDS)
    return RefusedError(limit, f"the server is full: {cause}", hint)


class Admission:
    def __init__(self, settings: Settings, cores: int, metrics: Metrics) -> None:
        # Calls mostly wait for Triton, which needs many at once to fill its batches.
        slots = settings.max_running_calls or max(2 * cores, 16 if settings.triton else 4)
        self._live = Lane("live", max(slots, 8), cores, settings, metrics)
        self._short = Lane("short", slots, cores, settings, metrics)
        self._medium = Lane("medium", max(1, min(slots, cores)), cores, settings, metrics)
        # One book can keep every core busy, and each needs much memory.
        self._long = Lane("long", max(1, min(slots, cores // 2)), cores, settings, metrics)
        self._lanes = (self._short, self._live, self._medium, self._long)

    def refuse_flood(self, sender: Sender) -> None:
        """For a request that is not yet read. Only short calls make a flood, so refused books turn nobody away."""
        self._short.recent_refusals.repeat_for(sender)

    async def run(
        self, call: Call, cost: Cost, work: Callable[[], T], *, live: bool = False, sender: Sender | None = None
    ) -> T:
        call.crowded = any(lane.busy for lane in self._lanes)
        if live and cost.cpu_seconds <= _LIVE_SECONDS:
            lane = self._live
            # Streams that fill their lane are replays, not conversations, and must not starve documents.
            call.urgent = not lane.full
        elif cost.cpu_seconds <= _SHORT_SECONDS:
            return await self._short.run(call, cost, work, sender)
        else:
            lane = self._medium if cost.cpu_seconds <= _MEDIUM_SECONDS else self._long
        return await lane.run(call, cost, work)

    def close(self) -> None:
        for lane in self._lanes:
            lane.close()
