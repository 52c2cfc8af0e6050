"""The server's life: check the settings, load and warm the models, serve, and drain on SIGTERM."""

import asyncio
import gc
import logging
import signal
import sys
from collections.abc import Iterator
from contextlib import AsyncExitStack, closing, contextmanager, suppress
from functools import partial

import grpc
import uvloop
from grpc_health.v1 import health, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from threadpoolctl import threadpool_limits

from textseam import __version__
from textseam.inference.cpus import available_cpus
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.inference.repository import Repository
from textseam.inference.triton import TritonBackend
from textseam.rpc import security
from textseam.rpc.admission import Admission
from textseam.rpc.handlers import Handlers, open_repository
from textseam.rpc.http_port import http_port
from textseam.rpc.logs import announce, json_logs, log
from textseam.rpc.metrics import Metrics
from textseam.rpc.observation import Observer
from textseam.rpc.readiness import Readiness, TritonWatch, check_known_answers
from textseam.rpc.servicer import SERVICE, Servicer
from textseam.rpc.tracing import open_tracing
from textseam.rpc.warm_up import warm_up
from textseam.settings import Settings, setting_error

_STUCK_LOOP_SECONDS = 10.0
_LAST_WRITES_SECONDS = 1.0
# Python's default of 5 ms is paid by the event loop at every wake-up while a worker is computing.
_GIL_TURN_SECONDS = 0.001


def serve(settings: Settings) -> None:
    """Serve until SIGTERM or SIGINT. Call it from the main thread of a process that does nothing else."""
    with json_logs(settings.log_level):
        server = _Server(settings)
        probes = {"/livez": server.liveness_trouble, "/readyz": server.readiness.trouble}
        with closing(server.tracing), http_port(settings, server.metrics, probes) as metrics_port:
            with _interruptible():
                repository = open_repository(settings)
                sys.setswitchinterval(_GIL_TURN_SECONDS)
                # The calls are the parallelism. BLAS threads under each of them would only fight for the cores.
                threadpool_limits(1)
                uvloop.run(server.run(repository, metrics_port))
            log(logging.INFO, "stopped")


