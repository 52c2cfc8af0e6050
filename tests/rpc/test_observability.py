import json
import logging
import sys

import grpc
import pytest

from tests import workload
from tests.servers import wait_until
from textseam.rpc.logs import json_line
from textseam.rpc.statuses import Failure
from textseam_client.v1 import discourse_pb2 as pb

SECRET = "Zyxwvutsrq"


def test_metrics_follow_calls(server, stub, repository):
    def counts():
        return [
            server.metric("textseam_calls_total", rpc="Segment", code="OK"),
            server.metric("textseam_call_duration_seconds_count", rpc="Segment"),
            server.metric("textseam_queue_wait_seconds_count", lane="short"),
            server.metric("textseam_stage_duration_seconds_count", rpc="Segment", stage="inference"),
            server.metric("textseam_batch_rows_count", model="encoder"),
        ]

    before, tokens = counts(), server.metric("textseam_tokens_total", model="encoder")
    stub.Segment(pb.SegmentRequest(document=workload.document(4)))
    wait_until(lambda: counts() == [count + 1 for count in before])
    assert 40 < server.metric("textseam_tokens_total", model="encoder") - tokens < 128
    assert server.metric("textseam_padding_tokens_total", model="encoder") > 0
    assert server.metric("textseam_model_info", model="encoder", version=repository["encoder"].version) == 1
    assert server.metric("textseam_build_info", model_version=repository.version, backend="embedded") == 1
    assert server.metric("textseam_ready") == 1


@pytest.mark.parametrize(("given", "kept"), [("order-17", True), ('two "words"', False)])
def test_a_request_id_is_returned_and_logged(server, stub, given, kept):
    _, call = stub.Segment.with_call(
        pb.SegmentRequest(document=workload.document(3)), metadata=[("x-request-id", given)]
    )
    trailers = dict(call.trailing_metadata())
    assert (trailers["x-request-id"] == given) == kept
    assert "queue;dur=" in trailers["server-timing"] and "inference;dur=" in trailers["server-timing"]
    (entry,) = wait_until(lambda: server.events("call", request_id=trailers["x-request-id"]))
    assert (entry["rpc"], entry["code"]) == ("Segment", "OK")
    assert entry["ms"] >= entry["inference_ms"] > 0


def test_no_text_of_a_caller_reaches_logs_metrics_or_errors(server, stub):
    sentence = pb.Sentence(text=f"{SECRET} left. He ran.", speaker=SECRET)
    documents = [
        pb.Document(id=SECRET, title=SECRET, sentences=[sentence] * 2),
        pb.Document(text=SECRET, language=SECRET),
        pb.Document(text=SECRET, language=f"{SECRET} {SECRET}"),
        pb.Document(text=SECRET, sentences=[sentence]),
    ]
    said = []
    for request in [each for document in documents for each in workload.every_request(document)]:
        try:
            workload.ask(stub, request)
        except grpc.RpcError as error:
            said.append(f"{error.details()} {error.trailing_metadata()}")
    stub.GetServiceInfo(pb.GetServiceInfoRequest(), metadata=[("x-request-id", "last")])
    wait_until(lambda: server.events("call", request_id="last"))
    assert said
    assert SECRET.lower() not in " ".join([*said, *server.log, server.http("/metrics")[1]]).lower()
    assert all(json.loads(line)["event"] for line in list(server.log))


def test_an_unexpected_error_is_logged_by_its_stack_and_not_its_message():
    try:
        {}[SECRET]
    except KeyError as error:
        failure = Failure.of(error)
        line = json_line(
            logging.LogRecord("asyncio", logging.ERROR, "", 0, f"Failed: %s\n{SECRET}", (SECRET,), sys.exc_info())
        )
    assert failure.code == grpc.StatusCode.INTERNAL
    assert SECRET not in f"{line} {failure} {failure.trailers()}"
    assert json.loads(line)["error"] == "KeyError" and __file__ in json.loads(line)["stack"][0]
