"""The lanes alone, with work that blocks until the test lets it go."""

import asyncio
import functools
import random
import threading
import time

import pytest

from textseam.inference.call import Call, current_call
from textseam.rpc.admission import Admission
from textseam.rpc.costs import Cost, cost_of
from textseam.rpc.metrics import Metrics
from textseam.rpc.statuses import RefusedError
from textseam.settings import Settings
from textseam_client.v1 import discourse_pb2 as pb


class Bench:
    """One core, and by default one slot in each lane for documents."""

    def __init__(self, max_running_calls=1, **settings):
        self.metrics = Metrics()
        self.admission = Admission(Settings(max_running_calls=max_running_calls, **settings), 1, self.metrics)
        self.gate = threading.Event()

    async def send(self, seconds, work=None, *, size=10, call=None, live=False):
        cost = Cost(("Segment", 0), seconds, size)
        task = asyncio.create_task(self.admission.run(call or Call(), cost, work or self.gate.wait, live=live))
        await asyncio.sleep(0)
        return task

    async def refusal(self, *args, **options):
        task = await self.send(*args, **options)
        assert task.done(), "a refusal must not wait"
        assert isinstance(task.exception(), RefusedError)
        return task.exception()

    def gauge(self, name, lane="short"):
        return self.metrics.registry.get_sample_value(f"textseam_{name}", {"lane": lane})

    async def settle(self):
        self.gate.set()
        async with asyncio.timeout(60):
            while any(self.gauge(name) for name in ("running_calls", "queued_calls", "in_flight_bytes")):
                await asyncio.sleep(0.005)


def on_a_bench(**settings):
    def decorate(test):
        async def run():
            bench = Bench(**settings)
            try:
                await test(bench)
            finally:
                await bench.settle()
                bench.admission.close()

        runner = functools.wraps(test)(lambda: asyncio.run(run()))
        del runner.__wrapped__  # or pytest would look for a fixture named `bench`
        return runner

    return decorate


@on_a_bench(max_in_flight_bytes=100, max_wait_seconds=0)
async def test_an_idle_server_admits_any_call(bench):
    assert await (await bench.send(1000, lambda: "done", size=10**9)) == "done"


@on_a_bench()
async def test_the_queue_is_bounded_by_cost_and_not_by_count(bench):
    admitted = [await bench.send(0.01) for _ in range(100)] + [await bench.send(1.4) for _ in range(3)]
    assert not any(task.done() for task in admitted)
    refusal = await bench.refusal(0.01)
    assert refusal.limit == "wait"
    assert 2.5 <= refusal.retry_after_s <= 10


@on_a_bench(max_queued_calls=2, max_in_flight_bytes=1000)
async def test_bytes_and_queue_length_are_bounded(bench):
    await bench.send(0.01, size=600)
    assert (await bench.refusal(0.01, size=600)).limit == "bytes"
    await bench.send(0.01)
    await bench.send(0.01)
    assert (await bench.refusal(0.01)).limit == "queue"


@on_a_bench()
async def test_a_book_delays_only_books(bench):
    await bench.send(200)
    assert (await bench.refusal(200)).limit == "wait"
    for seconds in (0.1, 5):
        assert await (await bench.send(seconds, lambda: "done")) == "done"


@on_a_bench()
async def test_a_stream_passes_a_full_queue_and_is_urgent_until_streams_fill_their_lane(bench):
    for _ in range(5):
        await bench.send(1)
    assert await (await bench.send(0.002, lambda: current_call().urgent, live=True))
    calls = [Call() for _ in range(9)]
    for call in calls:
        await bench.send(0.002, call=call, live=True)
    assert [call.urgent for call in calls] == [True] * 8 + [False]


@on_a_bench()
async def test_a_call_that_cannot_meet_its_deadline_is_refused_at_once(bench):
    for _ in range(3):
        await bench.send(1)
    assert (await bench.refusal(1, call=Call(time.monotonic() + 2))).limit == "deadline"
    assert not (await bench.send(1, call=Call(time.monotonic() + 600))).done()


@on_a_bench(max_running_calls=16)
async def test_no_more_calls_run_side_by_side_than_can_meet_their_deadlines(bench):
    calls = [await bench.send(1, call=Call(time.monotonic() + 6.5)) for _ in range(16)]
    assert [call.exception().limit for call in calls if call.done()] == ["deadline"] * 12


@on_a_bench()
async def test_cancelled_work_is_dropped_if_queued_and_told_to_stop_if_running(bench):
    call, started, ran = Call(), threading.Event(), []
    running = await bench.send(0.1, lambda: started.set() or bench.gate.wait(), call=call)
    queued = await bench.send(0.1, lambda: ran.append("queued"))
    await asyncio.to_thread(started.wait)
    running.cancel()
    queued.cancel()
    await asyncio.wait([running, queued])
    assert call.cancelled
    assert (bench.gauge("running_calls"), bench.gauge("queued_calls")) == (1, 0), "the thread is still busy"
    await bench.settle()
    assert not ran


@on_a_bench(max_wait_seconds=600)
async def test_costs_are_learned_from_finished_calls(bench):
    await (await bench.send(0.001, lambda: time.sleep(0.05)))
    await bench.send(0.001)
    await bench.send(1)
    assert bench.gauge("estimated_wait_seconds") >= 49


@on_a_bench(max_queued_calls=20)
async def test_every_slot_and_byte_comes_back_after_random_cancellations_and_errors(bench):
    chance, tasks = random.Random(0), []
    for _ in range(600):
        work = chance.choice([lambda: None, lambda: 1 / 0, lambda: time.sleep(0.001)])
        call = Call(chance.choice([None, time.monotonic() + chance.uniform(0, 0.01)]))
        tasks.append(await bench.send(chance.uniform(0, 0.01), work, size=chance.randrange(999), call=call))
        chance.choice(tasks[-8:]).cancel() if chance.random() < 0.5 else await asyncio.sleep(0.001)
    outcomes = {type(each).__name__ for each in await asyncio.gather(*tasks, return_exceptions=True)}
    assert {"NoneType", "CancelledError", "ZeroDivisionError"} <= outcomes
    assert outcomes <= {"NoneType", "CancelledError", "ZeroDivisionError", "RefusedError", "AbandonedError"}
    await bench.settle()
    assert bench.gauge("estimated_wait_seconds") == 0


def test_cost_follows_size_and_method():
    def seconds(request, size):
        return cost_of(request.DESCRIPTOR.name.removesuffix("Request"), request, size).cpu_seconds

    default = seconds(pb.SegmentRequest(), 10**6)
    assert default == pytest.approx(10 * seconds(pb.SegmentRequest(), 10**5), rel=0.01)
    assert seconds(pb.SegmentRequest(method=pb.SEGMENT_METHOD_RELATION_CNN), 10**6) < default / 5
    assert seconds(pb.AnalyzeRequest(), 10**6) > default * 2
    assert cost_of("Segment", pb.SegmentRequest(method=12345), 1).kind == ("Segment", 0)
