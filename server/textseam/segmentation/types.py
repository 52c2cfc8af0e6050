"""What a caller asks of segmentation, and what comes back. Offsets are code points."""

from dataclasses import dataclass, field
from enum import Enum, auto

from textseam.arrays import Floats

LANGUAGES = ("en", "ko", "zh")


class SegmentMethod(Enum):
    DEFAULT = auto()
    RELATION_CNN = auto()
    COSINE_TF = auto()
    COSINE_EMBEDDING = auto()
    C99_CNN = auto()
    C99_TF = auto()
    C99_EMBEDDING = auto()
    HYBRID = auto()
    DIALOGUE_LSTM = auto()


class Granularity(Enum):
    DEFAULT = auto()
    COARSE = auto()
    FINE = auto()


class CutReason(Enum):
    START = auto()
    TOPIC = auto()
    SIZE = auto()


class HybridRule(Enum):
    PEAK = auto()
    PAPER = auto()


@dataclass(frozen=True)
class HybridOptions:
    word_weight: float = 8.0
    concept_weight: float = 1.0
    tree_weight: float = 1.0
    window: int = 3
    range: int = 2
    threshold: float = 0.7
    rule: HybridRule = HybridRule.PEAK


@dataclass(frozen=True)
class SizeLimits:
    """Zero means no limit."""

    min_segment_chars: int = 0
    max_segment_chars: int = 0
    max_segment_tokens: int = 0

    @property
    def has_maximum(self) -> bool:
        return bool(self.max_segment_chars or self.max_segment_tokens)


@dataclass(frozen=True)
class SegmentOptions:
    method: SegmentMethod = SegmentMethod.DEFAULT
    granularity: Granularity = Granularity.DEFAULT
    segment_count: int = 0
    limits: SizeLimits = field(default_factory=SizeLimits)
    threshold: float | None = None
    """For the cosine, relation CNN and dialogue LSTM methods; None is the model's own."""
    c99_mask: int = 11
    c99_deviations: float = 1.2
    hybrid: HybridOptions = field(default_factory=HybridOptions)


@dataclass(frozen=True)
class Segment:
    start: int
    end: int
    first_sentence: int
    sentence_count: int
    confidence: float
    """The probability that the topic changes where this segment starts."""
    reason: CutReason


@dataclass(frozen=True)
class GapSimilarities:
    """Why the hybrid method cut or did not. Entry i is the gap before sentence i + 1."""

    words: Floats
    concepts: Floats
    trees: Floats
    separation: Floats


@dataclass(frozen=True)
class Segmentation:
    segments: list[Segment]
    boundary_scores: Floats
    """For each sentence, the probability that a topic starts there; 1 for the first."""
    gaps: GapSimilarities | None = None


@dataclass(frozen=True)
class StreamOptions:
    method: SegmentMethod = SegmentMethod.DEFAULT
    language: str = ""
    granularity: Granularity = Granularity.DEFAULT
    min_segment_chars: int = 0


@dataclass(frozen=True)
class Decision:
    sentence_index: int
    starts_segment: bool
    confidence: float
    resume_token: bytes