@contextmanager
def _interruptible() -> Iterator[None]:
    """Until the event loop takes the signals over, SIGTERM unwinds like Ctrl-C, so a build tidies up after itself."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield


class _Server:
    def __init__(self, settings: Settings) -> None:
        self.metrics = Metrics()
        self.readiness = Readiness(self.metrics)
        self._settings = settings
        self._cores = settings.threads or available_cpus()
        self._credentials = security.server_credentials(settings)
        self._triton_credentials = security.triton_credentials(settings)
        self._tokens = security.read_tokens(settings.token_file) if settings.token_file else None
        self.tracing = open_tracing(settings)
        self._loop: asyncio.AbstractEventLoop | None = None
        self._stop, self._stop_now = asyncio.Event(), asyncio.Event()

    def liveness_trouble(self) -> str | None:
        if self._loop is not None and self._loop.is_running():
            try:
                asyncio.run_coroutine_threadsafe(asyncio.sleep(0), self._loop).result(_STUCK_LOOP_SECONDS)
            except TimeoutError:
                return "the event loop is stuck"
        return None

    async def run(self, repository: Repository, metrics_port: int) -> None:
        self._loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT):
            self._loop.add_signal_handler(number, self._on_signal)
        server, port = self._bind()
        async with AsyncExitStack() as stack:
            # Unwound in reverse: workers may wait on the backend, which with Triton needs this loop.
            backend = self._backend(repository)
            stack.push_async_callback(asyncio.to_thread, backend.close)
            admission = Admission(self._settings, self._cores, self.metrics)
            stack.push_async_callback(asyncio.to_thread, admission.close)
            self.metrics.describe(repository, backend.name)

            models = Models(repository, backend)
            handlers = Handlers(models, self._settings)
            if isinstance(backend, TritonBackend):
                watch = TritonWatch(backend, models, self.readiness, partial(warm_up, handlers))
                await self.readiness.report_backend("starting")
                await watch.check()
                stack.callback(asyncio.create_task(watch.follow()).cancel)
            else:
                await asyncio.to_thread(check_known_answers, models)
                await asyncio.to_thread(warm_up, handlers)
            # What is loaded now stays for good, and every full collection would walk it while holding the GIL.
            gc.collect()
            gc.freeze()

            observer = Observer(self.metrics, self.tracing, self.readiness)
            servicer = Servicer(handlers, admission, self.readiness, observer, self.metrics, self._settings)
            servicer.add_to(server)
            health_pb2_grpc.add_HealthServicer_to_server(self.readiness.health, server)
            reflection.enable_server_reflection(
                [SERVICE.full_name, health.SERVICE_NAME, reflection.SERVICE_NAME], server
            )
            if isinstance(backend, EmbeddedBackend):
                await self.readiness.report_backend(None)
            await server.start()
            announce(
                "listening",
                host=self._settings.host,
                port=port,
                metrics_port=metrics_port,
                tls=self._credentials is not None,
                backend=backend.name,
                cores=self._cores,
                version=__version__,
                model_version=repository.version,
            )
            await self._stop.wait()
            await self._drain(server, servicer)

    def _on_signal(self) -> None:
        (self._stop_now if self._stop.is_set() else self._stop).set()

    def _backend(self, repository: Repository) -> EmbeddedBackend | TritonBackend:
        if address := self._settings.triton:
            return TritonBackend(
                repository, address, self._triton_credentials, self.tracing.headers, self.metrics.observe_batch
            )
        return EmbeddedBackend(repository, self._cores, on_batch=self.metrics.observe_batch)

    def _bind(self) -> tuple[grpc.aio.Server, int]:
        settings = self._settings
        interceptors = [security.BearerTokens(self._tokens, self.metrics)] if self._tokens else []
        server = grpc.aio.server(interceptors=interceptors, options=_transport_options(settings))
        host = settings.host.strip("[]")
        address = f"[{host}]:{settings.port}" if ":" in host else f"{host}:{settings.port}"
        try:
            if self._credentials:
                return server, server.add_secure_port(address, self._credentials)
            return server, server.add_insecure_port(address)
        except RuntimeError as error:
            raise setting_error("port", f"cannot listen on {address}; is another server using it?") from error

    async def _drain(self, server: grpc.aio.Server, servicer: Servicer) -> None:
        log(logging.INFO, "draining")
        await self.readiness.begin_draining()
        # Balancers take a moment to see that we are not ready, and send calls until they do.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stop_now.wait(), self._settings.drain_delay_seconds)
        stopping = asyncio.create_task(server.stop(self._settings.drain_seconds))
        # gRPC alone would also wait for health watches and reflection streams, which never end.
        waits = [stopping, asyncio.create_task(servicer.drain()), asyncio.create_task(self._stop_now.wait())]
        await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        await server.stop(_LAST_WRITES_SECONDS)
        await stopping


def _transport_options(settings: Settings) -> list[tuple[str, int]]:
    options = [
        ("grpc.max_receive_message_length", settings.max_message_bytes),
        ("grpc.max_send_message_length", -1),
        ("grpc.so_reuseport", 0),  # or a second server would silently share the port
        # Past 1,000 calls that Python has not yet seen, gRPC cancels some, and their callers get no retry hint.
        ("grpc.server.max_pending_requests", 20_000),
        ("grpc.server.max_pending_requests_hard_limit", 30_000),
        ("grpc.keepalive_time_ms", 60_000),
        ("grpc.keepalive_permit_without_calls", 1),
        ("grpc.http2.min_ping_interval_without_data_ms", 5000),
        ("grpc.http2.max_pings_without_data", 0),
    ]
    if settings.max_connection_age_seconds:  # calls under way keep their old connection for as long as they need
        options.append(("grpc.max_connection_age_ms", round(settings.max_connection_age_seconds * 1000)))
    return options
