"""Seeded, mixed traffic from retrying clients that know the right answers, and from clients that misbehave."""

import itertools
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import grpc

from tests import workload
from textseam_client import Client, InvalidRequestError, ServiceError
from textseam_client.v1 import discourse_pb2 as pb
from textseam_client.v1.discourse_pb2_grpc import DiscourseServiceStub

GOOD_CALLS = [
    (22, "segment", {}),
    (22, "segment", {"method": "relation_cnn", "offset_unit": "utf16"}),
    (4, "segment", {"method": "c99_tf"}),
    (2, "segment", {"method": "dialogue_lstm"}),
    (1, "segment", {"method": "hybrid"}),
    (4, "segment", {"max_segment_chars": 90}),
    (15, "extract_topic_sentences", {}),
    (4, "resolve_coreference", {"rewrite": True}),
    (2, "analyze", {"max_segment_chars": 150}),
    (4, "segment_stream", {}),
]
BAD_OPTIONS = [{"segment_count": -1}, {"language": "xx"}, {"min_segment_chars": 9, "max_segment_chars": 3}]
SHARES = {"good": 80, "bad_input": 8, "hang_up": 6, "tiny_deadline": 6}
FAULTS = ("wrong", "lost")
_EXCUSABLE = {"OK", "CANCELLED", "DEADLINE_EXCEEDED", "UNAVAILABLE", "RESOURCE_EXHAUSTED"}


def _ask(client, method, texts, options):
    if method == "segment_stream":
        return list(client.segment_stream(texts, **options))
    return getattr(client, method)(" ".join(texts), **options)


class Traffic:
    """`reference` is a client whose answers count as right. `outcomes` counts what became of the calls."""

    def __init__(self, reference, *, distinct_calls, seed=0):
        self.outcomes = Counter()
        self.faults = []
        self._seed = seed
        self._lock = threading.Lock()
        chance = random.Random(seed)
        more = chance.choices(GOOD_CALLS, [weight for weight, *_ in GOOD_CALLS], k=distinct_calls - len(GOOD_CALLS))
        self._known = []
        for index, (_, method, options) in enumerate(GOOD_CALLS + more):
            call = (method, workload.sentences(chance.randint(3, 8), chance.choice(["en", "ko"]), index), options)
            self._known.append((call, _ask(reference, *call)))

    @property
    def done(self):
        with self._lock:
            return self.outcomes.total()

    def run(self, addresses, *, calls, callers, script):
        """Send at least `calls`, and go on until `script()`, which causes the faults, has returned."""
        numbers, script_ended, script_failed = itertools.count(), threading.Event(), threading.Event()
        with ExitStack() as stack:
            client = stack.enter_context(Client(addresses, retry_seconds=300))
            stubs = [DiscourseServiceStub(stack.enter_context(grpc.insecure_channel(each))) for each in addresses]

            def caller():
                while ((number := next(numbers)) < calls or not script_ended.is_set()) and not script_failed.is_set():
                    outcome, detail = self._one_call(random.Random(f"{self._seed} {number}"), client, stubs)
                    with self._lock:
                        self.outcomes[outcome] += 1
                        if outcome in FAULTS:
                            self.faults.append(f"call {number} {outcome}: {detail}")

            pool = stack.enter_context(ThreadPoolExecutor(callers))
            running = [pool.submit(caller) for _ in range(callers)]
            try:
                script()
            except BaseException:
                script_failed.set()
                raise
            script_ended.set()
            for each in running:
                each.result()

    def _one_call(self, chance, client, stubs):
        (kind,) = chance.choices(list(SHARES), list(SHARES.values()))
        (method, texts, options), expected = chance.choice(self._known)
        try:
            if kind == "good":
                right = workload.same_answer(_ask(client, method, texts, options), expected)
                return "right" if right else "wrong", method
            if kind == "bad_input":
                client.segment(" ".join(texts), **chance.choice(BAD_OPTIONS))
                return "wrong", "bad input was accepted"
        except InvalidRequestError as error:
            return "bad_input" if kind == "bad_input" else "wrong", error
        except ServiceError as error:
            return "lost", error
        code = _misbehave(kind, chance, chance.choice(stubs), texts)
        return kind if code in _EXCUSABLE else "wrong", code


def _misbehave(kind, chance, stub, texts):
    timeout = chance.uniform(0.0005, 0.01) if kind == "tiny_deadline" else None
    if chance.random() < 0.3:
        call = stub.SegmentStream(iter(workload.stream_requests(texts * 5)), timeout=timeout)
        pause = 0.01  # a stream that nobody reads never ends by itself
    else:
        call = stub.Segment.future(pb.SegmentRequest(document=pb.Document(text=" ".join(texts))), timeout=timeout)
        pause = 0.0
    if kind == "hang_up" or pause:
        time.sleep(pause + chance.uniform(0, 0.005))
        call.cancel()
    return call.code().name
