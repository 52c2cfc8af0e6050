"""The client's calls run in this process, with no server: for notebooks, scripts and the command line."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import cast

from textseam.errors import AbandonedError, BackendUnavailableError, InvalidInputError
from textseam.inference.call import Call
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.rpc.handlers import Handlers, open_repository
from textseam.rpc.requests import DocumentRequest, check_limits
from textseam.rpc.statuses import Failure
from textseam.settings import load_settings
from textseam_client import calls
from textseam_client.blocking import BlockingClient
from textseam_client.errors import error_for
from textseam_client.v1 import discourse_pb2 as pb

_SETTINGS = (
    "repository",
    "weights",
    "tokenizer",
    "thesaurus",
    "threads",
    "max_document_chars",
    "max_document_sentences",
)


class LocalClient(BlockingClient):
    """Gives the answers and errors of a server. Safe to share between threads.

    Takes the settings `repository`, `weights`, `tokenizer`, `thesaurus`, `threads`, `max_document_chars` and
    `max_document_sentences`, and reads their `TEXTSEAM_*` variables. Each model is loaded at its first use.
    """

    def __init__(self, **settings: object) -> None:
        if unknown := sorted(settings.keys() - set(_SETTINGS)):
            raise TypeError(f"LocalClient takes {', '.join(_SETTINGS)}; not {', '.join(unknown)}")
        self._settings = load_settings(settings, only=_SETTINGS)
        repository = open_repository(self._settings)
        self._backend = EmbeddedBackend(repository, self._settings.threads)
        try:
            self._handlers = Handlers(Models(repository, self._backend), self._settings)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._backend.close()

    def _unary(self, call: calls.Call[calls.Response]) -> calls.Response:
        with _as_a_server_would(Call(None if call.timeout is None else time.monotonic() + call.timeout)):
            if isinstance(call.request, DocumentRequest):
                check_limits(call.request, self._settings)
            return cast(calls.Response, self._handlers.answer(call.rpc, call.request))

    def _stream(
        self, opening: pb.SegmentStreamRequest, sentences: Iterator[pb.Sentence]
    ) -> Iterator[pb.SegmentStreamResponse]:
        stream, call = self._handlers.open_stream(), Call(urgent=True)
        for request in chain([opening], (pb.SegmentStreamRequest(sentence=each) for each in sentences), [None]):
            with _as_a_server_would(call):
                responses = stream.finish() if request is None else stream.receive(request)
            yield from responses


@contextmanager
def _as_a_server_would(call: Call) -> Iterator[None]:
    try:
        with call.active():
            yield
    except (InvalidInputError, AbandonedError, BackendUnavailableError) as error:
        failure = Failure.of(error)
        raise error_for(failure.code, failure.message) from None
