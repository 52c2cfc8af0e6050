"""The table of static word vectors, derived from the encoder's embeddings and our trained projection."""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from textseam.arrays import Array, Floats
from textseam.repository.public_encoder import PublicEncoder, quantise_rows

PROJECTION = "projection.safetensors"


def word_table(folder: Path, encoder: PublicEncoder) -> tuple[Array, Floats]:
    """Int8 codes and a scale for every token."""
    stored = {name: value.astype(np.float32) for name, value in load_file(folder / PROJECTION).items()}
    codes, scales = encoder.quantised_embeddings
    rows = len(stored["token_weights"])
    vectors = (codes[:rows] * scales[:rows] - stored["centre"]) @ stored["projection"]
    vectors *= stored["token_weights"][:, None]
    return quantise_rows(vectors)
