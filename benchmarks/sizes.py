"""Every call by size of document and number of callers, with memory and start-up time."""

import queue
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.timing import timed
from benchmarks.workloads import DEFAULTS, LANGUAGES, OTHERS, STREAM_METHODS, Documents, Sample
from textseam.evaluation.tables import Table
from textseam.rpc.launch import ServerProcess
from textseam_client import Client
from textseam_client.v1 import discourse_pb2 as pb

_LARGEST_DOCUMENT = 2_000_000


def latency(client: Client, documents: Documents) -> Iterator[Table]:
    def mixed(kind: str, count: int) -> list[Sample]:
        return [sample for language in LANGUAGES for sample in getattr(documents, kind)(language)[40 : 40 + count // 2]]

    rows: list[list[str | float]] = []
    for name, job in DEFAULTS.items():
        loads = [
            (mixed("notes", 40), 1),
            (mixed("notes", 128), 8),
            (mixed("notes", 256), 64),
            (mixed("articles", 10), 1),
            (documents.meetings()[:2], 1),
        ]
        timings = [timed(partial(job, client), samples, callers) for samples, callers in loads]
        cells = [f"{t.milliseconds(50):,.0f} / {t.milliseconds(99):,.0f}" for t in timings]
        rows.append([name, *cells, round(timings[2].sentences_a_second / 3)])
    header = ["Call", "Note", "Note, 8 callers", "Note, 64 callers", "Article", "Meeting", "Notes/s at 64"]
    yield Table("Latency in ms, p50 / p99", header, rows)

    rows = []
    for method in STREAM_METHODS:
        waits = _decision_waits(client, documents.meetings()[0].turns + documents.articles("ko")[0].turns, method)
        rows.append([method or "default", *(1000 * float(np.percentile(waits, p)) for p in (50, 99))])
    yield Table("A live decision, from sending the sentence that completes it", ["Method", "p50, ms", "p99, ms"], rows)


def _decision_waits(client: Client, turns: list[pb.Sentence], method: str | None) -> list[float]:
    ahead = {None: 3, "relation_cnn": 1, "dialogue_lstm": 0}[method]
    source: queue.SimpleQueue[pb.Sentence | None] = queue.SimpleQueue()
    decisions, waits = client.segment_stream(iter(source.get, None), method=method), []  # type: ignore[arg-type]
    for index, turn in enumerate(turns):
        started = time.perf_counter()
        source.put(turn)
        if index >= ahead:
            next(decisions)
            waits.append(time.perf_counter() - started)
    source.put(None)
    list(decisions)
    return waits[1:]


def growth(client: Client, documents: Documents) -> Iterator[Table]:
    rows: list[list[str | float]] = []
    for name, job in (DEFAULTS | OTHERS).items():
        row: list[str | float] = [name]
        for language, chars in (("en", 100_000), ("ko", 40_000)):
            small, large = (
                timed(partial(job, client), [documents.book(language, size)], at_least=0.2)
                for size in (chars // 10, chars)
            )
            row += [round(large.sentences_a_second), large.milliseconds(50) / small.milliseconds(50)]
        rows.append(row)
    header = [
        "Call",
        *(f"{language}, {what}" for language in LANGUAGES for what in ("sentences/s", "time over a tenth's")),
    ]
    yield Table("A short book, one caller", header, rows)


def largest(documents: Documents, names: list[str]) -> Iterator[Table]:
    rows: list[list[str | float]] = []
    for name in names:
        with ServerProcess() as server, Client(server.address, timeout=3600) as client:
            timing = timed(partial((DEFAULTS | OTHERS)[name], client), [documents.book("en", _LARGEST_DOCUMENT)])
            rows.append([name, timing.latencies[0], _megabytes(server, "VmHWM")])
    yield Table("2,000,000 characters of English, on a new server", ["Call", "Seconds", "Peak memory, MB"], rows)


def start_up(documents: Documents) -> Iterator[Table]:
    started = time.perf_counter()
    with ServerProcess() as server:
        rows: list[list[str | float]] = [
            [f"serve, until ready ({_megabytes(server, 'VmRSS')} MB idle)", time.perf_counter() - started]
        ]
    with tempfile.TemporaryDirectory() as folder:
        files = {language: Path(folder, f"{language}.txt") for language in LANGUAGES}
        for language, file in files.items():
            file.write_text(documents.articles(language)[0].text, encoding="utf-8")
        for command in (
            ["--help"],
            *([task, file] for task in ("segment", "topics", "coref", "analyze") for file in files.values()),
        ):
            started = time.perf_counter()
            subprocess.run([sys.executable, "-m", "textseam.cli", *command], check=True, capture_output=True)
            rows.append([" ".join(Path(word).name for word in command), time.perf_counter() - started])
    yield Table("The command line, start to exit, on one article", ["textseam", "Seconds"], rows, decimals=2)


def _megabytes(server: ServerProcess, field: str) -> int:
    lines = Path(f"/proc/{server.process.pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) // 1024
