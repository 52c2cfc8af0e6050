"""OpenTelemetry traces: one span a call, continued from the caller and into Triton. Free when not configured."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext

from textseam import __version__
from textseam.settings import Settings, setting_error

Attributes = dict[str, str | float]
_CONTEXT_HEADERS = ("traceparent", "tracestate")


class Tracing:
    """Records nothing."""

    def span(self, name: str, headers: Mapping[str, str | bytes]) -> AbstractContextManager[Attributes]:
        """Yields the span's attributes. It starts with `trace_id`, and what is added is recorded at the end."""
        return nullcontext({})

    def headers(self) -> dict[str, str]:
        """What makes another server's spans children of the current one."""
        return {}

    def close(self) -> None:
        pass


class _OtlpTracing(Tracing):
    def __init__(self, endpoint: str) -> None:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import OTELResourceDetector, Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
        from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

        ours = Resource.create({"service.name": "textseam", "service.version": __version__})
        self._provider = TracerProvider(resource=ours.merge(OTELResourceDetector().detect()))
        url = endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=3)))
        self._tracer = self._provider.get_tracer("textseam")
        self._propagator = TraceContextTextMapPropagator()

    @contextmanager
    def span(self, name: str, headers: Mapping[str, str | bytes]) -> Iterator[Attributes]:
        from opentelemetry.trace import SpanKind, StatusCode, format_trace_id

        parent = self._propagator.extract({key: headers[key] for key in _CONTEXT_HEADERS if key in headers})
        # An exception's message may quote the caller's text, so the span gets only the status code.
        with self._tracer.start_as_current_span(
            name, parent, SpanKind.SERVER, {"rpc.system": "grpc"}, record_exception=False, set_status_on_exception=False
        ) as span:
            attributes: Attributes = {"trace_id": format_trace_id(span.get_span_context().trace_id)}
            try:
                yield attributes
            finally:
                span.set_attributes({f"textseam.{key}": attributes[key] for key in attributes if key != "trace_id"})
                if attributes.get("code") in ("INTERNAL", "UNAVAILABLE", "DEADLINE_EXCEEDED"):
                    span.set_status(StatusCode.ERROR)

    def headers(self) -> dict[str, str]:
        headers: dict[str, str] = {}
        self._propagator.inject(headers)
        return headers

    def close(self) -> None:
        self._provider.shutdown()


def open_tracing(settings: Settings) -> Tracing:
    try:
        return _OtlpTracing(settings.otlp_endpoint) if settings.otlp_endpoint else Tracing()
    except ImportError as error:
        raise setting_error(
            "otlp_endpoint", "needs OpenTelemetry; install textseam with its `tracing` extra"
        ) from error
