"""A closed loop of callers, and what it measures."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.workloads import Sample

_ROUNDS, _ENOUGH_SECONDS = 5, 8


@dataclass(frozen=True)
class Timing:
    sentences_a_second: float
    latencies: list[float]
    answers: list[Any]
    """One for each sample."""

    def milliseconds(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.latencies, percentile))


def timed(call: Callable[[Sample], Any], samples: Sequence[Sample], callers: int = 1, at_least: float = 0.0) -> Timing:
    """Whole passes over the samples, for `at_least` seconds. Neither we nor any peer caches a whole answer."""

    def once(sample: Sample) -> tuple[float, Any]:
        started = time.perf_counter()
        answer = call(sample)
        return time.perf_counter() - started, answer

    results: list[tuple[float, Any]] = []
    started = time.perf_counter()
    with ThreadPoolExecutor(callers) as pool:
        while not results or time.perf_counter() - started < at_least:
            results += pool.map(once, samples)
    seconds = time.perf_counter() - started
    sentences = sum(len(sample.record["sentences"]) for sample in samples) * len(results) / len(samples)
    return Timing(sentences / seconds, [latency for latency, _ in results], [a for _, a in results[: len(samples)]])


def timed_in_turn(
    calls: Sequence[Callable[[Sample], Any]], samples: Sequence[Sample], callers: int = 1
) -> list[Timing]:
    """The median round of each call. They take turns, so that a slow spell of the machine falls on all alike."""
    rounds: list[list[Timing]] = [[] for _ in calls]
    spent = [0.0] * len(calls)
    for _ in range(_ROUNDS):
        for number, call in enumerate(calls):
            if spent[number] < _ENOUGH_SECONDS:
                started = time.perf_counter()
                rounds[number].append(timed(call, samples, callers, at_least=1))
                spent[number] += time.perf_counter() - started
    return [sorted(own, key=lambda timing: timing.sentences_a_second)[len(own) // 2] for own in rounds]
