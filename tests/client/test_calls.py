"""Deadlines, retries, balancing and security, against scripted servers on loopback."""

import copy
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from grpc import StatusCode

from textseam_client import Client, InvalidRequestError, ServiceError, Tls, connection, links

DOWN = (StatusCode.UNAVAILABLE, {})
FULL = (StatusCode.RESOURCE_EXHAUSTED, {"grpc-retry-pushback-ms": "300"})


def test_retries_until_a_server_answers(scripted, connect):
    server = scripted([DOWN, (StatusCode.CANCELLED, {}), DOWN])
    assert connect(server.address).segment("hello").document_id == "hello"
    assert len(server.calls) == 4


def test_waits_as_long_as_the_server_hints_and_keeps_one_deadline(scripted, connect):
    server = scripted([FULL])
    started = time.monotonic()
    connect(server.address).segment("hello", timeout=5)
    assert time.monotonic() - started >= 0.3
    assert server.calls[1]["time_left"] < 4.9


@pytest.mark.parametrize(
    "failure",
    [
        (StatusCode.RESOURCE_EXHAUSTED, {}),
        (StatusCode.RESOURCE_EXHAUSTED, {"grpc-retry-pushback-ms": "600000"}),
        (StatusCode.INTERNAL, {"textseam-reason": "INTERNAL"}),
        (StatusCode.UNAUTHENTICATED, {}),
    ],
    ids=["too large", "hint past the deadline", "server's fault", "no token"],
)
def test_does_not_retry_in_vain(scripted, connect, failure):
    server = scripted([failure])
    with pytest.raises(ServiceError) as raised:
        connect(server.address).segment("hello")
    assert (raised.value.code, len(server.calls)) == (failure[0], 1)


def test_gives_up_after_retry_seconds(scripted, connect):
    with pytest.raises(ServiceError, match="UNAVAILABLE: on cue"):
        connect(scripted([DOWN] * 100).address, retry_seconds=0.2).segment("hello")


def test_bad_input_is_a_value_error_with_the_servers_words(scripted, connect):
    with pytest.raises(ValueError, match=r"^document\.text: bad$"):
        connect(scripted().address).segment("bad")


def test_large_messages_pass_both_ways_and_get_a_longer_deadline(scripted, connect):
    server, text = scripted(), "한" * 2_000_000
    client = connect(server.address)
    client.segment("short")
    assert client.segment(text).document_id == text
    assert 30 < server.calls[0]["time_left"] < 62 < 600 < server.calls[1]["time_left"]


def test_calls_go_round_the_targets_and_past_a_dead_one(scripted, connect):
    one, two = scripted(), scripted()
    client = connect([one.address, two.address])
    for _ in range(6):
        client.segment("hello")
    assert (len(one.calls), len(two.calls)) == (3, 3)
    one.stop()
    assert [client.segment("hello").document_id for _ in range(4)] == ["hello"] * 4


def test_calls_go_round_the_addresses_of_one_target(scripted, connect):
    one, two = scripted(), scripted()
    client = connect(f"ipv4:{one.address},{two.address}")
    for _ in range(2000):
        client.segment("hello")
        if min(len(one.calls), len(two.calls)) >= 5:
            break
    assert min(len(one.calls), len(two.calls)) >= 5


