"""The mix of documents that both default taggers learn from.

A tagger trained on one kind of text cuts far too often on others. So real sections and meetings are mixed
with unrelated passages joined end to end, with texts on one topic, and with copies that read like the
output of a speech recogniser.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from textseam.arrays import Bools, Floats, Ints, unit_rows
from textseam.evaluation.corpora import Record
from textseam.evaluation.segmented_corpora import TASK
from textseam.segmentation.windows import windows
from textseam.training.features import cached_sentence_vectors
from textseam.training.run import TrainingRun
from textseam.training.sentence_pool import WIKIPEDIA, SentencePool, Source, article_sources

SHIPPED_CORPORA = (*WIKIPEDIA, "ami", "icsi", "tiage", "superdialseg")
NEWS = ("wikinews_en", "korea_press")
AS_SPEECH = " as speech"
_ARTICLES_A_SOURCE = 900
_SENTENCES_AS_SPEECH = 16_000
_SHORT_DIALOGUE = 40
_MEETING_SENTENCES = 200
_LEADS_DROPPED = 0.4
_LEVELS = ("segment_starts", "major_starts")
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
    major_starts: Bools
    number: int = 0
    """Its place in its corpus, which a copy as speech shares."""

    @classmethod
    def joined(
        cls, group: str, sentences: Ints, starts: Bools, paragraphs: Bools, speakers: list[str] | None
    ) -> "Example":
        """Of unrelated passages, so that every change is a major one."""
        return cls(group, sentences, starts, starts, paragraphs, speakers, starts)

    @property
    def is_meeting(self) -> bool:
        return self.speakers is not None and len(self.sentences) >= _MEETING_SENTENCES

    def part(self, indices: Ints) -> "Example":
        return replace(
            self,
            sentences=self.sentences[indices],
            starts=self.starts[indices],
            finer_starts=self.finer_starts[indices],
            paragraphs=self.paragraphs[indices],
            speakers=self.speakers and [self.speakers[i] for i in indices],
            major_starts=self.major_starts[indices],
        )

    def after_first_segment(self) -> "Example":
        later = np.flatnonzero(self.starts[1:-1])
        return self.part(np.arange(later[0] + 1, len(self.starts))) if len(later) else self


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
        self.prose = [source for source in [*real, *self.articles] if not source.records[0].get("speakers")]
        self.meetings = {source.name for source in real if source.records[0].get("speakers") and not _is_chat(source)}
        self.unit_sums = self.pool.word_sums(run.models.word_vectors, unit_rows)
        self.sentence_vectors = np.concatenate([cached_sentence_vectors(run, s.tokens) for s in self.pool.sources])

    def content(self, sentences: Ints) -> Floats:
        """As `tagger.content_features`, in float16."""
        return np.concatenate([self.sentence_vectors[sentences], self.unit_sums[sentences]], -1)

    def draw(self) -> list[Example]:
        """Every real document, and fresh joined ones. For training, long ones come as the windows that are served."""
        whole = [*self.natural(), *self._spliced_prose(), *self._spliced_chats()]
        if self.split != "train":
            return whole
        # Every Wikipedia article opens with a short lead, and other documents need not.
        whole = [
            e.after_first_segment() if e.group in WIKIPEDIA and self.random.random() < _LEADS_DROPPED else e
            for e in whole
        ]
        # News items come twice, or topics that return would teach it to cut a text on one topic.
        whole += [*self._returning_topics(), *(e for e in whole if e.group in NEWS)]
        return [e.part(window) for e in whole for window, _ in windows(len(e.sentences))]

    def _returning_topics(self) -> Iterator[Example]:
        """A few topics that come round again, in new words or the same. Else any shared word would mean one topic."""
        random = self.random
        for _ in range(sum(len(source.records) for source in self.prose) // 8):
            topics = self.pool.random_documents(random.choice([1, 2, 2, 3, 3, 3, 4, 5]), random, among=self.prose)
            turns = np.arange(len(topics) + random.choice([0, 0, 1, 2, 4, 8, 12]))
            order = (
                turns if random.random() < 0.5 else np.cumsum(random.integers(1, max(2, len(topics)), len(turns)))
            ) % len(topics)
            shortest, longest = ((2, 3), (3, 6), (4, 9))[random.integers(3)]
            verbatim = len(topics) == 1 or random.random() < 0.4
            documents = topics if verbatim else topics[order]
            sentences, starts = self.pool.spliced(
                documents, random.integers(shortest, longest + 1, len(documents)), random
            )
            if verbatim:
                passages = np.split(sentences, np.flatnonzero(starts)[1:])
                order %= len(passages)  # two topics may have been drawn from one segment
                sentences = np.concatenate([passages[topic] for topic in order])
                starts = np.diff(np.repeat(order, [len(passages[topic]) for topic in order]), prepend=-1) != 0
            speakers = random.choice(list("ABC"), len(sentences)).tolist() if random.random() < 0.2 else None
            marked = starts | (random.random(len(starts)) < 0.25)
            yield Example.joined("returning topics", sentences, starts, marked, speakers)

    def natural(self) -> Iterator[Example]:
        pool = self.pool
        paragraphs, major = pool.marks("paragraph_starts"), pool.marks("major_starts")
        finer = paragraphs | pool.marks("subtopic_starts")
        for number, source in enumerate(pool.sources):
            if source in self.articles and source.name not in NEWS:
                continue  # only a news item is surely on one topic
            for place, index in enumerate(pool.documents_of(number)):
                own, record = pool.document(index), pool.records[index]
                marked = paragraphs[own] & ("paragraph_starts" in record)
                if source in self.articles:
                    marked = self.random.random(len(own)) < 0.5
                speakers = record.get("speakers")
                yield Example(source.name, own, pool.starts[own], finer[own], marked, speakers, major[own], place)

    def _spliced_prose(self) -> Iterator[Example]:
        for _ in range(sum(len(source.records) for source in self.prose) // 3):
            count, longest = (
                self.random.choice([1, 2, 2, 3, 4, 6, 8, 10, 10, 12]),
                self.random.choice([5, 8, 11, 11, 16, 40]),
            )
            documents = self.pool.random_documents(count, self.random, among=self.prose)
            lengths = self.random.integers(self.random.choice([2, 3, longest // 2]), longest + 1, count)
            sentences, starts = self.pool.spliced(documents, lengths, self.random)
            marked = starts | (self.random.random(len(starts)) < 0.25)
            yield Example.joined("spliced prose", sentences, starts, marked, None)

    def _spliced_chats(self) -> Iterator[Example]:
        chats = [source for source in self.real if _is_chat(source)]
        for _ in range(sum(len(source.records) for source in chats)):
            documents = self.pool.random_documents(int(self.random.integers(2, 7)), self.random, among=chats)
            parts = [self.pool.document(index)[: self.random.choice([4, 4, 6, 6, 8, 10])] for index in documents]
            sentences = np.concatenate(parts)
            starts = np.concatenate([np.arange(len(part)) == 0 for part in parts])
            speakers = ["AB"[turn % 2] for turn in range(len(sentences))]
            example = Example.joined("spliced chats", sentences, starts, np.zeros_like(starts), speakers)
            yield replace(example, finer_starts=self.pool.starts[sentences])

    def _as_speech(self, source: Source) -> Source:
        """Lower case, no punctuation and no speakers; half the copies also lose their sentence breaks."""
        share = _SENTENCES_AS_SPEECH // (1 if self.split == "train" else 6)
        count = int(np.searchsorted(np.cumsum([len(record["sentences"]) for record in source.records]), share)) + 1
        records = []
        for number, record in enumerate(source.records[:count]):
            sentences = [_PUNCTUATION.sub("", text).lower() for text in record["sentences"]]
            copy = {
                "sentences": sentences,
                **{field: record.get(field, record["segment_starts"]) for field in _LEVELS},
                "language": record.get("language", ""),
            }
            records.append(_run_together(copy, self.random) if number % 2 else copy)
        return Source.of(self.run, source.name + AS_SPEECH, records)


def _is_chat(source: Source) -> bool:
    return bool(source.records[0].get("speakers")) and len(source.tokens) < _SHORT_DIALOGUE * len(source.records)


def _run_together(record: Record, random: np.random.Generator) -> Record:
    words = [text.split() for text in record["sentences"]]
    flat, firsts = [word for sentence in words for word in sentence], np.cumsum([0, *map(len, words)])
    edges = np.cumsum([0, *random.integers(10, 28, len(flat) // 10 + 1)])
    edges = edges[edges < max(1, len(flat))]
    starts = {field: np.unique(np.abs(edges - firsts[record[field], None]).argmin(1)).tolist() for field in _LEVELS}
    sentences = [" ".join(flat[start:end]) for start, end in pairwise([*edges, len(flat)])]
    return {**record, "sentences": sentences, **starts}
