"""In how many documents of a corpus each word and concept occurs, and the idf weights that follow."""

import json
import lzma
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from textseam.arrays import Floats
from textseam.errors import SetupError
from textseam.segmentation.hybrid.thesaurus import Attributes

_FILE = "document_counts.json.xz"
_FORMAT = 1


@dataclass(frozen=True, eq=False)
class DocumentCounts:
    documents: int
    words: Mapping[str, int]
    concepts: Mapping[str, int]

    def with_concepts(self, attributes: Iterable[Attributes]) -> "DocumentCounts":
        """Estimate the concepts' counts from each word's attributes, as if words occurred independently."""
        log_absent: dict[str, float] = defaultdict(float)
        for (word, count), concepts in zip(self.words.items(), attributes, strict=True):
            for concept in concepts - {word}:
                log_absent[concept] += math.log1p(-count / (self.documents + 1))
        counts = {concept: round(-math.expm1(value) * self.documents) for concept, value in sorted(log_absent.items())}
        return DocumentCounts(self.documents, self.words, counts)

    def word_idf(self, words: Iterable[str]) -> Floats:
        return self._idf([self.words.get(word, 0) for word in words])

    def concept_idf(self, concepts: Iterable[str]) -> Floats:
        return self._idf([max(self.concepts.get(name, 0), self.words.get(name, 0)) for name in concepts])

    def _idf(self, counts: list[int]) -> Floats:
        return np.log((self.documents + 2) / (np.array(counts, np.float64) + 1))


def save_counts(folder: Path, by_language: Mapping[str, DocumentCounts]) -> None:
    stored = {"format": _FORMAT, "languages": {language: asdict(counts) for language, counts in by_language.items()}}
    (folder / _FILE).write_bytes(lzma.compress(json.dumps(stored, ensure_ascii=False).encode()))


@lru_cache(maxsize=2)
def load_counts(folder: Path) -> dict[str, DocumentCounts]:
    stored = json.loads(lzma.decompress((folder / _FILE).read_bytes()))
    if stored["format"] != _FORMAT:
        raise SetupError(f"{folder / _FILE} has format {stored['format']}; this textseam reads {_FORMAT}")
    return {language: DocumentCounts(**counts) for language, counts in stored["languages"].items()}
