"""The service on a real Triton server. Starting one is slow, so the tests share it and put it back as it was."""

import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import grpc
import pytest
from google.protobuf.json_format import MessageToJson

from tests import workload
from tests.servers import wait_until
from tests.soak.traffic import Traffic
from textseam.inference.repository import VERSION_PARAMETER
from textseam_client.v1 import discourse_pb2 as pb

ARTICLE = pb.SegmentRequest(document=workload.document(8))
UNAVAILABLE = grpc.StatusCode.UNAVAILABLE


def statistics(triton, model="encoder"):
    with triton.client() as control:
        return control.get_inference_statistics(model).model_stats[0]


@contextmanager
def reconfigured(triton, model="encoder"):
    """Yields the model's config, and a function that has Triton load the model with it."""
    config = triton.config(model)

    def load(config=config):
        with triton.client() as control:
            control.load_model(model, config=MessageToJson(config, preserving_proto_field_name=True))

    try:
        yield config, load
    finally:
        load(triton.config(model))


@contextmanager
def frozen(triton):
    triton.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        if triton.process:
            triton.process.send_signal(signal.SIGCONT)


def test_without_triton_the_server_is_alive_but_not_ready(front_end, triton):
    triton.kill()
    wait_until(lambda: not front_end.ready())
    assert (front_end.health(), front_end.health("liveness")) == ("NOT_SERVING", "SERVING")
    assert front_end.http("/livez")[0] == 200
    error = front_end.stub().Segment.future(ARTICLE).exception()
    assert error.code() == UNAVAILABLE and "Triton cannot be reached" in error.details()
    assert front_end.stub().GetServiceInfo(pb.GetServiceInfoRequest()).backend == "triton"


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_rpc_gives_the_answer_of_the_embedded_backend(front_stub, stub, language):
    for request in workload.every_request(workload.document(14, language)):
        on_triton, embedded = (workload.comparable(workload.ask(each, request)) for each in (front_stub, stub))
        assert workload.same_answer(on_triton, embedded) or on_triton == embedded  # the second shows the difference
    for method in (pb.SEGMENT_METHOD_UNSPECIFIED, pb.SEGMENT_METHOD_RELATION_CNN, pb.SEGMENT_METHOD_DIALOGUE_LSTM):
        requests = workload.stream_requests(workload.sentences(10, language), method=method)
        assert workload.same_answer(*(list(each.SegmentStream(iter(requests))) for each in (front_stub, stub)))


def test_concurrent_calls_are_batched_and_keep_their_answers(front_stub, stub, triton):
    requests = [pb.SegmentRequest(document=workload.document(5, seed=seed)) for seed in range(16)]
    expected, before = [stub.Segment(request) for request in requests], statistics(triton)

    def fewer_runs_than_requests():
        with ThreadPoolExecutor(16) as pool:
            assert workload.same_answer(list(pool.map(front_stub.Segment, requests)), expected)
        after = statistics(triton)
        answered = after.inference_stats.success.count - before.inference_stats.success.count
        return after.execution_count - before.execution_count <= answered * 0.75

    wait_until(fewer_runs_than_requests)


def test_a_trace_goes_on_from_the_caller_into_triton_without_its_text(front_stub, collector):
    trace, caller = "1f" * 16, "2e" * 8
    front_stub.Segment(ARTICLE, metadata=[("traceparent", f"00-{trace}-{caller}-01")])

    def children_of(parent):
        return [span[2:] for span in list(collector.spans) if span[:2] == (trace, parent)]

    ((ours, name),) = wait_until(lambda: children_of(caller))
    assert name == "textseam.v1.DiscourseService/Segment"
    assert wait_until(lambda: children_of(ours))[0][1] == "InferRequest"
    assert any(b"textseam.inference_ms" in body for body in collector.bodies)
    assert not any(word in body for body in collector.bodies for word in (b"bakery", b"comet", b"council"))


def test_a_full_triton_queue_is_resource_exhausted_and_the_server_stays_ready(front_stub, front_end, triton):
    with reconfigured(triton) as (config, load):
        config.dynamic_batching.default_queue_policy.max_queue_size = 1
        load()
        wait_until(front_end.ready)
        turned_off = len(front_end.events("not_ready"))
        request = pb.SegmentRequest(document=workload.document(30))
        errors = wait_until(
            lambda: [
                error for call in [front_stub.Segment.future(request) for _ in range(12)] if (error := call.exception())
            ]
        )
        for error in errors:
            assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED and "Triton's queue" in error.details()
            assert int(dict(error.trailing_metadata())["grpc-retry-pushback-ms"]) > 0
        assert front_end.metric("textseam_refusals_total", reason="backend_full") == len(errors)
        assert front_end.ready() and len(front_end.events("not_ready")) == turned_off


def test_an_unloaded_model_and_one_of_another_version_turn_readiness_off(front_stub, front_end, triton):
    with reconfigured(triton) as (config, load):
        with triton.client() as control:
            control.unload_model("encoder")
        wait_until(lambda: "has not loaded the model encoder" in front_end.http("/readyz")[1])
        assert front_stub.Segment.future(ARTICLE).code() == UNAVAILABLE

        config.parameters[VERSION_PARAMETER].string_value = "0123456789ab"
        load()
        wait_until(lambda: "version 0123456789ab of the model encoder" in front_end.http("/readyz")[1])
        error = front_stub.Segment.future(ARTICLE).exception()
        assert error.code() == UNAVAILABLE and "same built model repository" in error.details()
    wait_until(front_end.ready)
    assert front_stub.Segment(ARTICLE).segments


def test_deadlines_and_hang_ups_free_workers_that_wait_for_a_stalled_triton(front_stub, front_end, triton):
    with frozen(triton):
        waiting = front_stub.Segment.future(ARTICLE)
        late = front_stub.Segment.future(ARTICLE, timeout=0.5)
        assert late.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        assert waiting.cancel()
        wait_until(lambda: not front_end.busy(), timeout=15)  # sooner than keepalive would end them


def test_a_retrying_client_loses_nothing_when_triton_is_killed_mid_call(front_stub, front_end, triton, client):
    traffic = Traffic(client, distinct_calls=16)

    def script():
        wait_until(lambda: traffic.done >= 60)
        with frozen(triton):
            caught = front_stub.Segment.future(ARTICLE)
            wait_until(lambda: front_end.metric("textseam_running_calls") >= 2 or caught.done())
            triton.kill()
        assert caught.code() == UNAVAILABLE
        wait_until(lambda: front_end.health() == "NOT_SERVING")
        assert front_end.health("liveness") == "SERVING"
        triton.start()
        wait_until(front_end.ready)

    traffic.run([front_end.address], calls=200, callers=4, script=script)
    assert traffic.faults == []
    assert all(traffic.outcomes[kind] for kind in ("right", "bad_input", "hang_up", "tiny_deadline"))
    assert not front_end.metric("textseam_calls_total", code="INTERNAL")
    wait_until(lambda: not front_end.busy())
