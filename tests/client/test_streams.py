import threading
import time

import pytest
from grpc import StatusCode

from textseam_client import InvalidRequestError, ServiceError

DRAINING = (StatusCode.UNAVAILABLE, {"textseam-reason": "DRAINING"})
IDLE = (StatusCode.ABORTED, {"textseam-reason": "STREAM_IDLE"})
SENTENCES = [f"line-{number}" for number in range(9)]
DECIDED = [f"{index} {text}" for index, text in enumerate(SENTENCES)]


def decided(responses):
    return [response.resume_token.decode() for response in responses]


@pytest.mark.parametrize("answers_first", [0, 1, 2])
def test_every_sentence_is_decided_once_across_failures(scripted, connect, answers_first):
    server = scripted([DRAINING] * 3, answers_first)
    assert decided(connect(server.address).segment_stream(SENTENCES, granularity="fine")) == DECIDED
    assert len(server.openings) == 4
    assert all(bool(opening.granularity) != bool(opening.resume_token) for opening in server.openings)


def test_a_sentence_that_comes_during_an_outage_is_not_lost(scripted, connect):
    first = scripted()

    def speaker():
        yield from SENTENCES[:4]
        first.stop()
        scripted(port=first.port)
        yield from SENTENCES[4:]

    assert decided(connect(first.address).segment_stream(speaker())) == DECIDED


def test_an_idle_stream_reopens_only_when_someone_speaks(scripted, connect):
    server, openings_during_silence = scripted([IDLE], answers_first=2), []

    def speaker():
        yield from SENTENCES[:3]
        server.stream_failed.wait(30)
        time.sleep(0.5)
        openings_during_silence.append(len(server.openings))
        yield from SENTENCES[3:]

    assert decided(connect(server.address, retry_seconds=0).segment_stream(speaker())) == DECIDED
    assert openings_during_silence == [1]


def test_the_sources_error_comes_after_the_decisions_before_it(scripted, connect):
    def speaker():
        yield from SENTENCES[:2]
        raise OSError("the microphone is gone")

    responses = []
    with pytest.raises(OSError, match="microphone"):
        responses.extend(connect(scripted().address).segment_stream(speaker()))
    assert decided(responses) == DECIDED[:2]


def test_a_refusal_or_a_long_outage_ends_the_stream(scripted, connect):
    # Several times, since the refusal races the writes. It stands on a retry, as a real server's does.
    client = connect(scripted([(StatusCode.INVALID_ARGUMENT, {})] * 200).address, retry_seconds=3)
    for _ in range(10):
        with pytest.raises(InvalidRequestError):
            list(client.segment_stream(SENTENCES))
    with pytest.raises(ServiceError, match="UNAVAILABLE"):
        list(connect(scripted([DRAINING] * 100).address, retry_seconds=0.2).segment_stream(SENTENCES))


def test_one_string_is_not_taken_for_many_sentences(scripted, connect):
    with pytest.raises(TypeError, match="not one str"):
        list(connect(scripted().address).segment_stream("Hello there."))


def test_an_idle_stream_whose_source_has_ended_meanwhile_gets_its_last_decisions(scripted, connect):
    server, source_ended = scripted([IDLE], answers_first=2), threading.Event()
    server.stream_failed.set = lambda: source_ended.wait(30) and time.sleep(0.2)

    def speaker():
        yield from SENTENCES
        source_ended.set()

    assert decided(connect(server.address, retry_seconds=0).segment_stream(speaker())) == DECIDED
