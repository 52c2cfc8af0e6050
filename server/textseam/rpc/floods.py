"""Refusing a flood cheaply, so that the cores go to the calls that were admitted."""

import asyncio
import time
from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple

from textseam.rpc.statuses import RefusedError

_GROUP_SECONDS = 0.025
_REFUSAL_STANDS_SECONDS = 0.05
_FLOOD_SECONDS, _REFUSALS_IN_A_FLOOD = 2.0, 2


class Sender(NamedTuple):
    connection: str
    kind_of_call: Hashable


class RecentRefusals:
    """A sender that was lately refused twice is refused unread, while the lane is known to have no room for its kind.

    What the lane has learned from one connection holds for the others, since a flood may come over many.
    """

    def __init__(self) -> None:
        self._standing: dict[Hashable, tuple[float, tuple[str, str, float]]] = {}
        self._counts: Counter[Sender] = Counter()
        self._recount_at = 0.0

    def note(self, sender: Sender, refusal: RefusedError) -> None:
        now = time.monotonic()
        if now >= self._recount_at:
            self._counts, self._recount_at = Counter(), now + _FLOOD_SECONDS
        self._counts[sender] += 1
        cause = refusal.limit, str(refusal), refusal.retry_after_s
        self._standing[sender.kind_of_call] = now + _REFUSAL_STANDS_SECONDS, cause

    def room_made(self) -> None:
        self._standing.clear()

    def repeat_for(self, sender: Sender) -> None:
        if (standing := self._standing.get(sender.kind_of_call)) and self._counts[sender] >= _REFUSALS_IN_A_FLOOD:
            until, cause = standing
            if time.monotonic() < until:
                raise RefusedError(*cause)


class RefusalGroups:
    """A lone refusal goes at once. Those that follow closely leave together, and share writes and wake-ups."""

    def __init__(self) -> None:
        self._next_departure = 0.0
        self._gathering: asyncio.Event | None = None

    async def wait_for_turn(self) -> None:
        if self._gathering is None:
            now = time.monotonic()
            wait = max(0.0, self._next_departure - now)
            self._next_departure = now + wait + _GROUP_SECONDS
            if not wait:
                return
            self._gathering = asyncio.Event()
            asyncio.get_running_loop().call_later(wait, self._depart, self._gathering)
        await self._gathering.wait()

    def _depart(self, group: asyncio.Event) -> None:
        self._gathering = None
        group.set()
