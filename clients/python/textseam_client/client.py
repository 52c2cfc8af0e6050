"""The blocking client of a textseam server."""

import threading
import time
from collections.abc import Iterator

import grpc

from textseam_client.blocking import BlockingClient
from textseam_client.calls import Call, Response
from textseam_client.connection import Connection
from textseam_client.retries import Retries
from textseam_client.streams import Backlog
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub


class Client(Connection[DiscourseServiceStub], BlockingClient):
    """Safe to share between threads."""

    _grpc = grpc
    _stub_type = DiscourseServiceStub

    def close(self) -> None:
        for link in self._links:
            link.release().close()

    @staticmethod
    def _discard(channel: grpc.Channel) -> None:
        channel.close()

    def _unary(self, call: Call[Response]) -> Response:
        retries, links = self._retries_for(call), self._links_in_turn()
        while True:
            try:
                with next(links).attempt() as stub:
                    send = getattr(stub, call.rpc)
                    response: Response = send(call.request, timeout=retries.time_left(), metadata=self._metadata)
            except grpc.RpcError as error:
                time.sleep(retries.pause_after(error))
            else:
                return response

    def _stream(
        self, opening: pb.SegmentStreamRequest, sentences: Iterator[pb.Sentence]
    ) -> Iterator[pb.SegmentStreamResponse]:
        backlog, retries = _Backlog(opening, sentences), Retries(self._retry_seconds)
        for link in self._links_in_turn():
            try:
                with link.attempt() as stub:
                    responses = stub.SegmentStream(backlog.requests(), metadata=self._metadata)
                    try:
                        for response in responses:
                            backlog.acknowledge(response)
                            retries.reset()
                            yield response
                    finally:
                        responses.cancel()
            except grpc.RpcError as error:
                if backlog.was_idle(error):
                    backlog.wait_for(backlog.read)
                    retries.reset()
                else:
                    time.sleep(retries.pause_after(error))
            else:
                break
        backlog.raise_source_error()


class _Backlog(Backlog):
    """gRPC reads requests on a thread of its own, which may still wait on the source when its call has died."""

    def __init__(self, opening: pb.SegmentStreamRequest, source: Iterator[pb.Sentence]) -> None:
        super().__init__(opening)
        self._source = source
        self._changed = threading.Condition()
        self._someone_reads = False

    def requests(self) -> Iterator[pb.SegmentStreamRequest]:
        opening, positions = self.opening, self.positions()
        yield opening
        for position in positions:
            self.wait_for(position)
            if (request := self.request(position)) is None:
                return
            yield request

    def wait_for(self, position: int) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not (self._someone_reads and self.lacks(position)))
            if not self.lacks(position):
                return
            self._someone_reads = True
        try:
            self.add(next(self._source))
        except StopIteration:
            self.end()
        except Exception as error:  # raised to the caller, once the sentences before it are answered
            self.end(error)
        finally:
            with self._changed:
                self._someone_reads = False
                self._changed.notify_all()
