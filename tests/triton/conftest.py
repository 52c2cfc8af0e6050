import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.servers import WatchedServer, wait_until
from tests.triton.launcher import LocalTriton, why_unsupported


@pytest.fixture(scope="session", autouse=True)
def _supported():
    if reason := why_unsupported():
        pytest.skip(reason)


class Collector(BaseHTTPRequestHandler):
    """Keeps what OTLP exporters post, and lists its spans as (trace, parent, id, name). Triton posts JSON."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.bodies.append(body)
        if "json" in self.headers["Content-Type"]:
            scopes = [scope for source in json.loads(body)["resourceSpans"] for scope in source["scopeSpans"]]
            keys = ("traceId", "parentSpanId", "spanId", "name")
            self.server.spans += [tuple(map(span.get, keys)) for scope in scopes for span in scope["spans"]]
        else:
            sources = ExportTraceServiceRequest.FromString(body).resource_spans
            spans = [span for source in sources for scope in source.scope_spans for span in scope.spans]
            self.server.spans += [(s.trace_id.hex(), s.parent_span_id.hex(), s.span_id.hex(), s.name) for s in spans]
        self.send_response(200)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def collector():
    with ThreadingHTTPServer(("127.0.0.1", 0), Collector) as http:
        http.bodies, http.spans, http.url = [], [], f"http://127.0.0.1:{http.server_port}/v1/traces"
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield http
        http.shutdown()


@pytest.fixture(scope="module")
def triton(repository, collector):
    """Not yet started. It traces only the calls that come with a trace, and ages connections as the chart does."""
    trace = ["mode=opentelemetry", f"opentelemetry,url={collector.url}", "opentelemetry,bsp_schedule_delay=200"]
    flags = [f"--trace-config={each}" for each in [*trace, "level=TIMESTAMPS", "rate=0"]]
    flags += ["--grpc-http2-min-recv-ping-interval-without-data=10000"]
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
