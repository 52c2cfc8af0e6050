"""Check a running Triton against fp32 on this CPU, and time it: `python -m benchmarks.gpu DATA DIR HOST:PORT`.

DIR is the repository that Triton serves, made by `textseam build-repository DIR --device gpu`.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from tritonclient.grpc import InferenceServerClient, InferInput
from tritonclient.utils import np_to_triton_dtype

from benchmarks.overhead import REQUESTS, Tape, mixed_articles
from benchmarks.workloads import Documents
from textseam.evaluation.tables import Table
from textseam.inference.backend import Tensors
from textseam.inference.embedded import EmbeddedBackend
from textseam.inference.models import Models
from textseam.inference.repository import Repository
from textseam.repository.build import cached_repository
from textseam.rpc.handlers import Handlers
from textseam.settings import load_settings

_CALLERS, _PASSES = 16, 5


def infer(triton: InferenceServerClient, request: tuple[str, Tensors]) -> Tensors:
    model, inputs = request
    tensors = [
        InferInput(name, value.shape, np_to_triton_dtype(value.dtype)).set_data_from_numpy(value)
        for name, value in inputs.items()
    ]
    result = triton.infer(model, tensors)
    return {output.name: result.as_numpy(output.name) for output in result.get_response().outputs}


def main(data: Path, served: Path, address: str) -> None:
    documents, fp32, triton = Documents(data), EmbeddedBackend(cached_repository()), InferenceServerClient(address)
    rows: list[list[str | float]] = []
    for name, build in REQUESTS.items():
        samples, tape = mixed_articles(documents, name), Tape(fp32)
        handlers = Handlers(Models(Repository.open(served), tape), load_settings({}))
        for sample in samples:
            handlers.answer(name, build(sample.text).request)
        errors = [
            np.linalg.norm(found[output] - wanted.astype(float)) / max(1e-6, np.linalg.norm(wanted))
            for found, answer in zip(map(partial(infer, triton), tape.requests), tape.answers, strict=True)
            for output, wanted in answer.result().items()
        ]
        started = time.perf_counter()
        with ThreadPoolExecutor(_CALLERS) as pool:
            list(pool.map(partial(infer, triton), tape.requests * _PASSES))
        rows.append(
            [
                name,
                float(np.median(errors)),
                float(max(errors)),
                round(_PASSES * len(samples) / (time.perf_counter() - started)),
            ]
        )
    print(Table("Triton against fp32", ["Call", "Median relative error", "Largest", "Articles/s"], rows, decimals=4))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3])
