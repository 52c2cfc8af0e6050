"""The documents and calls that are timed. Documents come from test splits, so nothing was tuned on them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, cycle
from pathlib import Path
from typing import Any

from textseam.evaluation.corpora import Record, read_corpus
from textseam_client.blocking import BlockingClient
from textseam_client.v1 import discourse_pb2 as pb

LANGUAGES = ("en", "ko")


@dataclass(frozen=True)
class Sample:
    text: str
    language: str
    record: Record

    @property
    def sentences(self) -> list[str]:
        return list(self.record["sentences"])

    @property
    def turns(self) -> list[pb.Sentence]:
        speakers = self.record.get("speakers") or [""] * len(self.sentences)
        return [pb.Sentence(text=text, speaker=who) for text, who in zip(self.sentences, speakers, strict=True)]

    @property
    def document(self) -> Any:
        return self.turns if "speakers" in self.record else self.text


def sample_of(record: Record) -> Sample:
    """Raw text with no paragraph breaks, which would give away boundaries."""
    return Sample(" ".join(record["sentences"]), record["language"], record)


class Documents:
    def __init__(self, data: Path) -> None:
        self._data = data
        self._wikipedia = {language: self.corpus("segmentation", f"wiki_{language}") for language in LANGUAGES}

    def corpus(self, task: str, name: str) -> list[Sample]:
        return [sample_of(record) for record in read_corpus(self._data, task, name, "test")]

    def articles(self, language: str) -> list[Sample]:
        return self._wikipedia[language]

    def notes(self, language: str) -> list[Sample]:
        return [sample_of({"sentences": a.sentences[:3], "language": language}) for a in self.articles(language)]

    def meetings(self) -> list[Sample]:
        return self.corpus("segmentation", "ami")

    def book(self, language: str, chars: int) -> Sample:
        """Articles end to end. Past about a million characters they come round again."""
        sentences, size = [], 0
        for sentence in cycle(chain.from_iterable(article.sentences for article in self.articles(language))):
            if (size := size + len(sentence) + 1) > chars:
                break
            sentences.append(sentence)
        return sample_of({"sentences": sentences, "language": language})


Job = Callable[[BlockingClient, Sample], Any]


def _segment(method: Any) -> Job:
    return lambda client, sample: client.segment(sample.document, method=method)


def _topics(method: Any) -> Job:
    return lambda client, s: client.extract_topic_sentences(s.document, title=s.record.get("title", ""), method=method)


def _stream(method: Any) -> Job:
    return lambda client, sample: list(client.segment_stream(sample.turns, method=method))


DEFAULTS: dict[str, Job] = {
    "Segment": _segment(None),
    "Segment, relation_cnn": _segment("relation_cnn"),
    "ExtractTopicSentences": _topics(None),
    "ResolveCoreference": lambda client, sample: client.resolve_coreference(sample.document),
    "Analyze": lambda client, sample: client.analyze(sample.document),
}
_SEGMENT_METHODS = ("cosine_tf", "cosine_embedding", "c99_tf", "c99_embedding", "c99_cnn", "dialogue_lstm", "hybrid")
STREAM_METHODS = (None, "relation_cnn", "dialogue_lstm")
OTHERS: dict[str, Job] = {
    **{f"Segment, {method}": _segment(method) for method in _SEGMENT_METHODS},
    **{
        f"ExtractTopicSentences, {method}": _topics(method)
        for method in ("paper_bert", "paper_lstm", "textrank", "lead")
    },
    **{f"SegmentStream, {method or 'default'}": _stream(method) for method in STREAM_METHODS},
}
