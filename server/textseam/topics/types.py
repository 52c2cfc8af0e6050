"""What a caller asks of topic sentence extraction, and what comes back. Offsets are code points."""

from dataclasses import dataclass, field
from enum import Enum, auto


class TopicMethod(Enum):
    DEFAULT = auto()
    PAPER_BERT = auto()
    PAPER_LSTM = auto()
    TEXTRANK = auto()
    LEAD = auto()


@dataclass(frozen=True)
class FeatureWeights:
    title: float = 1.0
    position: float = 1.0
    neighbours: float = 1.0
    classifier: float = 1.0


@dataclass(frozen=True)
class TopicOptions:
    method: TopicMethod = TopicMethod.DEFAULT
    count: int = 0
    """Zero means three, unless `max_chars` is set."""
    max_chars: int = 0
    query: str = ""
    weights: FeatureWeights = field(default_factory=FeatureWeights)


@dataclass(frozen=True)
class TopicSentence:
    sentence_index: int
    start: int
    end: int
    rank: int
    """1 for the best."""
    score: float
    features: dict[str, float]
    """Each feature's share. They add up to `score`."""
