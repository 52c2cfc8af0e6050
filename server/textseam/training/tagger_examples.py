"""The mix of documents that both default taggers learn from.

A tagger trained on one kind of text cuts far too often on others. So real sections and meetings are mixed
with unrelated passages joined end to end, with texts on one topic, and with copies that read like the
output of a speech recogniser.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from textseam.arrays import Bools, Floats, Ints, unit_rows
from textseam.evaluation.segmented_corpora import TASK
from textseam.segmentation.windows import windows
from textseam.training.features import cached_sentence_vectors
from textseam.training.run import TrainingRun
from textseam.training.second_reading import with_second_reading
from textseam.training.sentence_pool import WIKIPEDIA, SentencePool, Source, article_sources
from textseam.training.transcripts import as_speech, as_turns, run_together

SHIPPED_CORPORA = (*WIKIPEDIA, "ami", "icsi", "tiage", "superdialseg")
NEWS = ("wikinews_en", "korea_press")
_ARTICLES_A_SOURCE = 900
_SENTENCES_AS_SPEECH = 16_000
_SHORT_DIALOGUE = 40
_SENTENCES_A_TURN = 1.2
_LEADS_DROPPED = 0.4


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
    chances: Floats
    """That a reader starts a segment at each sentence. It is `starts`, unless there was a second reading."""
    meeting_number: int | None = None
    """A meeting's place in its corpus, which its copies share."""

    @classmethod
    def joined(
        cls, group: str, sentences: Ints, starts: Bools, paragraphs: Bools, speakers: list[str] | None
    ) -> "Example":
        """Of unrelated passages, so that every change is a major one."""
        return cls(group, sentences, starts, starts, paragraphs, speakers, starts, starts.astype(np.float32))

    @property
    def is_meeting(self) -> bool:
        return self.meeting_number is not None

    def part(self, indices: Ints) -> "Example":
        return replace(
            self,
            sentences=self.sentences[indices],
            starts=self.starts[indices],
            finer_starts=self.finer_starts[indices],
            paragraphs=self.paragraphs[indices],
            speakers=self.speakers and [self.speakers[i] for i in indices],
            major_starts=self.major_starts[indices],
            chances=self.chances[indices],
        )

    def after_first_segment(self) -> "Example":
        later = np.flatnonzero(self.starts[1:-1])
        return self.part(np.arange(later[0] + 1, len(self.starts))) if len(later) else self


class TaggerData:
    def __init__(self, run: TrainingRun, split: str) -> None:
        self.run, self.split = run, split
        self.random = np.random.default_rng([run.seed, split == "train"])
        real = [
            _marking_meetings(Source.segmented(run, name, split)) for name in run.corpus_names(TASK, SHIPPED_CORPORA)
        ]
        spoken = [
            self._as_speech(source)
            for source in real
            if source.records[0].get("language") != "zh" and not _is_chat(source)
        ]
        turns = [copy for source in real for copy in self._as_turns(source)]
        self.articles = article_sources(run, split, _ARTICLES_A_SOURCE)
        self.real, self.pool = real, SentencePool([*real, *spoken, *turns, *self.articles])
        self.prose = [source for source in [*real, *self.articles] if not source.records[0].get("speakers")]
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
            for index in pool.documents_of(number):
                own, record = pool.document(index), pool.records[index]
                marked = paragraphs[own] & ("paragraph_starts" in record)
                if source in self.articles:
                    marked = self.random.random(len(own)) < 0.5
                starts, chances = pool.starts[own], pool.starts[own].astype(np.float32)
                for start, chance in record.get("start_chances", {}).items():
                    chances[start] = chance
                speakers, meeting = record.get("speakers"), record.get("meeting_number")
                yield Example(source.name, own, starts, finer[own], marked, speakers, major[own], chances, meeting)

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
        """Half the copies also lose their sentence breaks."""
        share = _SENTENCES_AS_SPEECH // (1 if self.split == "train" else 6)
        count = int(np.searchsorted(np.cumsum([len(record["sentences"]) for record in source.records]), share)) + 1
        records = [as_speech(record) for record in source.records[:count]]
        records[1::2] = [run_together(record, self.random) for record in records[1::2]]
        return Source.of(self.run, f"{source.name} as speech", records)

    def _as_turns(self, source: Source) -> Iterator[Source]:
        """Callers send a meeting by sentences or by turns, and a tagger that knows one misreads the other."""
        records = [as_turns(record) for record in source.records if "meeting_number" in record]
        if 0 < _SENTENCES_A_TURN * sum(len(record["sentences"]) for record in records) < len(source.tokens):
            yield Source.of(self.run, f"{source.name} as turns", records)


def _marking_meetings(source: Source) -> Source:
    if _is_chat(source) or not source.records[0].get("speakers"):
        return source
    records = [
        {**with_second_reading(record), "meeting_number": number} if record.get("speakers") else record
        for number, record in enumerate(source.records)
    ]
    return replace(source, records=records)


def _is_chat(source: Source) -> bool:
    return bool(source.records[0].get("speakers")) and len(source.tokens) < _SHORT_DIALOGUE * len(source.records)
