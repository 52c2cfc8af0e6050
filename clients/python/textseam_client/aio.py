"""The asyncio client of a textseam server."""

import asyncio
from collections import deque
from collections.abc import (
    AsyncGenerator,
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
)
from contextlib import contextmanager
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeVar, overload

import grpc

from textseam_client import calls, options
from textseam_client.calls import Call, Response
from textseam_client.connection import Connection
from textseam_client.errors import ServiceError
from textseam_client.retries import Retries
from textseam_client.streams import Backlog, checked_sentence, opening_request
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub

_Options = ParamSpec("_Options")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_Source = Iterable[_Item] | AsyncIterable[_Item]
_StreamCall = grpc.aio.StreamStreamCall[pb.SegmentStreamRequest, pb.SegmentStreamResponse]

_PACED_WRITE_S = 0.05

_closing: set[asyncio.Task[None]] = set()  # an event loop holds its tasks only weakly


def _method(
    build: Callable[_Options, Call[Response]],
) -> Callable[Concatenate["AsyncClient", _Options], Coroutine[Any, Any, Response]]:
    async def method(self: "AsyncClient", /, *args: _Options.args, **kwargs: _Options.kwargs) -> Response:
        with options.refusing_bad_values():
            call = build(*args, **kwargs)
        return await self._unary(call)

    return calls.documented_like(build, method)


class AsyncClient(Connection[Any]):
    """`Client` with awaitable methods. Make it inside the event loop that uses it."""

    _grpc = grpc.aio
    _stub_type = DiscourseServiceStub

    segment = _method(calls.segment)
    extract_topic_sentences = _method(calls.extract_topic_sentences)
    resolve_coreference = _method(calls.resolve_coreference)
    analyze = _method(calls.analyze)
    get_service_info = _method(calls.get_service_info)

    async def segment_stream(
        self,
        sentences: _Source[options.SentenceLike],
        *,
        language: str = "",
        method: options.StreamMethod | None = None,
        granularity: options.Granularity | None = None,
        min_segment_chars: int = 0,
        resume_token: bytes = b"",
    ) -> AsyncGenerator[pb.SegmentStreamResponse]:
        """Segment a live conversation: one final decision for each sentence, in order."""
        opening = opening_request(language, method, granularity, min_segment_chars, resume_token)
        backlog, retries = _Backlog(opening, _each(options.not_text(sentences))), Retries(self._retry_seconds)
        try:
            for link in self._links_in_turn():
                try:
                    with link.attempt() as stub, backlog.sent_to(stub.SegmentStream(metadata=self._metadata)) as call:
                        async for response in call:
                            backlog.acknowledge(response)
                            backlog.paced = False
                            retries.reset()
                            yield response
                except grpc.RpcError as error:
                    backlog.paced = error.code() is grpc.StatusCode.INTERNAL
                    if backlog.was_idle(error):
                        await backlog.wait_for(backlog.read)
                        retries.reset()
                    else:
                        await asyncio.sleep(retries.pause_after(error))
                else:
                    break
        finally:
            backlog.stop_reading()
        backlog.raise_source_error()

    @overload
    def map(
        self, call: Callable[[_Item], Awaitable[_Result]], documents: _Source[_Item], *, concurrency: int = ...
    ) -> AsyncGenerator[_Result]: ...

    @overload
    def map(
        self,
        call: Callable[[_Item], Awaitable[_Result]],
        documents: _Source[_Item],
        *,
        concurrency: int = ...,
        return_errors: Literal[True],
    ) -> AsyncGenerator[_Result | ServiceError]: ...

    async def map(
        self,
        call: Callable[[_Item], Awaitable[_Result]],
        documents: _Source[_Item],
        *,
        concurrency: int = 8,
        return_errors: bool = False,
    ) -> AsyncGenerator[_Result | ServiceError]:
        """As `Client.map`."""

        async def attempt(document: _Item) -> _Result | ServiceError:
            try:
                return await call(document)
            except ServiceError as error:
                if return_errors:
                    return error
                raise

        pending: deque[asyncio.Task[_Result | ServiceError]] = deque()
        try:
            async for document in _each(options.not_text(documents)):
                pending.append(asyncio.create_task(attempt(document)))
                if len(pending) >= concurrency:
                    yield await pending.popleft()
            while pending:
                yield await pending.popleft()
        finally:
            for task in pending:
                task.cancel()
            await asyncio.gather(*pending, return_exceptions=True)

    async def close(self) -> None:
        for link in self._links:
            await link.release().close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    @staticmethod
    def _discard(channel: grpc.aio.Channel) -> None:
        closing = asyncio.create_task(channel.close())
        _closing.add(closing)
        closing.add_done_callback(_closing.discard)

    async def _unary(self, call: Call[Response]) -> Response:
        retries, links = self._retries_for(call), self._links_in_turn()
        while True:
            try:
                with next(links).attempt() as stub:
                    send = getattr(stub, call.rpc)
                    response: Response = await send(call.request, timeout=retries.time_left(), metadata=self._metadata)
            except grpc.RpcError as error:
                await asyncio.sleep(retries.pause_after(error))
            else:
                return response


class _Backlog(Backlog):
    """Reads in a task that outlives any one attempt, since cancelling a generator's read would finish it."""

    def __init__(self, opening: pb.SegmentStreamRequest, source: AsyncIterator[options.SentenceLike]) -> None:
        super().__init__(opening)
        self._source = source
        self._reading: asyncio.Task[None] | None = None
        self.paced = False
        """grpc.aio turns a status that races a write into INTERNAL, so the next attempt leaves gaps for it."""

    @contextmanager
    def sent_to(self, call: _StreamCall) -> Iterator[_StreamCall]:
        sending = asyncio.create_task(self._send(call))
        try:
            yield call
        finally:
            sending.cancel()
            call.cancel()

    async def _send(self, call: _StreamCall) -> None:
        opening, positions = self.opening, self.positions()
        try:
            await call.write(opening)
            for position in positions:
                if self.paced:
                    await asyncio.sleep(_PACED_WRITE_S)
                await self.wait_for(position)
                if (request := self.request(position)) is None:
                    break
                await call.write(request)
            await call.done_writing()
        except (grpc.RpcError, asyncio.InvalidStateError):
            pass  # the call is over, and its reader gets the status

    async def wait_for(self, position: int) -> None:
        if self.lacks(position):
            if self._reading is None or self._reading.done():
                self._reading = asyncio.create_task(self._read())
            await asyncio.shield(self._reading)

    def stop_reading(self) -> None:
        if self._reading:
            self._reading.cancel()

    async def _read(self) -> None:
        try:
            self.add(checked_sentence(await anext(self._source)))
        except StopAsyncIteration:
            self.end()
        except Exception as error:  # raised to the caller, once the sentences before it are answered
            self.end(error)


async def _each(items: _Source[_Item]) -> AsyncIterator[_Item]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
