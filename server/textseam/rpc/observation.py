"""What surrounds every call: its request id and deadline, then its status, metrics, span and log line."""

import asyncio
import logging
import random
import re
import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypeVar

import grpc
from grpc import StatusCode

from textseam.errors import BackendUnavailableError, OverloadedError
from textseam.inference.call import Call
from textseam.rpc.floods import RefusalGroups
from textseam.rpc.logs import log
from textseam.rpc.metrics import Metrics
from textseam.rpc.readiness import Readiness
from textseam.rpc.statuses import Failure, Metadata, RefusedError
from textseam.rpc.tracing import Attributes, Tracing

T = TypeVar("T")
Context = grpc.aio.ServicerContext[bytes, bytes]
STREAM_RPC = "SegmentStream"

_REQUEST_ID = "x-request-id"
_PLAIN_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
# A caller hangs up when its own clock reaches the deadline, which is a little before ours does.
_DEADLINE_SLACK_SECONDS = 0.02
# A server that is refusing thousands of calls a second has no time to log each. The metrics count them.
_LOG_LEVELS = {
    StatusCode.RESOURCE_EXHAUSTED: logging.DEBUG,
    StatusCode.UNAVAILABLE: logging.DEBUG,
    StatusCode.INTERNAL: logging.ERROR,
}


class Observer:
    def __init__(self, metrics: Metrics, tracing: Tracing, readiness: Readiness) -> None:
        # Finding a series by its labels costs more than counting in it.
        self._calls, self._refusals = cache(metrics.calls.labels), cache(metrics.refusals.labels)
        self._call_duration = cache(metrics.call_duration.labels)
        self._stage_duration = cache(metrics.stage_duration.labels)
        self._tracing = tracing
        self._readiness = readiness
        self._refusal_groups = RefusalGroups()

    async def serve(self, rpc: str, context: Context, body: Callable[[Call], Awaitable[T]]) -> T:
        """Run `body`, and end the call with the status that its error stands for."""
        headers = dict(tuple(context.invocation_metadata() or ()))
        given_id = str(headers.get(_REQUEST_ID, ""))
        request_id = given_id if _PLAIN_ID.fullmatch(given_id) else f"{random.getrandbits(64):016x}"
        started, left = time.monotonic(), context.time_remaining()
        call = Call(None if left is None else started + left)
        trailers: Metadata = ((_REQUEST_ID, request_id),)
        code, fault = StatusCode.CANCELLED, None

        with self._tracing.span(f"textseam.v1.DiscourseService/{rpc}", headers) as attributes:
            try:
                result = await body(call)
                code = StatusCode.OK
            except (asyncio.CancelledError, grpc.aio.BaseError):  # the second is a write to a caller that has left
                if call.deadline is not None and time.monotonic() > call.deadline - _DEADLINE_SLACK_SECONDS:
                    code = StatusCode.DEADLINE_EXCEEDED
                raise asyncio.CancelledError from None
            except Exception as error:
                failure = self._failure(error)
                code, fault = failure.code, error if failure.code is StatusCode.INTERNAL else None
            finally:
                seconds, stages = time.monotonic() - started, dict(call.stage_seconds)
                attributes |= {"request_id": request_id, "code": code.name, "ms": round(seconds * 1000, 2)}
                attributes |= {f"{stage}_ms": round(spent * 1000, 2) for stage, spent in stages.items()}
                self._calls(rpc, code.name).inc()
                if code is StatusCode.OK:  # these can wait until the answer is on its way
                    asyncio.get_running_loop().call_soon(self._note_success, rpc, seconds, stages, attributes)
                else:
                    log(_LOG_LEVELS.get(code, logging.INFO), "call", fault, rpc=rpc, **attributes)

        if code is StatusCode.RESOURCE_EXHAUSTED:
            await self._refusal_groups.wait_for_turn()
        if code is not StatusCode.OK:
            await context.abort(code, failure.message, trailers + failure.trailers())
        if stages:
            timing = ", ".join([f"{stage};dur={spent * 1000:.2f}" for stage, spent in stages.items()])
            trailers += (("server-timing", timing),)
        context.set_trailing_metadata(trailers)
        return result

    def _failure(self, error: Exception) -> Failure:
        failure = Failure.of(error)
        if isinstance(error, OverloadedError):
            self._refusals(error.limit if isinstance(error, RefusedError) else "backend_full").inc()
        elif isinstance(error, BackendUnavailableError) or failure.code is StatusCode.INTERNAL:
            self._readiness.backend_suspected = True
        return failure

    def _note_success(self, rpc: str, seconds: float, stages: dict[str, float], attributes: Attributes) -> None:
        if rpc != STREAM_RPC:
            self._call_duration(rpc).observe(seconds)
            for stage, spent in stages.items():
                self._stage_duration(rpc, stage).observe(spent)
        log(logging.INFO, "call", None, rpc=rpc, **attributes)
