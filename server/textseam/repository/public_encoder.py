"""The public multilingual BERT that every model sits on. Its weights are fetched, never committed."""

import hashlib
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open

from textseam.arrays import Array, Floats
from textseam.errors import SetupError

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WIDTH = 384
HEADS = 12
_FINGERPRINT = "e3625eee6f49eb0d"
_WEIGHTS, _TOKENIZER = "model.safetensors", "sentencepiece.bpe.model"


@dataclass(frozen=True)
class PublicEncoder:
    weights_file: Path
    tokenizer_file: Path

    @classmethod
    def fetch(cls, source: str | None = None) -> "PublicEncoder":
        """From a folder or a hub name; by default `TEXTSEAM_ENCODER`, and then the hub's copy."""
        source = source or os.environ.get("TEXTSEAM_ENCODER") or DEFAULT_ENCODER
        encoder = cls(_fetch_file(source, _WEIGHTS), _fetch_file(source, _TOKENIZER))
        try:
            sample = encoder.weight("encoder.layer.5.output.dense.bias").tobytes()
        except SafetensorError:
            sample = b""
        # Heads give confident nonsense over any encoder but the one that they were trained on.
        if not hashlib.sha256(sample + encoder.tokenizer_file.read_bytes()).hexdigest().startswith(_FINGERPRINT):
            raise SetupError(f"{source} is not a whole copy of {DEFAULT_ENCODER}, which the trained weights need")
        return encoder

    def weight(self, name: str) -> Floats:
        with safe_open(self.weights_file, "numpy") as weights:
            tensor: Floats = weights.get_tensor(name)
        return tensor

    @cached_property
    def quantised_embeddings(self) -> tuple[Array, Floats]:
        return quantise_rows(self.weight("embeddings.word_embeddings.weight"))


def quantise_rows(table: Floats) -> tuple[Array, Floats]:
    """An int8 table with one scale a row: a quarter of the size, and independent of any batch."""
    scales = np.maximum(table.max(1, keepdims=True), -table.min(1, keepdims=True)).clip(1e-12) / 127
    scaled = table / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales.astype(np.float32)


def _fetch_file(source: str, name: str) -> Path:
    if Path(source).is_dir():
        if not (path := Path(source, name)).is_file():
            raise SetupError(f"the encoder folder {source} has no {name}; copy it there from {DEFAULT_ENCODER}")
        return path

    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(source, name))
    except Exception as error:  # the hub client raises its own, its HTTP library's and OS errors
        raise SetupError(
            f"could not download {name} of {source} ({type(error).__name__}). Check the connection to "
            f"huggingface.co, or put {_WEIGHTS} and {_TOKENIZER} of {DEFAULT_ENCODER} in a folder and "
            "set TEXTSEAM_ENCODER to it."
        ) from error
