"""Overload: find a server's peak rate, offer ten times that, then put a book beside short calls and a stream.

Exits 1 if goodput falls under 80 % of the peak, or a health check takes over a second.
"""

import argparse
import asyncio
import contextlib
import gc
import itertools
import os
import sys
import time
from collections import Counter
from pathlib import Path

import grpc
import numpy as np
import uvloop
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests import workload
from tests.servers import SERVICE, WatchedServer
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub

ARTICLE_SENTENCES, BOOK_SENTENCES = 30, 30_000
PEAK_CALLERS, OVERLOAD = 8, 10
LEAST_GOODPUT, SLOWEST_HEALTH_SECONDS = 0.8, 1.0


class Load:
    def __init__(self, channels):
        self._segment = itertools.cycle([channel.unary_unary(f"/{SERVICE}/Segment") for channel in channels])
        articles = [workload.document(ARTICLE_SENTENCES, ("en", "ko")[seed % 2], seed) for seed in range(200)]
        self._requests = itertools.cycle([pb.SegmentRequest(document=each).SerializeToString() for each in articles])

    async def call(self, timeout=None):
        """The status, and when the call began and ended."""
        began = time.monotonic()
        code = await next(self._segment)(next(self._requests), timeout=timeout).code()
        return code.name, began, time.monotonic()

    async def peak_rate(self, seconds):
        end = time.monotonic() + seconds

        async def caller():
            answered = 0
            while time.monotonic() < end:
                code, _, ended = await self.call()
                answered += code == "OK" and ended <= end
            return answered

        return sum(await asyncio.gather(*(caller() for _ in range(PEAK_CALLERS)))) / seconds

    async def offer(self, rate, seconds, timeout):
        """Calls arrive on schedule, whatever became of the earlier ones. Gives their results and the goodput."""
        start, calls = time.monotonic(), []
        while (elapsed := time.monotonic() - start) < seconds:
            calls += [asyncio.create_task(self.call(timeout)) for _ in range(int(elapsed * rate) - len(calls))]
            await asyncio.sleep(0.01)
        results = await asyncio.gather(*calls)
        return results, sum(code == "OK" and ended <= start + seconds for code, _, ended in results) / seconds


async def timed_during(work, probe, pause):
    """Repeat `probe` until the task `work` ends, and give its durations."""
    durations = []
    while not work.done():
        began = time.monotonic()
        await probe()
        durations.append(time.monotonic() - began)
        await asyncio.sleep(pause)
    return durations


async def stream_probe(stub):
    """Each use sends one sentence, and waits for one decision."""
    stream = stub.SegmentStream()
    requests = itertools.cycle(workload.stream_requests(workload.sentences(100)))
    decision = asyncio.ensure_future(stream.read())
    while not (await asyncio.wait([decision], timeout=0.5))[0]:  # fill the method's look-ahead
        await stream.write(next(requests))

    async def probe():
        await stream.write(next(requests))
        await stream.read()

    return probe


def milliseconds(durations):
    p50, p99, most = np.percentile(durations, [50, 99, 100]) * 1000
    return f"p50 {p50:.0f} ms, p99 {p99:.0f} ms, max {most:.0f} ms (n={len(durations)})"


async def overload(address, seconds, connections):
    apart = [("grpc.use_local_subchannel_pool", 1)]
    async with contextlib.AsyncExitStack() as stack:
        channels = [grpc.aio.insecure_channel(address, apart) for _ in range(connections + 1)]
        quiet, *busy = [await stack.enter_async_context(channel) for channel in channels]
        load, stub, health = Load(busy), DiscourseServiceStub(quiet), health_pb2_grpc.HealthStub(quiet)
        sentence = await stream_probe(stub)

        async def beside(work, *probes):
            probes = (lambda: health.Check(health_pb2.HealthCheckRequest()), sentence, *probes)
            return await asyncio.gather(*(timed_during(work, probe, 0.1) for probe in probes))

        await load.peak_rate(1)
        # The stream's decisions are work too, so the peak is found beside the same probes as the goodput.
        await beside(finding := asyncio.create_task(load.peak_rate(seconds)))
        peak, passed = finding.result(), True
        print(f"peak: {peak:.1f} articles a second from {PEAK_CALLERS} callers")
        for timeout in (None, 1.0):
            own_cpu = time.process_time()
            offering = asyncio.create_task(load.offer(OVERLOAD * peak, seconds, timeout))
            checks, decisions = await beside(offering)
            results, goodput = offering.result()
            print(
                f"{OVERLOAD} times that, deadline {timeout}: goodput {goodput:.1f} ({goodput / peak:.0%} of the peak)"
            )
            print(f"  the load generator itself took {(time.process_time() - own_cpu) / seconds:.2f} of a core")
            for code in Counter(code for code, *_ in results):
                print(f"  {code}: {milliseconds([ended - began for each, began, ended in results if each == code])}")
            print(f"  health: {milliseconds(checks)}\n  stream: {milliseconds(decisions)}")
            passed &= goodput >= LEAST_GOODPUT * peak and max(checks) <= SLOWEST_HEALTH_SECONDS

        book = workload.document(BOOK_SENTENCES)
        reading = stub.Segment(pb.SegmentRequest(document=book))
        checks, decisions, articles = await beside(asyncio.create_task(asyncio.sleep(seconds / 2)), load.call)
        reading.cancel()
        print(f"beside a book of {len(book.text):,} characters:\n  article: {milliseconds(articles)}")
        print(f"  health: {milliseconds(checks)}\n  stream: {milliseconds(decisions)}")
        return passed and max(checks) <= SLOWEST_HEALTH_SECONDS


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m tests.soak.overload", description=__doc__)
    parser.add_argument("--seconds", type=float, default=10, help="the length of each phase")
    parser.add_argument("--connections", type=int, default=1, help="how many share the load")
    parser.add_argument("--share-cores", action="store_true", help="run the generator on the server's cores")
    arguments = parser.parse_args()
    # Real callers spend their own cycles, so the generator has the last core, and the server inherits the rest.
    *others, last = sorted(os.sched_getaffinity(0))
    apart = others and not arguments.share_cores
    os.sched_setaffinity(0, others if apart else [*others, last])
    with WatchedServer() as server:
        if apart:
            for thread in Path("/proc/self/task").iterdir():
                os.sched_setaffinity(int(thread.name), [last])
        gc.freeze()
        sys.exit(not uvloop.run(overload(server.address, arguments.seconds, arguments.connections)))
