"""ONNX Runtime in this process, batching across concurrent calls."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import onnxruntime

from textseam.errors import AbandonedError, BackendUnavailableError
from textseam.inference.backend import Backend, Tensors
from textseam.inference.call import Call, current_call
from textseam.inference.cpus import available_cpus
from textseam.inference.repository import Repository


def open_session(graph_file: Path) -> onnxruntime.InferenceSession:
    """One thread a run: whole batches on separate cores beat one batch spread over them."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and their logs could quote tensors
    # The fused kernel is not vectorised, and takes seven times as long as the Add and LayerNormalization apart.
    return onnxruntime.InferenceSession(
        str(graph_file), options, providers=["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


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


class EmbeddedBackend(Backend):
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
        self._lock = threading.Lock()
        self._for_any, self._for_urgent = threading.Condition(self._lock), threading.Condition(self._lock)
        self._closed = False
        self._threads = self._free_cores = threads or available_cpus()
        self._workers = [
            threading.Thread(target=work, name="inference", daemon=True)
            for work in [self._work_on_urgent, *[self._work] * self._threads]
        ]
        for worker in self._workers:
            worker.start()

    def submit(self, model: str, inputs: Tensors) -> Future[Tensors]:
        request = self._request(model, inputs)
        with self._lock:
            self._enqueue(request)
        return request.future

    def run(self, model: str, inputs: Tensors) -> Tensors:
        """On the caller's own thread if a core is free, which spares a small model two thread switches."""
        request = self._request(model, inputs)
        with self._lock:
            if runs_here := self._free_cores > 0 and not (self._urgent or self._ordinary or self._closed):
                self._free_cores -= 1
            else:
                self._enqueue(request)
        if runs_here:
            try:
                self._run_wanted([request])
            finally:
                with self._lock:
                    self._free_cores += 1
                    if self._urgent or self._ordinary:
                        self._for_any.notify()
        return request.future.result()

    def close(self) -> None:
        """Finish what was submitted, then stop the workers."""
        with self._lock:
            self._closed = True
            self._for_any.notify_all()
            self._for_urgent.notify()
        for worker in self._workers:
            worker.join()

    def _request(self, model: str, inputs: Tensors) -> _Request:
        rows = len(next(iter(inputs.values())))
        shape = (model, *((name, value.dtype, value.shape[1:]) for name, value in inputs.items()))
        tokens = rows * self._repository[model].row_tokens(inputs)
        return _Request(model, inputs, current_call(), rows, tokens, shape)

    def _enqueue(self, request: _Request) -> None:
        """Wakes only a worker that can take it: any other would contend for the GIL and go back to sleep."""
        if self._closed:
            raise BackendUnavailableError("the inference backend has shut down")
        (self._urgent if request.call.urgent else self._ordinary).append(request)
        if self._free_cores > 0:
            self._for_any.notify()
        if request.call.urgent and len(self._urgent) > self._free_cores:
            self._for_urgent.notify()

    def _work(self) -> None:
        while True:
            with self._lock:
                self._for_any.wait_for(lambda: self._closed or (self._free_cores and (self._urgent or self._ordinary)))
                if not (queue := self._urgent or self._ordinary):
                    return
                batch = self._take_batch(queue)
                self._free_cores -= 1
            self._run_wanted(batch)
            with self._lock:
                self._free_cores += 1

    def _work_on_urgent(self) -> None:
        """The extra worker, which spares a live stream the wait for a document's batch to end."""
        while True:
            with self._lock:
                self._for_urgent.wait_for(lambda: self._closed or self._urgent)
                if not self._urgent:
                    return
                batch = self._take_batch(self._urgent)
            self._run_wanted(batch)

    def _take_batch(self, queue: deque[_Request]) -> list[_Request]:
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

    def _run_wanted(self, batch: list[_Request]) -> None:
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
        bounds = accumulate([request.rows for request in batch], initial=0)
        for request, (start, end) in zip(batch, pairwise(bounds), strict=True):
            request.future.set_result({name: value[start:end] for name, value in outputs.items()})
        if self._on_batch:
            self._on_batch(BatchReport(model, len(batch), inputs, seconds))

    def _session(self, model: str) -> onnxruntime.InferenceSession:
        with self._loading[model]:
            if model not in self._sessions:
                self._sessions[model] = open_session(self._repository[model].graph_file)
            return self._sessions[model]
