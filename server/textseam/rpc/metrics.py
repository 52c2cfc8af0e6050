"""Prometheus metrics. Every label takes its values from the code or the repository, never from a caller."""

import numpy as np
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, Info, ProcessCollector

from textseam import __version__
from textseam.inference.embedded import BatchReport
from textseam.inference.repository import Repository
from textseam.inference.tokens import PAD

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_ROWS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
_REFUSAL_REASONS = ("wait", "deadline", "queue", "bytes", "streams", "backend_full")


class Metrics:
    def __init__(self) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)

        def counter(name: str, about: str, *labels: str) -> Counter:
            return Counter(f"textseam_{name}_total", about, labels, registry=registry)

        def gauge(name: str, about: str, *labels: str) -> Gauge:
            return Gauge(f"textseam_{name}", about, labels, registry=registry)

        def seconds(name: str, about: str, *labels: str) -> Histogram:
            return Histogram(f"textseam_{name}_seconds", about, labels, registry=registry, buckets=_SECONDS)

        self.calls = counter("calls", "Finished calls.", "rpc", "code")
        self.call_duration = seconds("call_duration", "Time to answer a unary call that succeeded.", "rpc")
        self.sentence_duration = seconds("stream_sentence_duration", "Time to handle one sentence of a stream.")
        self.stage_duration = seconds("stage_duration", "Time that a call spent in one stage.", "rpc", "stage")
        self.refusals = counter("refusals", "Calls answered RESOURCE_EXHAUSTED, by what was full.", "reason")
        self.open_streams = gauge("open_streams", "Streams now open.")
        self.ready = gauge("ready", "1 while the server takes calls.")

        self.queue_wait = seconds("queue_wait", "Time that an admitted call waited for a worker.", "lane")
        self.estimated_wait = gauge("estimated_wait_seconds", "How long a call arriving now would wait.", "lane")
        self.queued_calls = gauge("queued_calls", "Calls waiting for a worker.", "lane")
        self.running_calls = gauge("running_calls", "Calls that hold a worker.", "lane")
        self.in_flight_bytes = gauge("in_flight_bytes", "Bytes of the queued and running requests.", "lane")

        self._batch_rows = Histogram(
            "textseam_batch_rows", "Rows in one run of a model.", ["model"], registry=registry, buckets=_ROWS
        )
        self._batch_duration = seconds("batch_duration", "Time of one run of a model.", "model")
        self._tokens = counter("tokens", "Tokens that went through a model, without padding.", "model")
        self._padding = counter("padding_tokens", "Padding that went through a model.", "model")
        self._model = Info("textseam_model", "The models served.", ["model"], registry=registry)
        self._build = Info("textseam_build", "This server.", registry=registry)
        for reason in _REFUSAL_REASONS:  # a counter that appears only at its first event hides that event from rate()
            self.refusals.labels(reason)

    def describe(self, repository: Repository, backend: str) -> None:
        self._build.info({"version": __version__, "model_version": repository.version, "backend": backend})
        for name, model in repository.models.items():
            self._model.labels(name).info({"version": model.version})

    def observe_batch(self, batch: BatchReport) -> None:
        self._batch_rows.labels(batch.model).observe(len(next(iter(batch.inputs.values()))))
        self._batch_duration.labels(batch.model).observe(batch.seconds)
        if (token_ids := batch.inputs.get("token_ids")) is not None:
            padding = int(np.count_nonzero(token_ids == PAD))
            self._tokens.labels(batch.model).inc(token_ids.size - padding)
            self._padding.labels(batch.model).inc(padding)
