"""Refusing a flood cheaply, so that the cores go to the calls that were admitted."""

import asyncio
import time
from collections.abc import Hashable

from textseam.rpc.statuses import RefusedError

_GROUP_SECONDS = 0.025
_MEMORY_SECONDS = 0.05
_REFUSALS_IN_A_FLOOD = 2


class RecentRefusals:
    """A sender that a lane has just refused twice is refused again, unread, until the lane has made some room."""

    def __init__(self) -> None:
        self._by_sender: dict[Hashable, list[tuple[str, str, float]]] = {}
        self._forget_at = 0.0

    def note(self, sender: Hashable, refusal: RefusedError) -> None:
        if not self._by_sender:
            self._forget_at = time.monotonic() + _MEMORY_SECONDS
        self._by_sender.setdefault(sender, []).append((refusal.limit, str(refusal), refusal.retry_after_s))

    def forget(self) -> None:
        self._by_sender.clear()

    def repeat_for(self, sender: Hashable) -> None:
        if time.monotonic() >= self._forget_at:
            self.forget()
        elif len(refusals := self._by_sender.get(sender, [])) >= _REFUSALS_IN_A_FLOOD:
            raise RefusedError(*refusals[-1])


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
