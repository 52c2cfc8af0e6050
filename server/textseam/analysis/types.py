"""What a caller asks of `analyze`, and what comes back. Offsets are code points."""

from dataclasses import dataclass, field

from textseam.arrays import Floats
from textseam.coreference.types import Cluster, Edit
from textseam.segmentation.types import Granularity, Segment, SizeLimits
from textseam.topics.types import TopicSentence


@dataclass(frozen=True)
class AnalysisOptions:
    granularity: Granularity = Granularity.DEFAULT
    segment_count: int = 0
    limits: SizeLimits = field(default_factory=SizeLimits)
    topic_sentence_count: int = 0
    """For each chunk; zero means one."""


@dataclass(frozen=True)
class Chunk:
    segment: Segment
    topic_sentences: list[TopicSentence]
    cluster_indices: list[int]
    edits: list[Edit]
    standalone_text: str


@dataclass(frozen=True)
class Analysis:
    chunks: list[Chunk]
    clusters: list[Cluster]
    boundary_scores: Floats
