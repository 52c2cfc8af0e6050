"""Labelled text. No corpus labels everything, so each text says what its silence means."""

from dataclasses import dataclass, field
from enum import Enum, auto

from textseam.coreference.types import EntityType
from textseam.evaluation.coreference_corpora import Offsets
from textseam.text.document import Document


class Scope(Enum):
    """Which spans a corpus has marked. Within its scope, an unmarked span is a negative example."""

    NOTHING = auto()
    MARKED = auto()
    """Only what is marked is known."""
    ACTORS = auto()
    """Every person, place and organisation."""
    PEOPLE = auto()
    EVERYTHING = auto()


@dataclass
class LabelledText:
    document: Document
    phrase_scope: Scope = Scope.NOTHING
    link_scope: Scope = Scope.NOTHING
    phrases: set[Offsets] = field(default_factory=set)
    """Spans that can refer, whether or not anything refers back to them."""
    names: set[Offsets] | None = None
    """Named entities, if the corpus marks them."""
    marks_every_name: bool = True
    """If not, only a span that overlaps a marked name, or that has no proper noun, is known to be none."""
    clusters: list[list[Offsets]] = field(default_factory=list)
    given: dict[Offsets, EntityType | None] = field(default_factory=dict)
    """Entities to link, in place of the detector's."""
    undecided: set[Offsets] = field(default_factory=set)
    """Mentions whose links are unknown."""
    types: dict[Offsets, EntityType] = field(default_factory=dict)
    roles: dict[Offsets, str] = field(default_factory=dict)
    """The dependency relation of each word."""
