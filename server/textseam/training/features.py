"""Sentence vectors for training, encoded once and kept on disk."""

import numpy as np
from tqdm import trange

from textseam.arrays import Floats
from textseam.inference.encoded import ENCODER, SENTENCE_WIDTH, encode_sentences
from textseam.inference.tokens import Tokens
from textseam.repository.weights import digest
from textseam.training.run import TrainingRun

_SENTENCES_A_STEP = 2048


def cached_sentence_vectors(run: TrainingRun, tokens: Tokens) -> Floats:
    """As `EncodedDocument.sentence_vectors`, but float16 and mapped from the cache."""
    key = digest([run.models.repository[ENCODER].version.encode(), tokens.ids.tobytes(), tokens.bounds.tobytes()])
    path = run.cache / f"sentences-{key}.npy"
    if not path.exists():
        run.cache.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        vectors = np.lib.format.open_memmap(partial, "w+", np.float16, (len(tokens), SENTENCE_WIDTH))
        for start in trange(0, len(tokens), _SENTENCES_A_STEP, desc="Encoding", leave=False):
            step = np.arange(start, min(start + _SENTENCES_A_STEP, len(tokens)))
            vectors[step] = encode_sentences(run.models, tokens.take(step))
        vectors.flush()
        partial.replace(path)
    mapped: Floats = np.load(path, mmap_mode="r")
    return mapped
