"""Loopback servers that fail on cue, and both clients behind one blocking face."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc
import pytest

from textseam_client import AsyncClient, Client
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1 import discourse_pb2_grpc


class ScriptedServer(discourse_pb2_grpc.DiscourseServiceServicer):
    """Echoes. Each of `failures`, a `(code, trailers)`, ends one call; a stream first gives `answers_first` answers."""

    def __init__(self, failures=(), answers_first=0, port=0, credentials=None):
        self.failures, self.answers_first = list(failures), answers_first
        self.calls, self.openings = [], []
        self.before_answer = lambda request: None
        self.stream_failed = threading.Event()
        self.grpc = grpc.server(ThreadPoolExecutor(16), options=[("grpc.max_receive_message_length", -1)])
        discourse_pb2_grpc.add_DiscourseServiceServicer_to_server(self, self.grpc)
        listen = f"127.0.0.1:{port}"
        self.port = (
            self.grpc.add_secure_port(listen, credentials) if credentials else self.grpc.add_insecure_port(listen)
        )
        self.address = f"127.0.0.1:{self.port}"
        self.grpc.start()

    def stop(self):
        self.grpc.stop(None).wait()

    def Segment(self, request, context):
        self.calls.append(
            {"request": request, "time_left": context.time_remaining(), **dict(context.invocation_metadata())}
        )
        self._fail_on_cue(context)
        self.before_answer(request)
        if request.document.text == "bad":
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "document.text: bad")
        return pb.SegmentResponse(document_id=request.document.text)

    def SegmentStream(self, requests, context):
        """Decides one sentence late, as a real stream does. A token holds the index and the text of its sentence."""
        opening = next(requests)
        self.openings.append(opening)
        first = index = int(opening.resume_token.split()[0]) + 1 if opening.resume_token else 0
        held = None
        for request in requests:
            if held is not None:
                yield self._decision(index, held)
                index += 1
            held = request.sentence
            if index - first == self.answers_first and self.failures:
                self.stream_failed.set()
                self._fail_on_cue(context)
        if held is not None:
            yield self._decision(index, held)

    def _decision(self, index, sentence):
        return pb.SegmentStreamResponse(sentence_index=index, resume_token=f"{index} {sentence.text}".encode())

    def _fail_on_cue(self, context):
        if self.failures:
            code, trailers = self.failures.pop(0)
            context.set_trailing_metadata(tuple(trailers.items()))
            context.abort(code, "on cue")


@pytest.fixture
def scripted():
    with ExitStack() as stack:

        def start(*arguments, **options):
            server = ScriptedServer(*arguments, **options)
            stack.callback(server.stop)
            return server

        yield start


class AsyncBehindBlocking:
    """Drives an `AsyncClient`, so that one test covers both clients."""

    def __init__(self, *arguments, **options):
        async def make():
            return AsyncClient(*arguments, **options)

        self._runner = asyncio.Runner()
        try:
            self._client = self._runner.run(make())
        except ValueError:
            self._runner.close()
            raise

    def __getattr__(self, name):
        return lambda *arguments, **options: self._runner.run(getattr(self._client, name)(*arguments, **options))

    def segment_stream(self, sentences, **options):
        async def without_blocking_the_loop(items):
            while (item := await asyncio.to_thread(next, items, None)) is not None:
                yield item

        source = sentences if isinstance(sentences, list | str) else without_blocking_the_loop(sentences)
        return self._drain(self._client.segment_stream(source, **options))

    def map(self, _segment, documents, **options):
        return self._drain(self._client.map(self._client.segment, documents, **options))

    def close(self):
        self._runner.run(self._client.close())
        self._runner.close()

    def _drain(self, generator):
        async def step():
            return await anext(generator, None)

        while (item := self._runner.run(step())) is not None:
            yield item


@pytest.fixture(params=[Client, AsyncBehindBlocking], ids=["blocking", "asyncio"])
def connect(request):
    with ExitStack() as stack:

        def open_client(*arguments, **options):
            client = request.param(*arguments, **options)
            stack.callback(client.close)
            return client

        yield open_client
