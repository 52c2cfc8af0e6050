"""ONNX Runtime in this process, batching across concurrent calls."""

import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
import onnxruntime

from textseam.arrays import bounds_of
from textseam.errors import AbandonedError, BackendUnavailableError
from textseam.inference.backend import Tensors
from textseam.inference.call import Call, current_call
from textseam.inference.cpus import available_cpus
from textseam.inference.repository import Repository


def open_session(graph_file: Path) -> onnxruntime.InferenceSession:
    """One thread a run: whole batches on separate cores beat one batch spread over them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and their logs could quote tensors
    return onnxruntime.InferenceSession(str(graph_file), options, providers=["CPUExecutionProvider"])


def run_session(session: onnxruntime.InferenceSession, inputs: Tensors) -> Tensors:
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, dict(inputs)), strict=True))


@dataclass(frozen=True)
class BatchReport:
    model: str
    requests: int
    inputs: Tensors
    seconds: float


@dataclass(eq=False)
class _Request:
    model: str
    inputs: Tensors
    call: Call
    rows: int
    tokens: int
    shape: tuple[object, ...]
    """Requests merge only when this is equal, so a row is computed alike alone and under load."""
    future: Future[Tensors] = field(default_factory=Future)


class EmbeddedBackend:
    """One worker a core. Nothing waits to fill a batch: requests merge only while every worker is busy."""

    name = "embedded"

    def __init__(
        self,
        repository: Repository,
        threads: int | None = None,
        batch_tokens: int = 1024,
        on_batch: Callable[[BatchReport], None] | None = None,
    ) -> None:
        self._repository = repository
        self._batch_tokens = batch_tokens
        self._on_batch = on_batch
        self._sessions: dict[str, onnxruntime.InferenceSession] = {}
        self._loading = {name: threading.Lock() for name in repository.models}
        self._urgent: deque[_Request] = deque()
        self._ordinary: deque[_Request] = deque()
        self._changed = threading.Condition()
        self._closed = False
        self._threads = threads or available_cpus()
        self._workers = [
            threading.Thread(target=self._work, args=[queues], name="inference", daemon=True)
            # The extra worker spares a live stream the wait for a document's batch to end.
            for queues in [(self._urgent,), *[(self._urgent, self._ordinary)] * self._threads]
        ]
        for worker in self._workers:
            worker.start()

    def submit(self, model: str, inputs: Tensors) -> Future[Tensors]:
        rows = len(next(iter(inputs.values())))
        shape = (model, *((name, value.dtype, value.shape[1:]) for name, value in inputs.items()))
        tokens = rows * self._repository[model].row_tokens(inputs)
        request = _Request(model, inputs, current_call(), rows, tokens, shape)
        with self._changed:
            if self._closed:
                raise BackendUnavailableError("the inference backend has shut down")
            (self._urgent if request.call.urgent else self._ordinary).append(request)
            self._changed.notify_all()
        return request.future

    def close(self) -> None:
        """Finish what was submitted, then stop the workers."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.join()

    def _work(self, queues: Sequence[deque[_Request]]) -> None:
        while batch := self._next_batch(queues):
            wanted = []
            for request in batch:
                if not request.future.set_running_or_notify_cancel():
                    continue
                if request.call.abandoned:
                    request.future.set_exception(AbandonedError("the caller left before inference began"))
                else:
                    wanted.append(request)
            if wanted:
                self._run(wanted)

    def _next_batch(self, queues: Sequence[deque[_Request]]) -> list[_Request]:
        with self._changed:
            self._changed.wait_for(lambda: any(queues) or self._closed)
            queue = next(filter(None, queues), None)
            if not queue:
                return []
            batch = [queue.popleft()]
            # One request stays behind for each other worker, so that merging never leaves a core idle.
            spare = len(queue) - (self._threads - 1)
            tokens = self._batch_tokens - batch[0].tokens
            rows = self._repository[batch[0].model].config.max_batch_size - batch[0].rows
            for other in list(queue):
                if len(batch) > spare:
                    break
                if other.shape == batch[0].shape and other.tokens <= tokens and other.rows <= rows:
                    queue.remove(other)
                    batch.append(other)
                    tokens, rows = tokens - other.tokens, rows - other.rows
            return batch

    def _run(self, batch: list[_Request]) -> None:
        model, started = batch[0].model, time.perf_counter()
        try:
            inputs = {name: np.concatenate([request.inputs[name] for request in batch]) for name in batch[0].inputs}
            outputs = run_session(self._session(model), inputs)
        except Exception as error:  # ONNX Runtime's errors share no base class
            if len(batch) == 1:
                batch[0].future.set_exception(error)
            else:  # find the one at fault, so that it does not harm the rest
                for request in batch:
                    self._run([request])
            return
        seconds = time.perf_counter() - started
        bounds = bounds_of(np.array([request.rows for request in batch]))
        for request, (start, end) in zip(batch, pairwise(bounds), strict=True):
            request.future.set_result({name: value[start:end] for name, value in outputs.items()})
        if self._on_batch:
            self._on_batch(BatchReport(model, len(batch), inputs, seconds))

    def _session(self, model: str) -> onnxruntime.InferenceSession:
        with self._loading[model]:
            if model not in self._sessions:
                self._sessions[model] = open_session(self._repository[model].graph_file)
            return self._sessions[model]
