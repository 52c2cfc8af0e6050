"""The tools that people use today, set up with their own defaults. They need the `peers` extra."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate

import numpy as np
from chonkie import Model2VecEmbeddings, SemanticChunker, SentenceTransformerEmbeddings
from huggingface_hub import hf_hub_download
from model2vec import StaticModel
from nltk.tokenize import TextTilingTokenizer
from sentence_transformers import SentenceTransformer
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from tokenizers import Tokenizer

from benchmarks.workloads import Sample
from textseam.inference.models import Models
from textseam.repository.public_encoder import DEFAULT_ENCODER

Chunker = Callable[[Sample], list[int]]
"""Gives the offset at which each chunk starts."""
Summariser = Callable[[Sample], list[str]]


class _GivenSentences:
    """sumy's own tokenizers need downloads, so it is handed the sentences and spared the splitting."""

    def __init__(self, sentences: list[str]) -> None:
        self._sentences = sentences

    def to_sentences(self, _paragraph: str) -> list[str]:
        return self._sentences

    def to_words(self, sentence: str) -> list[str]:
        return re.findall(r"\w+", sentence)


class Peers:
    def __init__(self, models: Models) -> None:
        self._models = models

    @cached_property
    def _encoder(self) -> SentenceTransformer:
        return SentenceTransformer(DEFAULT_ENCODER, device="cpu")

    def baseline(self, sample: Sample) -> None:
        """Eager fp32 PyTorch, one document, sorted by length, in batches of 32."""
        self._encoder.encode(sample.sentences, batch_size=32, show_progress_bar=False)

    def chunkers(self) -> dict[str, Chunker]:
        return {
            "chonkie, the same encoder": _chonkie(SemanticChunker(SentenceTransformerEmbeddings(self._encoder))),
            "NLTK TextTiling": _text_tiling,
        }

    def static_chunkers(self) -> dict[str, Chunker]:
        tokenizer = Tokenizer.from_file(hf_hub_download(DEFAULT_ENCODER, "tokenizer.json"))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        static = StaticModel(self._models.word_vectors.lookup(np.arange(tokenizer.get_vocab_size())), tokenizer)
        return {"chonkie, our static vectors": _chonkie(SemanticChunker(Model2VecEmbeddings(static)))}

    def summarisers(self) -> dict[str, Summariser]:
        lex_rank = LexRankSummarizer()

        def by_lex_rank(sample: Sample) -> list[str]:
            document = PlaintextParser.from_string(sample.text, _GivenSentences(sample.sentences)).document
            return [str(sentence) for sentence in lex_rank(document, 3)]

        return {"sumy LexRank": by_lex_rank}


def _chonkie(chunker: SemanticChunker) -> Chunker:
    return lambda sample: [chunk.start_index for chunk in chunker.chunk(sample.text)]


def _text_tiling(sample: Sample) -> list[int]:
    """It cuts only at blank lines, so it gets one between all sentences. It reads only Latin letters."""
    try:
        tiles = TextTilingTokenizer(stopwords=list(ENGLISH_STOP_WORDS)).tokenize("\n\n".join(sample.sentences))
    except ValueError:  # too short for its smoothing window
        return [0]
    return [0, *accumulate(len(tile.replace("\n\n", " ")) for tile in tiles[:-1])]
