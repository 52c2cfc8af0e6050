"""Counting tokens for `max_segment_tokens`, with the encoder's tokenizer or one that the operator names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from textseam.arrays import Ints
from textseam.errors import SetupError
from textseam.inference.call import current_call
from textseam.inference.models import Models
from textseam.repository.public_encoder import DEFAULT_ENCODER

_LONGEST_STRETCH = 4096
_TEXTS_A_STEP = 64


@dataclass(frozen=True)
class TokenCounter:
    name: str
    special_tokens: int
    """How many the tokenizer adds to every text."""
    _token_ends: Callable[[Sequence[str]], list[Ints]]
    _lengths: Callable[[Sequence[str]], Sequence[int]]

    @classmethod
    def of_encoder(cls, models: Models) -> "TokenCounter":
        def token_ends(texts: Sequence[str]) -> list[Ints]:
            tokens, offsets = models.tokenizer.encode_with_offsets(texts)
            return np.split(offsets[:, 1], tokens.bounds[1:-1])

        return cls(DEFAULT_ENCODER, 2, token_ends, lambda texts: models.tokenizer.encode(texts).lengths.tolist())

    @classmethod
    def load(cls, name_or_path: str) -> "TokenCounter":
        """From a `tokenizer.json`, a folder that holds one, or a name on the Hugging Face hub."""
        from tokenizers import Tokenizer

        path = Path(name_or_path)
        file = path / "tokenizer.json" if path.is_dir() else path
        try:
            tokenizer = Tokenizer.from_file(str(file)) if path.exists() else Tokenizer.from_pretrained(name_or_path)
        except Exception as error:  # tokenizers raises plain Exception
            raise SetupError(
                f"could not load the tokenizer {name_or_path}: give a tokenizer.json, its folder, or the name of a "
                "model on huggingface.co that has one"
            ) from error
        tokenizer.no_truncation()
        tokenizer.no_padding()

        def token_ends(texts: Sequence[str]) -> list[Ints]:
            encodings = tokenizer.encode_batch(list(texts), add_special_tokens=False)
            return [np.array([end for _, end in encoding.offsets], np.int64) for encoding in encodings]

        def lengths(texts: Sequence[str]) -> list[int]:
            return [len(encoding) for encoding in tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

        return cls(name_or_path, tokenizer.num_special_tokens_to_add(False), token_ends, lengths)

    def count(self, texts: Sequence[str]) -> Ints:
        """The exact length of each text, special tokens included."""
        steps = range(0, len(texts), _TEXTS_A_STEP)
        return np.array([n + self.special_tokens for s in steps for n in self._lengths(texts[s : s + _TEXTS_A_STEP])])

    def token_ends(self, text: str, sentence_starts: Ints) -> Ints:
        """Where each token ends, in order. A cut changes the tokens beside it, so sums of these are estimates."""
        edges = np.union1d(sentence_starts, [*range(0, len(text), _LONGEST_STRETCH), len(text)]).tolist()
        ends = []
        for step in range(0, len(edges) - 1, _TEXTS_A_STEP):
            current_call().check()
            stretches = list(pairwise(edges[step : step + _TEXTS_A_STEP + 1]))
            found = self._token_ends([text[start:end] for start, end in stretches])
            ends += [np.maximum(offsets, 1) + start for offsets, (start, _) in zip(found, stretches, strict=True)]
        return np.sort(np.concatenate(ends))
