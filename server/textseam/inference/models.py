"""What the tasks see of inference: a tokenizer, word vectors, and named models to run."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from functools import cached_property

import numpy as np

from textseam.inference.backend import Backend, Tensors
from textseam.inference.call import current_call
from textseam.inference.cpus import available_cpus
from textseam.inference.repository import TOKENIZER, Repository
from textseam.inference.tokens import Tokenizer
from textseam.inference.word_vectors import WordVectors


class Models:
    def __init__(self, repository: Repository, backend: Backend) -> None:
        self.repository = repository
        self.backend = backend
        # Enough to keep every core busy, and so few that a book takes turns with short calls.
        self._most_in_flight = available_cpus() + 2

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return Tokenizer(self.repository.root / TOKENIZER)

    @cached_property
    def word_vectors(self) -> WordVectors:
        return WordVectors.open(self.repository.root)

    def run(self, model: str, inputs: Tensors) -> Tensors:
        """Run one or more rows, however many."""
        requests, call = list(self.split(model, inputs)), current_call()
        if len(requests) == 1:
            call.check()
            with call.stage("inference"):
                return self.backend.run(model, inputs)
        parts = list(self.run_each(model, requests))
        return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}

    def split(self, model: str, inputs: Tensors) -> Iterator[Tensors]:
        """Cut rows into requests of even size that fit the token budget and the model's batch limit."""
        stored, rows = self.repository[model], len(next(iter(inputs.values())))
        most = min(stored.config.max_batch_size, max(1, self.repository.request_tokens // stored.row_tokens(inputs)))
        count = -(-rows // most)
        for part in range(count):
            yield {name: value[rows * part // count : rows * (part + 1) // count] for name, value in inputs.items()}

    def run_each(self, model: str, requests: Iterable[Tensors]) -> Iterator[Tensors]:
        """Run requests side by side and yield their outputs in order, holding only a few at a time."""
        call = current_call()
        pending: deque[Future[Tensors]] = deque()

        def oldest() -> Tensors:
            with call.stage("inference"):
                return pending.popleft().result()

        try:
            for inputs in requests:
                call.check()
                pending.append(self.backend.submit(model, inputs))
                if len(pending) >= self._most_in_flight:
                    yield oldest()
            while pending:
                yield oldest()
        finally:
            for future in pending:
                future.cancel()
