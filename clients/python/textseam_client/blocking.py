"""The methods of every blocking client, whether it calls a server or runs the models in-process."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Concatenate, Literal, ParamSpec, Self, TypeVar, overload

from textseam_client import calls, options
from textseam_client.calls import Call, Response
from textseam_client.errors import ServiceError
from textseam_client.streams import checked_sentence, opening_request
from textseam_client.v1 import discourse_pb2 as pb

_Options = ParamSpec("_Options")
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


def _method(build: Callable[_Options, Call[Response]]) -> Callable[Concatenate["BlockingClient", _Options], Response]:
    def method(self: "BlockingClient", /, *args: _Options.args, **kwargs: _Options.kwargs) -> Response:
        with options.refusing_bad_values():
            call = build(*args, **kwargs)
        return self._unary(call)

    return calls.documented_like(build, method)


class BlockingClient(ABC):
    segment = _method(calls.segment)
    extract_topic_sentences = _method(calls.extract_topic_sentences)
    resolve_coreference = _method(calls.resolve_coreference)
    analyze = _method(calls.analyze)
    get_service_info = _method(calls.get_service_info)

    def segment_stream(
        self,
        sentences: Iterable[options.SentenceLike],
        *,
        language: str = "",
        method: options.StreamMethod | None = None,
        granularity: options.Granularity | None = None,
        min_segment_chars: int = 0,
        resume_token: bytes = b"",
    ) -> Iterator[pb.SegmentStreamResponse]:
        """Segment a live conversation: one final decision for each sentence, in order."""
        opening = opening_request(language, method, granularity, min_segment_chars, resume_token)
        return self._stream(opening, map(checked_sentence, options.not_text(sentences)))

    @overload
    def map(
        self, call: Callable[[_Item], _Result], documents: Iterable[_Item], *, concurrency: int = ...
    ) -> Iterator[_Result]: ...

    @overload
    def map(
        self,
        call: Callable[[_Item], _Result],
        documents: Iterable[_Item],
        *,
        concurrency: int = ...,
        return_errors: Literal[True],
    ) -> Iterator[_Result | ServiceError]: ...

    def map(
        self,
        call: Callable[[_Item], _Result],
        documents: Iterable[_Item],
        *,
        concurrency: int = 8,
        return_errors: bool = False,
    ) -> Iterator[_Result | ServiceError]:
        """Yield `call(document)` for each, in order, with `concurrency` calls in flight and no more read ahead.

        With `return_errors`, a failed call yields its `ServiceError` and the rest go on.
        """

        def attempt(document: _Item) -> _Result | ServiceError:
            try:
                return call(document)
            except ServiceError as error:
                if return_errors:
                    return error
                raise

        pending: deque[Future[_Result | ServiceError]] = deque()
        pool = ThreadPoolExecutor(concurrency, "textseam-map")
        try:
            for document in options.not_text(documents):
                pending.append(pool.submit(attempt, document))
                if len(pending) >= concurrency:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _unary(self, call: Call[Response]) -> Response: ...

    @abstractmethod
    def _stream(
        self, opening: pb.SegmentStreamRequest, sentences: Iterator[pb.Sentence]
    ) -> Iterator[pb.SegmentStreamResponse]: ...