def test_mutual_tls_with_a_token(scripted, connect, tmp_path):
    authority = trustme.CA()
    own, theirs = authority.issue_cert("caller.test"), authority.issue_cert("textseam.test")
    files = [tmp_path / name for name in ("ca.pem", "cert.pem", "key.pem")]
    for blob, path in zip([authority.cert_pem, own.cert_chain_pems[0], own.private_key_pem], files, strict=True):
        blob.write_to_path(path)
    pair = (theirs.private_key_pem.bytes(), theirs.cert_chain_pems[0].bytes())
    server = scripted(credentials=grpc.ssl_server_credentials([pair], authority.cert_pem.bytes(), True))

    connect(server.address, tls=Tls(*files, server_name="textseam.test"), token="sesame\n").segment("hello")
    assert server.calls[0]["authorization"] == "Bearer sesame"
    for wrong in (Tls(files[0], server_name="textseam.test"), Tls(*files), True, False):
        with pytest.raises(ServiceError):
            connect(server.address, tls=wrong, retry_seconds=0).segment("hello")
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    ("target", "options", "cause"),
    [
        ("textseam.invalid:50051", {"token": "sesame"}, "unencrypted"),
        (["127.0.0.1:1", "localhost.invalid:1"], {"token": "sesame"}, "unencrypted"),
        ("127.0.0.1:1", {"token": "열려라"}, "ASCII"),
        ("http://127.0.0.1:1", {}, "HOST:PORT"),
        ("127.0.0.1:1", {"tls": Tls(cert_file=__file__)}, "both"),
        ("127.0.0.1:1", {"tls": Tls(ca_file=trustme.__file__)}, "not a PEM"),
    ],
)
def test_refuses_a_connection_that_cannot_be_right_before_opening_it(connect, target, options, cause):
    with pytest.raises(ValueError, match=cause):
        connect(target, **options)


def test_a_copy_opens_its_own_channels(scripted):
    server = scripted()
    with Client(server.address, token="sesame") as original:
        twin = copy.deepcopy(original)
    with twin:
        twin.segment("hello")
    assert server.calls[0]["authorization"] == "Bearer sesame"


def test_map_keeps_order_and_its_bound(scripted, connect):
    server, read = scripted(), []
    three_at_once = threading.Barrier(3, timeout=30)
    server.before_answer = lambda request: int(request.document.text) < 3 and three_at_once.wait()

    def documents():
        for number in range(12):
            read.append(number)
            yield str(number)

    client = connect(server.address)
    for number, response in enumerate(client.map(client.segment, documents(), concurrency=3)):
        assert response.document_id == str(number)
        assert len(read) <= number + 3
    assert number == 11


def test_map_raises_or_returns_errors(scripted, connect):
    client = connect(scripted().address)
    first, failed, last = client.map(client.segment, ["a", "bad", "c"], return_errors=True)
    assert (first.document_id, type(failed), last.document_id) == ("a", InvalidRequestError, "c")
    with pytest.raises(InvalidRequestError):
        list(client.map(client.segment, ["a", "bad", "c"]))


@pytest.fixture
def long_backoff(monkeypatch):
    """A long pause between connections stands in for the resolver's, which needs a name server to provoke."""
    for option in ("grpc.initial_reconnect_backoff_ms", "grpc.max_reconnect_backoff_ms"):
        monkeypatch.setitem(connection._CHANNEL_OPTIONS, option, 120_000)
    monkeypatch.setattr(links, "_SHORTEST_CHANNEL_LIFE_S", 0.3)


@pytest.mark.parametrize("streaming", [False, True])
def test_a_server_that_returns_is_found_without_waiting_out_grpcs_backoff(scripted, connect, long_backoff, streaming):
    gone = scripted()
    gone.stop()
    client = connect(gone.address, retry_seconds=20)
    with pytest.raises(ServiceError, match="UNAVAILABLE"):
        client.segment("hello", timeout=0.25)
    scripted(port=gone.port)
    if streaming:
        assert [each.sentence_index for each in client.segment_stream(["a", "b"])] == [0, 1]
    else:
        assert client.segment("hello").document_id == "hello"


def test_a_call_that_a_draining_server_accepted_outlives_the_failures_of_others(scripted, long_backoff):
    server, entered, released = scripted(), threading.Event(), threading.Event()
    server.before_answer = lambda request: (entered.set(), released.wait(30))
    with Client(server.address, retry_seconds=1) as client, ThreadPoolExecutor(1) as pool:
        accepted = pool.submit(client.segment, "book")
        assert entered.wait(30)
        server.grpc.stop(30)
        with pytest.raises(ServiceError):
            client.segment("late")
        released.set()
        assert accepted.result().document_id == "book"
