import asyncio

import pytest

from textseam.rpc import floods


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
