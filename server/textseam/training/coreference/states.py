"""The frozen trunk's states of each window, computed once and kept on disk."""

from functools import cached_property
from pathlib import Path

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.inference.tokens import PAD
from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.weights import digest
from textseam.training.trunk_states import TrunkStates

DEPTHS = (3, 6)


class StateCache:
    def __init__(self, cache: Path, threads: int = 1) -> None:
        self._folder = cache / f"window-states-{'-'.join(map(str, DEPTHS))}"
        self._folder.mkdir(parents=True, exist_ok=True)
        self._threads = threads

    @cached_property
    def _trunk(self) -> TrunkStates:
        return TrunkStates(PublicEncoder.fetch(), DEPTHS, self._threads)

    def __getitem__(self, token_ids: Ints) -> Floats:
        """Shape `(depths, tokens, width)` in float16, without the row's padding."""
        token_ids = token_ids[token_ids != PAD].astype(np.int32)
        path = self._folder / f"{digest([token_ids.tobytes()])}.npy"
        if not path.exists():
            partial = path.with_suffix(".partial.npy")
            np.save(partial, np.concatenate(self._trunk(token_ids[None])).astype(np.float16))
            partial.replace(path)
        states: Floats = np.load(path)
        return states
