import asyncio
import threading
import time

import pytest

from textseam.inference.call import Call
from textseam.rpc import floods
from textseam.rpc.admission import Admission
from textseam.rpc.costs import Cost
from textseam.rpc.floods import Sender
from textseam.rpc.metrics import Metrics
from textseam.rpc.statuses import RefusedError
from textseam.settings import Settings


def test_a_lone_refusal_goes_at_once_and_close_followers_go_together(monkeypatch):
    monkeypatch.setattr(floods, "_GROUP_SECONDS", 0.3)

    async def scenario():
        groups = floods.RefusalGroups()
        first, hung_up, *rest = (asyncio.create_task(groups.wait_for_turn()) for _ in range(5))
        await asyncio.sleep(0)
        assert first.done() and not any(each.done() for each in rest)
        hung_up.cancel()
        await asyncio.wait_for(rest[0], 30)
        assert [each.result() for each in rest] == [None] * 3
        await asyncio.sleep(0.35)
        with pytest.raises(StopIteration):  # it finishes without ever suspending
            groups.wait_for_turn().send(None)

    asyncio.run(scenario())


def test_a_flooding_sender_alone_is_refused_unread_and_only_until_there_is_room(monkeypatch):
    monkeypatch.setattr(floods, "_REFUSAL_STANDS_SECONDS", 60)
    monkeypatch.setattr(floods, "_FLOOD_SECONDS", 60)
    short, book = Cost(("Segment", 0), 0.1, 100), Cost(("Segment", 0), 100, 100)

    async def scenario():
        admission = Admission(Settings(max_running_calls=1, max_wait_seconds=0.001), 1, Metrics())
        released = threading.Event()
        holders = [
            asyncio.create_task(admission.run(Call(), cost, lambda: released.wait(60))) for cost in (short, book)
        ]
        await asyncio.sleep(0)
        for sender, cost in [("flood", short)] * 2 + [("once", short)] + [("books", book)] * 3:
            with pytest.raises(RefusedError):
                await admission.run(Call(), cost, list, sender=Sender(sender, "Segment"))
        for sender in ("once", "books", "other"):
            admission.refuse_flood(Sender(sender, "Segment"))
        with pytest.raises(RefusedError, match="estimated wait") as caught:
            admission.refuse_flood(Sender("flood", "Segment"))
        assert caught.value.limit == "wait" and caught.value.retry_after_s > 0
        released.set()
        await asyncio.gather(*holders)
        admission.refuse_flood(Sender("flood", "Segment"))
        admission.close()

    asyncio.run(scenario())


def test_refusals_for_size_turn_nobody_away():
    async def scenario():
        admission = Admission(Settings(max_running_calls=1), 1, Metrics())
        released, small, huge = threading.Event(), Cost(("Segment", 0), 0.1, 100), Cost(("Segment", 0), 0.1, 2**40)
        holder = asyncio.create_task(admission.run(Call(), small, lambda: released.wait(60)))
        await asyncio.sleep(0)
        for _ in range(3):
            with pytest.raises(RefusedError, match="bytes"):
                await admission.run(Call(), huge, list, sender=Sender("shared", "Segment"))
        admission.refuse_flood(Sender("shared", "Segment"))
        waiting = asyncio.create_task(admission.run(Call(), small, list, sender=Sender("shared", "Segment")))
        released.set()
        assert await asyncio.gather(holder, waiting) == [True, []]
        admission.close()

    asyncio.run(scenario())


def test_refusals_are_forgotten_while_a_lane_stalls():
    recent = floods.RecentRefusals()
    for _ in range(5):
        recent.note(Sender("flood", "Segment"), RefusedError("wait", "full", 1))
    time.sleep(2 * floods._REFUSAL_STANDS_SECONDS)
    assert recent.repeat_for(Sender("flood", "Segment")) is None


def test_one_connections_refusal_stands_for_the_others_in_a_flood(monkeypatch):
    monkeypatch.setattr(floods, "_REFUSAL_STANDS_SECONDS", 60)
    monkeypatch.setattr(floods, "_FLOOD_SECONDS", 60)
    recent, full = floods.RecentRefusals(), RefusedError("wait", "full", 1)
    for kind in ["Segment", "Analyze"] * 2:
        recent.note(Sender("first", kind), full)
    recent.room_made()
    recent.repeat_for(Sender("first", "Segment"))
    recent.note(Sender("second", "Segment"), full)
    with pytest.raises(RefusedError):
        recent.repeat_for(Sender("first", "Segment"))
    recent.repeat_for(Sender("first", "Analyze"))
    recent.repeat_for(Sender("second", "Segment"))
