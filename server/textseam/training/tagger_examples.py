"""The mix of documents that both default taggers learn from.

A tagger trained on one kind of text cuts far too often on others. So real sections and meetings are mixed
with unrelated passages joined end to end, with texts on one topic, and with copies that read like the
output of a speech recogniser.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.evaluation.corpora import Record
from textseam.evaluation.segmented_corpora import TASK
from textseam.segmentation.tagger import windows
from textseam.training.features import cached_sentence_vectors
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import WIKIPEDIA, SentencePool, Source, article_sources

SHIPPED_CORPORA = (*WIKIPEDIA, "ami", "icsi", "tiage", "superdialseg")
_ARTICLES_A_SOURCE = 900
_SENTENCES_AS_SPEECH = 16_000
_SHORT_DIALOGUE = 40
_PUNCTUATION = re.compile(r"[^\w\s']")


@dataclass(frozen=True, eq=False)
class Example:
    group: str
    sentences: Ints
    """Indices into the pool."""
    starts: Bools
    finer_starts: Bools
    paragraphs: Bools
    speakers: list[str] | None


class TaggerData:
    def __init__(self, run: TrainingRun, split: str) -> None:
        self.run, self.split = run, split
        self.random = np.random.default_rng([run.seed, split == "train"])
        real = [Source.segmented(run, name, split) for name in run.corpus_names(TASK, SHIPPED_CORPORA)]
        spoken = [
            self._as_speech(source)
            for source in real
            if source.records[0].get("language") != "zh" and not _is_chat(source)
        ]
        self.articles = article_sources(run, split, _ARTICLES_A_SOURCE)
        self.real, self.pool = real, SentencePool([*real, *spoken, *self.articles])
        self.unit_sums = self.pool.unit_word_sums(run.models.word_vectors)
        self.sentence_vectors = np.concatenate([cached_sentence_vectors(run, s.tokens) for s in self.pool.sources])

    def content(self, sentences: Ints) -> Floats:
        """As `tagger.content_features`, in float16."""
        return np.concatenate([self.sentence_vectors[sentences], self.unit_sums[sentences]], -1)

    @cached_property
    def examples(self) -> list[Example]:
        whole = [*self._natural(), *self._spliced_prose(), *self._spliced_chats()]
        return [part for example in whole for part in _windows(example)] if self.split == "train" else whole

    def _natural(self) -> Iterator[Example]:
        pool = self.pool
        paragraphs = pool.marks("paragraph_starts")
        finer = paragraphs | pool.marks("subtopic_starts")
        for number, source in enumerate(pool.sources):
            if source in self.articles and source.name not in ("wikinews_en", "korea_press"):
                continue  # only a news item is surely on one topic
            for index in pool.documents_of(number):
                own, record = pool.document(index), pool.records[index]
                marked = paragraphs[own] & ("paragraph_starts" in record)
                if source in self.articles:
                    marked = self.random.random(len(own)) < 0.5
                yield Example(source.name, own, pool.starts[own], finer[own], marked, record.get("speakers"))

    def _spliced_prose(self) -> Iterator[Example]:
        prose = [s for s in [*self.real, *self.articles] if not s.records[0].get("speakers")]
        for _ in range(sum(len(source.records) for source in prose) // 3):
            count, longest = (
                self.random.choice([1, 2, 2, 3, 4, 6, 8, 10, 10, 12]),
                self.random.choice([5, 8, 11, 11, 16, 40]),
            )
            documents = self.pool.random_documents(count, self.random, among=prose)
            lengths = self.random.integers(self.random.choice([2, 3, longest // 2]), longest + 1, count)
            sentences, starts = self.pool.spliced(documents, lengths, self.random)
            marked = starts | (self.random.random(len(starts)) < 0.25)
            yield Example("spliced prose", sentences, starts, starts, marked, None)

    def _spliced_chats(self) -> Iterator[Example]:
        chats = [source for source in self.real if _is_chat(source)]
        for _ in range(sum(len(source.records) for source in chats)):
            documents = self.pool.random_documents(self.random.integers(2, 7), self.random, among=chats)
            parts = [self.pool.document(index)[: self.random.choice([4, 4, 6, 6, 8, 10])] for index in documents]
            sentences = np.concatenate(parts)
            starts = np.concatenate([np.arange(len(part)) == 0 for part in parts])
            speakers = ["AB"[turn % 2] for turn in range(len(sentences))]
            yield Example(
                "spliced chats", sentences, starts, self.pool.starts[sentences], np.zeros_like(starts), speakers
            )

    def _as_speech(self, source: Source) -> Source:
        """Lower case, no punctuation and no speakers; half the copies also lose their sentence breaks."""
        share = _SENTENCES_AS_SPEECH // (1 if self.split == "train" else 6)
        count = int(np.searchsorted(np.cumsum([len(record["sentences"]) for record in source.records]), share)) + 1
        records = []
        for number, record in enumerate(source.records[:count]):
            sentences = [_PUNCTUATION.sub("", text).lower() for text in record["sentences"]]
            copy = {
                "sentences": sentences,
                "segment_starts": record["segment_starts"],
                "language": record.get("language", ""),
            }
            records.append(_run_together(copy, self.random) if number % 2 else copy)
        return Source.of(self.run, f"{source.name} as speech", records)


def _is_chat(source: Source) -> bool:
    return bool(source.records[0].get("speakers")) and len(source.tokens) < _SHORT_DIALOGUE * len(source.records)


def _run_together(record: Record, random: np.random.Generator) -> Record:
    words = [text.split() for text in record["sentences"]]
    flat, firsts = [word for sentence in words for word in sentence], np.cumsum([0, *map(len, words)])
    edges = np.cumsum([0, *random.integers(10, 28, len(flat) // 10 + 1)])
    edges = edges[edges < max(1, len(flat))]
    starts = np.abs(edges - firsts[record["segment_starts"], None]).argmin(1)
    sentences = [" ".join(flat[start:end]) for start, end in pairwise([*edges, len(flat)])]
    return {**record, "sentences": sentences, "segment_starts": np.unique(starts).tolist()}


def _windows(example: Example) -> Iterator[Example]:
    for window, _ in windows(len(example.sentences)):
        speakers = example.speakers and [example.speakers[index] for index in window]
        marks = (example.starts[window], example.finer_starts[window], example.paragraphs[window])
        yield Example(example.group, example.sentences[window], *marks, speakers)
