"""What the service adds to its own graphs, and what Triton adds to the embedded backend."""

import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

from benchmarks.timing import timed, timed_in_turn
from benchmarks.workloads import DEFAULTS, LANGUAGES, Documents, Sample
from tests.triton.launcher import LocalTriton, why_unsupported
from textseam.evaluation.tables import Table
from textseam.inference.backend import Backend, Tensors
from textseam.inference.cpus import available_cpus
from textseam.inference.embedded import open_session, run_session
from textseam.inference.models import Models
from textseam.local import LocalClient
from textseam.rpc.handlers import Handlers
from textseam.rpc.launch import ServerProcess
from textseam.settings import load_settings
from textseam_client import Client, calls

REQUESTS = {
    "Segment": calls.segment,
    "ExtractTopicSentences": calls.extract_topic_sentences,
    "ResolveCoreference": calls.resolve_coreference,
    "Analyze": calls.analyze,
}


class Tape(Backend):
    """A backend that records what another one is asked and answers, and can then replay the answers at no cost."""

    name = "tape"

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.requests: list[tuple[str, Tensors]] = []
        self.answers: deque[Future[Tensors]] = deque()
        self.replaying = False

    def submit(self, model: str, inputs: Tensors) -> Future[Tensors]:
        if self.replaying:
            return self.answers.popleft()
        self.requests.append((model, inputs))
        self.answers.append(self._backend.submit(model, inputs))
        return self.answers[-1]

    def close(self) -> None:
        self._backend.close()


def mixed_articles(documents: Documents, name: str) -> list[Sample]:
    count = 5 if name in ("ResolveCoreference", "Analyze") else 30
    return [sample for language in LANGUAGES for sample in documents.articles(language)[20 : 20 + count]]


def over_bare_graphs(client: Client, models: Models, documents: Documents) -> Iterator[Table]:
    rows: list[list[str | float]] = []
    for name, build in REQUESTS.items():
        samples, tape = mixed_articles(documents, name), Tape(models.backend)
        handlers = Handlers(Models(models.repository, tape), load_settings({}))
        requests = [build(sample.text).request for sample in samples]
        for request in requests:
            handlers.answer(name, request)
        tape.replaying, started = True, time.thread_time()
        for request in requests:
            handlers.answer(name, type(request).FromString(request.SerializeToString())).SerializeToString()
        front_end = (time.thread_time() - started) / len(samples)

        bare = _bare_seconds(models, tape.requests)
        served = timed(partial(DEFAULTS[name], client), samples, 8).sentences_a_second
        sentences = sum(len(sample.sentences) for sample in samples)
        rows.append([name, served * bare / sentences, 1000 * front_end, round(1 / front_end)])
    header = [
        "Call",
        "Service over its bare graphs",
        "Front end, ms an article",
        "Articles/s that one front-end core feeds",
    ]
    yield Table("The front end, on English and Korean articles", header, rows, decimals=2)


def _bare_seconds(models: Models, requests: list[tuple[str, Tensors]]) -> float:
    sessions = {model: open_session(models.repository[model].graph_file) for model in dict(requests)}
    for model, inputs in dict(requests).items():
        run_session(sessions[model], inputs)
    started = time.perf_counter()
    with ThreadPoolExecutor(available_cpus()) as pool:
        deque(pool.map(lambda request: run_session(sessions[request[0]], request[1]), requests), maxlen=0)
    return time.perf_counter() - started


def interfaces(client: Client, models: Models, documents: Documents) -> Iterator[Table]:
    if reason := why_unsupported():
        raise SystemExit(reason)
    with (
        LocalTriton(models.repository.root) as triton,
        ServerProcess(triton=triton.address, log_level="info") as server,
        Client(server.address) as through_triton,
        LocalClient() as in_process,
    ):
        rows: list[list[str | float]] = []
        for name, job in DEFAULTS.items():
            samples = mixed_articles(documents, name)
            ways = [partial(job, interface) for interface in (client, in_process, through_triton)]
            speeds = [timing.sentences_a_second for timing in timed_in_turn(ways, samples, 8)]
            rows.append([name, *map(round, speeds), speeds[2] / speeds[0]])
    header = ["Sentences/s", "gRPC, embedded", "In-process", "gRPC, Triton on the CPU", "Triton over embedded"]
    yield Table("Interfaces, eight callers", header, rows, decimals=2)
