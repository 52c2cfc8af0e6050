"""The plain HTTP port: metrics, and probes that work whether or not gRPC has TLS."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import MetricsHandler

from textseam.rpc.metrics import Metrics
from textseam.settings import Settings, setting_error

Probe = Callable[[], str | None]
"""Gives what is wrong, or None."""


@contextmanager
def http_port(settings: Settings, metrics: Metrics, probes: dict[str, Probe]) -> Iterator[int]:
    """Serve from threads of its own, so that it answers while the repository is still being built."""

    class Handler(MetricsHandler):
        registry = metrics.registry
        timeout = 10

        def do_GET(self) -> None:
            path = urlsplit(self.path).path
            if path == "/metrics":
                super().do_GET()
            elif path not in probes:
                self._reply(HTTPStatus.NOT_FOUND, f"try /metrics, {', '.join(probes)}")
            elif trouble := probes[path]():
                self._reply(HTTPStatus.SERVICE_UNAVAILABLE, trouble)
            else:
                self._reply(HTTPStatus.OK, "ok")

        def _reply(self, status: HTTPStatus, text: str) -> None:
            self.send_response(status)
            self.send_header("Content-Type", "text/plain; charset=utf-8")
            self.end_headers()
            self.wfile.write(f"{text}\n".encode())

    class Server(ThreadingTCPServer):
        address_family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
        allow_reuse_address = daemon_threads = True
        request_queue_size = 64

        def handle_error(self, request: Any, client_address: Any) -> None:
            """Probes hang up early all the time, and the default prints a traceback for each."""

    try:
        server = Server((settings.host.strip("[]"), settings.metrics_port), Handler)
    except OSError as error:
        at_fault = "host" if isinstance(error, socket.gaierror) else "metrics_port"
        cause = f"cannot listen on {settings.host} port {settings.metrics_port}: {error.strerror}"
        raise setting_error(at_fault, cause) from error
    with server:
        threading.Thread(target=server.serve_forever, args=[0.2], name="http", daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
