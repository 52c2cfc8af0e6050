from concurrent.futures import ThreadPoolExecutor

import grpc

from textseam.cli.arguments import build_parser
from textseam.cli.engine import open_client
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1 import discourse_pb2_grpc


class EchoingToken(discourse_pb2_grpc.DiscourseServiceServicer):
    def GetServiceInfo(self, request, context):
        return pb.GetServiceInfoResponse(version=dict(context.invocation_metadata())["authorization"])


def test_a_servers_token_file_works_for_its_callers_too(tmp_path):
    (tmp_path / "tokens").write_bytes(b"\xef\xbb\xbf# the news desk\r\n\r\nfirst\r\nsecond\r\n")
    server = grpc.server(ThreadPoolExecutor(1))
    discourse_pb2_grpc.add_DiscourseServiceServicer_to_server(EchoingToken(), server)
    address = f"127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    flags = ["topics", "--server", address, "--token-file", str(tmp_path / "tokens")]
    try:
        with open_client(build_parser().parse_args(flags)) as client:
            assert client.get_service_info().version == "Bearer first"
    finally:
        server.stop(None)
