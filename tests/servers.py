"""Real servers on loopback. `server`, `stub` and `client` are shared by the whole run."""

import json
import time
import urllib.error
import urllib.request
from contextlib import ExitStack

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families

from textseam.rpc.launch import ServerProcess
from textseam_client import Client
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub

SERVICE = "textseam.v1.DiscourseService"
PATIENCE_SECONDS = 120


def wait_until(condition, timeout=PATIENCE_SECONDS):
    """Poll until `condition()` gives something true, and return that."""
    give_up = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < give_up, f"still not true after {timeout} s"
        time.sleep(0.05)
    return result


class WatchedServer(ServerProcess):
    """A server process, with ways to look into it."""

    def channel(self):
        options = [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)]
        return grpc.insecure_channel(self.address, options)

    def stub(self):
        return DiscourseServiceStub(self.channel())

    def http(self, path):
        """The status and the body."""
        try:
            with urllib.request.urlopen(self.metrics_url.removesuffix("/metrics") + path, timeout=60) as response:
                return response.status, response.read().decode()
        except urllib.error.HTTPError as error:
            with error:
                return error.code, error.read().decode()

    def ready(self):
        return self.http("/readyz")[0] == 200

    def health(self, service=SERVICE):
        with self.channel() as channel:
            answer = health_pb2_grpc.HealthStub(channel).Check(
                health_pb2.HealthCheckRequest(service=service), timeout=60
            )
        return health_pb2.HealthCheckResponse.ServingStatus.Name(answer.status)

    def samples(self):
        return [
            sample for family in text_string_to_metric_families(self.http("/metrics")[1]) for sample in family.samples
        ]

    def metric(self, name, **labels):
        """The sum over the series that have these labels."""
        return sum(each.value for each in self.samples() if each.name == name and labels.items() <= each.labels.items())

    def busy(self):
        gauges = (
            "textseam_queued_calls",
            "textseam_running_calls",
            "textseam_in_flight_bytes",
            "textseam_open_streams",
        )
        return any(each.value for each in self.samples() if each.name in gauges)

    def events(self, event, **fields):
        entries = [json.loads(line) for line in list(self.log) if line.startswith("{")]
        return [entry for entry in entries if (fields | {"event": event}).items() <= entry.items()]


@pytest.fixture(scope="session")
def server(repository):
    with WatchedServer(repository=repository.root) as running:
        yield running


@pytest.fixture(scope="session")
def stub(server):
    with server.channel() as channel:
        yield DiscourseServiceStub(channel)


@pytest.fixture(scope="session")
def client(server):
    with Client(server.address) as connected:
        yield connected


@pytest.fixture
def start_server(repository):
    """`start_server(max_streams=2)` gives a server of the test's own. Each costs several seconds."""
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(WatchedServer(**{"repository": repository.root, **settings}))
