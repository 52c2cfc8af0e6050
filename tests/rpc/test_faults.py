"""Overload, hang-ups and shutdown, on a server with one core and tight limits."""

import queue
import signal

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_status import rpc_status

from tests import workload
from tests.servers import SERVICE, WatchedServer, wait_until
from textseam_client.v1 import discourse_pb2 as pb

SHORT = pb.SegmentRequest(document=workload.document(6))
# Minutes of work, so that it is still running whenever a test looks. It is always abandoned.
BOOK = pb.ResolveCoreferenceRequest(document=pb.Document(sentences=[{"text": t} for t in workload.sentences(12_000)]))


@pytest.fixture(scope="module")
def small(repository):
    limits = {"max_running_calls": 1, "max_queued_calls": 3, "max_streams": 2, "stream_idle_seconds": 3}
    with WatchedServer(repository=repository.root, threads=1, max_connection_age_seconds=1, **limits) as server:
        yield server


class OpenStream:
    def __init__(self, stub, texts):
        self._outbox = queue.Queue()
        self.call = stub.SegmentStream(iter(self._outbox.get, None), timeout=300)
        for request in workload.stream_requests(texts):
            self._outbox.put(request)

    def until_it_fails(self):
        decisions = []
        with pytest.raises(grpc.RpcError) as caught:
            for decision in self.call:
                decisions.append(decision)
        self._outbox.put(None)
        return decisions, caught.value


def assert_has_retry_hint(error):
    assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED, error.details()
    hint = error_details_pb2.RetryInfo()
    assert any(detail.Unpack(hint) for detail in rpc_status.from_call(error).details)
    assert hint.retry_delay.ToMilliseconds() == int(dict(error.trailing_metadata())["grpc-retry-pushback-ms"]) > 0


def test_a_burst_is_partly_refused_with_a_hint_and_the_server_recovers(small):
    stub = small.stub()
    expected = stub.Segment(SHORT)
    for _ in range(2):
        calls = [stub.Segment.future(SHORT) for _ in range(150)]
        assert small.health() == "SERVING"
        refused = [call.exception() for call in calls if call.exception()]
        answered = [call.result() for call in calls if not call.exception()]
        assert refused and len(answered) >= 4
        for error in refused:
            assert_has_retry_hint(error)
        assert workload.same_answer(answered, [expected] * len(answered))
        wait_until(lambda: not small.busy())
    assert small.metric("textseam_refusals_total") == small.metric("textseam_calls_total", code="RESOURCE_EXHAUSTED")


def test_a_book_starves_nobody_and_stops_when_its_caller_hangs_up(small):
    stub = small.stub()
    book = stub.ResolveCoreference.future(BOOK)
    wait_until(lambda: small.metric("textseam_running_calls", lane="long"))
    assert stub.Segment(SHORT).segments
    assert len(list(stub.SegmentStream(iter(workload.stream_requests(workload.sentences(4)))))) == 4
    assert_has_retry_hint(stub.ResolveCoreference.future(BOOK).exception())
    assert not book.done()
    book.cancel()
    wait_until(lambda: not small.busy(), timeout=45)
    assert small.metric("textseam_calls_total", rpc="ResolveCoreference", code="CANCELLED") == 1


def test_work_stops_when_its_deadline_passes(small):
    # Before the connection ages: the server closes an aged one with its last call, and that races the caller's timer.
    assert small.stub().ResolveCoreference.future(BOOK, timeout=0.7).code() == grpc.StatusCode.DEADLINE_EXCEEDED
    wait_until(lambda: not small.busy(), timeout=45)


def test_streams_are_limited_in_number_and_idle_time_and_outlive_their_connections_age(small):
    stub = small.stub()
    streams = [OpenStream(stub, workload.sentences(8)) for _ in range(3)]
    refused, *idle = sorted((each.until_it_fails()[1] for each in streams), key=lambda error: error.code().value)
    assert_has_retry_hint(refused)
    for error in idle:
        assert (error.code(), dict(error.trailing_metadata())["textseam-reason"]) == (
            grpc.StatusCode.ABORTED,
            "STREAM_IDLE",
        )
    wait_until(lambda: not small.busy())


def test_connections_age(small):
    states = []
    with small.channel() as channel:
        channel.subscribe(states.append, try_to_connect=True)
        ready, idle = grpc.ChannelConnectivity.READY, grpc.ChannelConnectivity.IDLE
        wait_until(lambda: ready in states and states[-1] == idle)
        channel.unsubscribe(states.append)


def test_sigterm_finishes_calls_ends_streams_resumably_and_exits_zero(start_server, stub):
    draining, texts = start_server(), workload.sentences(16)
    channel = draining.channel()
    health = health_pb2_grpc.HealthStub(channel).Watch(health_pb2.HealthCheckRequest(service=SERVICE))
    assert next(health).status == health_pb2.HealthCheckResponse.SERVING
    stream = OpenStream(draining.stub(), texts[:10])
    first = next(stream.call)
    silence = queue.SimpleQueue()
    stalled = channel.stream_unary(f"/{SERVICE}/Segment").future(iter(silence.get, None))
    accepted = draining.stub().Segment.future(pb.SegmentRequest(document=workload.document(800)))
    wait_until(lambda: draining.metric("textseam_in_flight_bytes") > 30_000 or accepted.done())

    draining.process.send_signal(signal.SIGTERM)
    assert next(health).status == health_pb2.HealthCheckResponse.NOT_SERVING
    decisions, error = stream.until_it_fails()
    assert error.code() == grpc.StatusCode.UNAVAILABLE
    assert len(accepted.result().sentences) == 800
    assert draining.process.wait(120) == 0, "neither the health watch nor a stalled upload may hold the exit up"
    assert stalled.code() != grpc.StatusCode.OK
    silence.put(None)

    decisions = [first, *decisions]
    rest = workload.stream_requests(texts[len(decisions) :], resume_token=decisions[-1].resume_token)
    decisions += stub.SegmentStream(iter(rest))
    unbroken = stub.SegmentStream(iter(workload.stream_requests(texts)))
    assert workload.same_answer(decisions, list(unbroken), tolerance=0.02)


def test_a_request_that_never_arrives_ends_its_call_and_is_no_fault_of_the_server(small):
    with small.channel() as channel:
        method = f"/{SERVICE}/Segment"
        too_large = channel.unary_unary(method).future(bytes(33 << 20), timeout=60).exception()
        assert too_large.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and "larger than max" in too_large.details()
        empty = channel.stream_unary(method).future(iter(()), timeout=60).exception()
        assert (empty.code(), empty.details()) == (grpc.StatusCode.INVALID_ARGUMENT, "request: is missing")
    assert small.stub().Segment(SHORT).segments
    assert not small.events("library") and not small.metric("textseam_calls_total", code="INTERNAL")
