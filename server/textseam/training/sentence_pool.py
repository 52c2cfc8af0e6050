"""Tokenised training text, laid end to end, so that a training document is just an array of sentence indices."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from textseam.arrays import Bools, Floats, Ints, bounds_of, ranges
from textseam.evaluation.corpora import Record, corpus_names, read_corpus
from textseam.evaluation.segmented_corpora import TASK, read_segmented
from textseam.inference.tokens import Tokens
from textseam.inference.word_vectors import WordVectors
from textseam.training.run import TrainingRun

WIKIPEDIA = ("wiki_en", "wiki_ko", "wiki_zh")
# Other tasks' corpora lend their documents as passages on one topic: news, fiction, speeches, textbooks.
ARTICLES = (
    ("topic_sentences", "wikinews_en"),
    ("topic_sentences", "korea_press"),
    ("coreference", "litbank"),
    ("coreference", "gum"),
)
_LONGEST_ARTICLE = 60


@dataclass(frozen=True, eq=False)
class Source:
    """One split of one corpus."""

    name: str
    records: list[Record]
    tokens: Tokens

    @classmethod
    def of(cls, run: TrainingRun, name: str, records: list[Record]) -> "Source":
        return cls(name, records, run.models.tokenizer.encode([text for r in records for text in r["sentences"]]))

    @classmethod
    def segmented(cls, run: TrainingRun, name: str, split: str) -> "Source":
        return cls.of(run, name, _records(run, name, split))


def _records(run: TrainingRun, name: str, split: str) -> list[Record]:
    """A corpus that has only one of the two splits lends four documents in five to training."""
    present = [part for part in ("train", "dev") if name in corpus_names(run.data, TASK, part)]
    if len(present) != 1:
        return read_segmented(run.data, name, split)
    records = read_segmented(run.data, name, present[0])
    return [record for number, record in enumerate(records) if (number % 5 == 4) == (split == "dev")] or records


def article_sources(run: TrainingRun, split: str, most_documents: int | None = None) -> list[Source]:
    """Those of `ARTICLES` that the data folder has, less any document that bars commercial use."""
    sources = []
    for task, name in ARTICLES:
        if run.corpora or name not in corpus_names(run.data, task, split):
            continue
        records = [r for r in read_corpus(run.data, task, name, split) if "-NC" not in r.get("license", "")]
        sources.append(Source.of(run, name, [_as_passage(record) for record in records[:most_documents]]))
    return sources


def _as_passage(record: Record) -> Record:
    if "text" in record:
        sentences = [record["text"][start:end] for start, end in record["sentences"]]
    else:  # Wikinews lost its first paragraph to the summary
        sentences = record["summaries"][0].splitlines() * record["id"].startswith("wikinews") + record["sentences"]
    return {"sentences": sentences[:_LONGEST_ARTICLE], "segment_starts": [0], "language": record["language"]}


class SentencePool:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.records = [record for source in sources for record in source.records]
        lengths = np.concatenate([source.tokens.lengths for source in sources])
        self.tokens = Tokens(np.concatenate([source.tokens.ids for source in sources]), bounds_of(lengths))
        self.document_bounds = bounds_of(np.array([len(record["sentences"]) for record in self.records]))
        self.source_bounds = bounds_of(np.array([len(source.records) for source in sources]))
        self.starts = self.marks("segment_starts")

    def marks(self, field: str) -> Bools:
        """For each sentence, whether its record lists it in `field` or, lacking that, in `segment_starts`."""
        marked = np.zeros(len(self.tokens), bool)
        for first, record in zip(self.document_bounds, self.records, strict=False):
            marked[first + np.array(record.get(field, record["segment_starts"]))] = True
        return marked

    @cached_property
    def segment_bounds(self) -> Ints:
        return np.append(np.flatnonzero(self.starts), len(self.starts))

    def documents_of(self, source: int) -> Ints:
        return np.arange(self.source_bounds[source], self.source_bounds[source + 1])

    def document(self, index: int) -> Ints:
        return np.arange(self.document_bounds[index], self.document_bounds[index + 1])

    def language_of(self, source: int) -> str:
        return str(self.sources[source].records[0].get("language", ""))

    def random_documents(self, count: int, random: np.random.Generator, among: Sequence[Source] = ()) -> Ints:
        """Documents in one language. Small sources get more than their share, for variety."""
        shares = np.array([len(source.tokens) * (not among or source in among) for source in self.sources]) ** 0.4
        language = self.language_of(random.choice(len(shares), p=shares / shares.sum()))
        shares *= [self.language_of(source) == language for source in range(len(shares))]
        sources = random.choice(len(shares), count, p=shares / shares.sum())
        return random.integers(self.source_bounds[sources], self.source_bounds[sources + 1])

    def spliced(self, documents: Ints, lengths: Ints, random: np.random.Generator) -> tuple[Ints, Bools]:
        """A passage from one segment of each document, joined; and whether each sentence starts a passage.

        A passage has up to its `lengths` sentences, and half of them begin where their segment does.
        """
        inside = random.integers(self.document_bounds[documents], self.document_bounds[documents + 1])
        segments = np.searchsorted(self.segment_bounds, inside, "right") - 1
        first, end = self.segment_bounds[segments], self.segment_bounds[segments + 1]
        lengths = np.minimum(lengths, end - first)
        first = np.where(random.random(len(first)) < 0.5, first, random.integers(first, end - lengths + 1))
        # In a small corpus two passages in a row may come from one segment, and then nothing changes.
        return ranges(first, lengths), np.diff(np.repeat(segments, lengths), prepend=-1) != 0

    def spliced_record(self, documents: Ints, lengths: Ints, random: np.random.Generator) -> Record:
        sentences, starts = self.spliced(documents, lengths, random)
        owners = np.searchsorted(self.document_bounds, sentences, "right") - 1
        places = zip(owners, sentences - self.document_bounds[owners], strict=True)
        return {
            "sentences": [self.records[owner]["sentences"][place] for owner, place in places],
            "segment_starts": np.flatnonzero(starts).tolist(),
            "language": self.records[documents[0]].get("language", ""),
        }

    def word_sums(self, word_vectors: WordVectors, scale: Callable[[Floats], Floats]) -> Floats:
        """Scaled and in float16, for every sentence."""
        steps = np.array_split(np.arange(len(self.tokens)), -(-len(self.tokens) // 20_000))
        return np.concatenate([scale(word_vectors.sums(self.tokens.take(step))).astype(np.float16) for step in steps])
