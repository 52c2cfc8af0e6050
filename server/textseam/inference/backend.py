"""The one protocol that both inference backends implement."""

from collections.abc import Mapping
from concurrent.futures import Future
from typing import Protocol

from textseam.arrays import Array

Tensors = Mapping[str, Array]


class Backend(Protocol):
    """Runs named models on tensors whose first axis is the batch. Safe to call from any thread."""

    name: str

    def submit(self, model: str, inputs: Tensors) -> Future[Tensors]:
        """Start one request on behalf of `current_call()`. Cancelling the future drops it if it has not run."""

    def run(self, model: str, inputs: Tensors) -> Tensors:
        """One request, for a caller that has nothing to do until it is answered."""
        return self.submit(model, inputs).result()

    def close(self) -> None: ...
