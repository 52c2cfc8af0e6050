import socket
import sys

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from tests import workload
from tests.servers import WatchedServer
from textseam.errors import SetupError
from textseam.rpc import security
from textseam.settings import Settings
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub

AUTHORITY = trustme.CA()
CALLER = AUTHORITY.issue_cert("caller.example")
TOKEN = [("authorization", "Bearer second-token")]
INFO = pb.GetServiceInfoRequest()


def write_identity(folder, authority):
    identity = authority.issue_cert("127.0.0.1")
    identity.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    identity.private_key_pem.write_to_path(folder / "key.pem")
    return {"tls_cert": folder / "cert.pem", "tls_key": folder / "key.pem"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tls")


@pytest.fixture(scope="module")
def secure(repository, folder):
    AUTHORITY.cert_pem.write_to_path(folder / "ca.pem")
    (folder / "tokens").write_bytes(b"\xef\xbb\xbffirst-token\r\n\r\n# for the news desk\r\nsecond-token\r\n")
    files = write_identity(folder, AUTHORITY) | {"tls_client_ca": folder / "ca.pem", "token_file": folder / "tokens"}
    with WatchedServer(repository=repository.root, **files) as server:
        yield server


def connect(server, caller=CALLER, trusted=AUTHORITY):
    identity = (caller.private_key_pem.bytes(), caller.cert_chain_pems[0].bytes()) if caller else ()
    credentials = grpc.ssl_channel_credentials(trusted.cert_pem.bytes(), *identity)
    return grpc.secure_channel(server.address, credentials, [("grpc.use_local_subchannel_pool", 1)])


def code_of(channel, metadata=TOKEN):
    with channel:
        return DiscourseServiceStub(channel).GetServiceInfo.future(INFO, metadata=metadata, timeout=60).code().name


def test_mutual_tls_admits_only_callers_that_the_authority_signed(secure):
    assert code_of(connect(secure)) == "OK"
    assert code_of(connect(secure, caller=None)) == "UNAVAILABLE"
    assert code_of(connect(secure, caller=trustme.CA().issue_cert("caller.example"))) == "UNAVAILABLE"
    assert code_of(secure.channel()) == "UNAVAILABLE"
    assert secure.ready() and secure.http("/livez")[0] == 200, "probes need no TLS"


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("bearer first-token", "OK"),
        (None, "UNAUTHENTICATED"),
        ("Bearer ", "UNAUTHENTICATED"),
        ("Bearer first-toke", "UNAUTHENTICATED"),
        ("Basic first-token", "UNAUTHENTICATED"),
        ("Bearer # for the news desk", "UNAUTHENTICATED"),
    ],
)
def test_a_call_needs_one_of_the_tokens(secure, header, code):
    assert code_of(connect(secure), [("authorization", header)] if header else []) == code
    assert "first-toke" not in "".join(secure.log)


def test_only_health_is_exempt_from_tokens(secure):
    with connect(secure) as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == health_pb2.HealthCheckResponse.SERVING
        requests = workload.stream_requests(["Hello."])
        assert DiscourseServiceStub(channel).SegmentStream(iter(requests)).code().name == "UNAUTHENTICATED"
        assert len(list(DiscourseServiceStub(channel).SegmentStream(iter(requests), metadata=TOKEN))) == 1
        with pytest.raises(grpc.RpcError) as caught:
            ProtoReflectionDescriptorDatabase(channel).get_services()
        assert caught.value.code().name == "UNAUTHENTICATED"
    assert secure.metric("textseam_calls_total", rpc="SegmentStream", code="UNAUTHENTICATED") == 1


def test_a_renewed_certificate_is_served_without_a_restart(secure, folder):
    (folder / "cert.pem").write_text("half written")
    assert code_of(connect(secure)) == "OK"
    renewing = trustme.CA()
    write_identity(folder, renewing)
    assert code_of(connect(secure, trusted=renewing)) == "OK"
    write_identity(folder, AUTHORITY)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a second loopback address")
def test_both_ports_listen_on_loopback_only_by_default(server):
    for port in (server.port, server.metrics_port):
        with socket.socket() as other:  # this would fail if the server held the port on every address
            other.bind(("127.0.0.2", port))
    assert server.events("listening")[0]["host"] == "127.0.0.1"


def test_unusable_tls_and_token_files_are_named(tmp_path):
    files = write_identity(tmp_path, AUTHORITY)
    (junk := tmp_path / "junk").write_text("two words\n")
    CALLER.private_key_pem.write_to_path(other_key := tmp_path / "other.pem")
    with pytest.raises(SetupError, match=r"--tls-cert .*its own unencrypted key"):
        security.server_credentials(Settings(**files | {"tls_key": other_key}))
    with pytest.raises(SetupError, match=r"--tls-client-ca .*no PEM certificate"):
        security.server_credentials(Settings(**files, tls_client_ca=junk))
    with pytest.raises(SetupError, match="--triton-tls-ca"):
        security.triton_credentials(Settings(triton="127.0.0.1:1", triton_tls_ca=junk))
    for content in ("two words\n", "\n# none\n"):
        junk.write_text(content)
        with pytest.raises(SetupError, match="--token-file"):
            security.read_tokens(junk)
