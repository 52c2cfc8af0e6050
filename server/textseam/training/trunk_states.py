"""Token states of the frozen trunk, from the very graph that is served."""

from collections.abc import Sequence

import numpy as np
import onnxruntime

from textseam.arrays import Array, Floats, Ints
from textseam.repository.public_encoder import PublicEncoder
from textseam.repository.trunk import trunk_graph


class TrunkStates:
    def __init__(self, encoder: PublicEncoder, depths: Sequence[int], threads: int = 1) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._outputs = [f"states_{depth}" for depth in depths]
        self._session = onnxruntime.InferenceSession(trunk_graph(encoder, max(depths)).SerializeToString(), options)

    def __call__(self, token_ids: Ints) -> list[Floats]:
        """One `[rows, length, width]` array for each depth."""
        return list(self._session.run(self._outputs, {"token_ids": token_ids.astype(np.int32)}))

    def named(self, token_ids: Ints) -> dict[str, Array]:
        """The states, then `token_pieces` and `token_positions`, under the names that a head gives its inputs."""
        names = [*self._outputs, "token_pieces", "token_positions"]
        return dict(zip(names, self._session.run(names, {"token_ids": token_ids.astype(np.int32)}), strict=True))
