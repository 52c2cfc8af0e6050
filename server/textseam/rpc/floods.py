"""Sending a flood of refusals in groups, so that refusing leaves more of the cores to the calls that were admitted."""

import asyncio
import time

_GROUP_SECONDS = 0.025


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
