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
from textseam.coreference.proposals import NAME_THRESHOLD, PHRASE_THRESHOLD
from textseam.coreference.reading import READER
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


def relative_errors(model: str, found: Tensors, wanted: Tensors) -> list[float]:
    """One for each output."""
    if model == READER:
        found, wanted = _by_span(found, wanted)
    return [
        float(np.linalg.norm(found[n] - wanted[n].astype(float)) / max(1e-6, np.linalg.norm(wanted[n]))) for n in wanted
    ]


def _by_span(found: Tensors, wanted: Tensors) -> tuple[Tensors, Tensors]:
    """The proposals that the resolver reads, each beside the same span of the other side, or zeros if it has none.

    The reader ranks its proposals, so the least change swaps two of like score, and changes which fill the last slots.
    """
    rows, slots = np.nonzero(wanted["logits"] > min(PHRASE_THRESHOLD, NAME_THRESHOLD))
    ranked = wanted["logits"].shape[1]
    same_span = (found["spans"][rows, :ranked] == wanted["spans"][rows, slots, None]).all(2)
    # A span may be proposed twice, as a phrase and as a name.
    distances = np.where(same_span, np.abs(found["logits"][rows] - wanted["logits"][rows, slots, None]), np.inf)
    partners, missing = distances.argmin(1), ~same_span.any(1)
    paired = {name: value[rows, partners] for name, value in found.items()}
    for value in paired.values():
        value[missing] = 0

    def with_given(chosen: Tensors, whole: Tensors) -> Tensors:
        return {name: np.append(value, whole[name][:, ranked:]) for name, value in chosen.items()}

    return with_given(paired, found), with_given({name: value[rows, slots] for name, value in wanted.items()}, wanted)


def main(data: Path, served: Path, address: str) -> None:
    documents, fp32, triton = Documents(data), EmbeddedBackend(cached_repository()), InferenceServerClient(address)
    rows: list[list[str | float]] = []
    for name, build in REQUESTS.items():
        samples, tape = mixed_articles(documents, name), Tape(fp32)
        handlers = Handlers(Models(Repository.open(served), tape), load_settings({}))
        for sample in samples:
            handlers.answer(name, build(sample.text).request)
        errors = [
            error
            for request, answer in zip(tape.requests, tape.answers, strict=True)
            for error in relative_errors(request[0], infer(triton, request), answer.result())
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
