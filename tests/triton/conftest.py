import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.servers import WatchedServer, wait_until
from tests.triton.launcher import LocalTriton, why_unsupported


@pytest.fixture(scope="session", autouse=True)
def _supported():
    if reason := why_unsupported():
        pytest.skip(reason)


class Collector(BaseHTTPRequestHandler):
    """Keeps the bodies that OTLP exporters post."""

    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as http:
        http.bodies, http.url = [], f"http://127.0.0.1:{http.server_port}/v1/traces"
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture(scope="module")
def triton(repository, collector):
    """Not yet started. It traces only the calls that come with a trace, and ages connections as the chart does."""
    trace = ["mode=opentelemetry", f"opentelemetry,url={collector.url}", "opentelemetry,bsp_schedule_delay=200"]
    flags = [f"--trace-config={each}" for each in [*trace, "level=TIMESTAMPS", "rate=0"]]
    flags += ["--grpc-max-connection-age=3000", "--grpc-max-connection-age-grace=600000"]
    local = LocalTriton(repository.root, instances=1, flags=flags)
    yield local
    local.kill()


@pytest.fixture(scope="module")
def front_end(repository, triton, collector):
    """A server that starts before its Triton does."""
    with WatchedServer(repository=repository.root, triton=triton.address, otlp_endpoint=collector.url) as server:
        yield server


@pytest.fixture
def front_stub(front_end, triton):
    """A stub of the front end, once Triton is up and the front end has noticed."""
    if triton.process is None:
        triton.start()
    wait_until(front_end.ready)
    return front_end.stub()
