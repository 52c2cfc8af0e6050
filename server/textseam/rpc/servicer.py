"""The gRPC face of the handlers: read a request, pass admission, run it on a worker, write the answer.

Methods take and give bytes. So a request's size is known for free, a malformed one gets a proper status,
and responses are serialised off the event loop.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from typing import Any, TypeVar

import grpc
from google.protobuf.message import DecodeError, Message

from textseam.errors import InvalidInputError
from textseam.inference.call import Call
from textseam.rpc.admission import Admission
from textseam.rpc.costs import cost_of
from textseam.rpc.floods import Sender
from textseam.rpc.handlers import Handlers
from textseam.rpc.metrics import Metrics
from textseam.rpc.observation import STREAM_RPC, Context, Observer
from textseam.rpc.readiness import Readiness
from textseam.rpc.requests import DocumentRequest, check_limits
from textseam.rpc.statuses import DrainingError, RefusedError, StreamIdleError
from textseam.settings import Settings
from textseam_client.v1 import discourse_pb2 as pb

M = TypeVar("M", bound=Message)
SERVICE = pb.DESCRIPTOR.services_by_name["DiscourseService"]
# Checking a larger request takes long enough to delay the event loop.
_CHECKED_INLINE_BYTES = 256 << 10
_STREAM_RETRY_SECONDS = 1.0
_CANCELLATION_SECONDS = 0.1
_DRAINING = "the server is shutting down; resume on another with the last resume_token"


class Servicer:
    def __init__(
        self,
        handlers: Handlers,
        admission: Admission,
        readiness: Readiness,
        observer: Observer,
        metrics: Metrics,
        settings: Settings,
    ) -> None:
        self._handlers = handlers
        self._admission = admission
        self._readiness = readiness
        self._observer = observer
        self._metrics = metrics
        self._settings = settings
        self._unary_tasks: set[asyncio.Task[Any]] = set()
        self._open_streams = 0
        self._stream_waits: set[asyncio.Timeout] = set()
        self._draining = False
        metrics.open_streams.set_function(lambda: self._open_streams)

    def add_to(self, server: grpc.aio.Server) -> None:
        methods: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {}
        for rpc in SERVICE.methods_by_name:
            for code in ("OK", "INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED"):  # so that rate() sees the first
                self._metrics.calls.labels(rpc, code)
            if rpc == STREAM_RPC:
                methods[rpc] = grpc.stream_stream_rpc_method_handler(self._segment_stream)
            else:
                # The same on the wire, but the method reads its own request, and so can refuse it unread.
                methods[rpc] = grpc.stream_unary_rpc_method_handler(self._unary_method(rpc))
        server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(SERVICE.full_name, methods)])

    async def drain(self) -> None:
        """End the streams between two sentences, and return when every accepted call has its answer."""
        self._draining = True
        for waiting in self._stream_waits:
            if not waiting.expired():
                waiting.reschedule(0)
        while self._unary_tasks or self._open_streams:
            await asyncio.sleep(0.02)

    def _unary_method(self, rpc: str) -> Callable[[object, Context], Awaitable[bytes]]:
        async def method(_requests: object, context: Context) -> bytes:
            return await self._observer.serve(rpc, context, partial(self._answer, rpc, context))

        return method

    async def _answer(self, rpc: str, context: Context, call: Call) -> bytes:
        # Callers may share a connection, and a hurried one's refusal says nothing about a patient one.
        left = call.seconds_left()
        sender = Sender(context.peer(), (rpc, left and round(math.log2(max(left, 1e-3)))))
        self._admission.refuse_flood(sender)
        raw = await context.read()
        # A drain waits for the call from here, so not for a stalled upload, until gRPC has sent the response.
        if task := asyncio.current_task():
            self._unary_tasks.add(task)
            task.add_done_callback(self._unary_tasks.discard)
        if not isinstance(raw, bytes):
            # Usually the caller has left or gRPC has refused the size, and then this task is about to be cancelled.
            await asyncio.sleep(_CANCELLATION_SECONDS)
            raise InvalidInputError("request", "is missing")
        if len(raw) <= _CHECKED_INLINE_BYTES:
            request = self._checked(rpc, raw)
        else:
            request = await asyncio.to_thread(self._checked, rpc, raw)

        def work() -> bytes:
            return self._handlers.answer(rpc, request).SerializeToString()

        if isinstance(request, pb.GetServiceInfoRequest):  # an operator needs it most when the server is in trouble
            return work()
        self._readiness.require_backend()
        return await self._admission.run(call, cost_of(rpc, request, len(raw)), work, sender=sender)

    def _checked(self, rpc: str, raw: bytes) -> Message:
        request: Message = _decoded(getattr(pb, f"{rpc}Request"), raw)
        if isinstance(request, DocumentRequest):
            check_limits(request, self._settings)
        return request

    async def _segment_stream(self, _requests: object, context: Context) -> None:
        await self._observer.serve(STREAM_RPC, context, partial(self._hold_stream, context))

    async def _hold_stream(self, context: Context, call: Call) -> None:
        self._readiness.require_backend()
        if self._open_streams >= self._settings.max_streams:
            cause = f"the server is full: {self._open_streams} streams are open"
            raise RefusedError("streams", cause, _STREAM_RETRY_SECONDS)
        self._open_streams += 1
        try:
            await self._converse(context, call)
        finally:
            self._open_streams -= 1

    async def _converse(self, context: Context, call: Call) -> None:
        """One sentence at a time, so a fast sender is held back by flow control and not buffered here."""
        stream, ended = self._handlers.open_stream(), False
        while not ended:
            if self._draining:
                raise DrainingError(_DRAINING)
            async with self._waiting_for_caller():
                raw = await context.read()
            started = time.perf_counter()
            if isinstance(raw, bytes):
                request = _decoded(pb.SegmentStreamRequest, raw)
                work, cost = partial(stream.receive, request), cost_of(STREAM_RPC, request, len(raw))
            else:
                ended = True
                work, cost = partial(stream.finish), cost_of(STREAM_RPC, pb.SegmentStreamRequest(), 0)
            self._readiness.require_backend()
            responses = await self._admission.run(call, cost, work, live=True)
            self._metrics.sentence_duration.observe(time.perf_counter() - started)
            async with self._waiting_for_caller():
                for response in responses:
                    await context.write(response.SerializeToString())

    @asynccontextmanager
    async def _waiting_for_caller(self) -> AsyncIterator[None]:
        idle = self._settings.stream_idle_seconds
        try:
            async with asyncio.timeout(min(idle, 1.0) if self._draining else idle) as waiting:
                self._stream_waits.add(waiting)
                try:
                    yield
                finally:
                    self._stream_waits.remove(waiting)
        except TimeoutError:
            if self._draining:
                raise DrainingError(_DRAINING) from None
            raise StreamIdleError(f"the stream was idle for {idle:g} s; resume with the last resume_token") from None


def _decoded(message_type: type[M], raw: bytes) -> M:
    try:
        return message_type.FromString(raw)
    except DecodeError:
        raise InvalidInputError("request", f"is not a {message_type.__name__}, or holds invalid UTF-8") from None
