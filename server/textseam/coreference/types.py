"""What a caller asks of coreference resolution, and what comes back. Offsets are code points."""

from dataclasses import dataclass
from enum import Enum, auto


class EntityType(Enum):
    PERSON = auto()
    TIME = auto()
    LOCATION = auto()
    ORGANIZATION = auto()
    EVENT = auto()
    OTHER = auto()


TYPES = tuple(EntityType)
"""In the order of the network's outputs."""


@dataclass(frozen=True)
class Entity:
    start: int
    end: int
    type: EntityType | None = None


@dataclass(frozen=True)
class CoreferenceOptions:
    entities: tuple[Entity, ...] = ()
    types: frozenset[EntityType] = frozenset()
    """Return only clusters of these types; empty means all."""
    rewrite: bool = False
    min_confidence: float = 0.0


@dataclass(frozen=True)
class Mention:
    start: int
    end: int
    confidence: float
    """How likely its link to the earlier mentions is right; 1 for a cluster's first."""


@dataclass(frozen=True)
class Cluster:
    name: str
    type: EntityType
    mentions: list[Mention]


@dataclass(frozen=True)
class Edit:
    start: int
    end: int
    replacement: str
    cluster_index: int
    confidence: float


@dataclass(frozen=True)
class Resolution:
    clusters: list[Cluster]
    edits: list[Edit]
    """In text order, never overlapping; empty unless `rewrite` was asked for."""
    resolved_text: str
