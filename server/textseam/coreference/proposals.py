"""Which spans become candidates: those that the caller or a rule supplies, and those that the network detects."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto
from typing import NamedTuple

from textseam.coreference import english, korean_candidates
from textseam.coreference.korean_aliases import alias_spans, introduced_names
from textseam.coreference.korean_definitions import headword
from textseam.coreference.korean_gazetteer import known_names
from textseam.coreference.korean_people import person_spans
from textseam.coreference.types import TYPES, EntityType
from textseam.coreference.words import Span, Words

PHRASE_THRESHOLD = -2.0
NAME_THRESHOLD = 0.0


@dataclass(frozen=True)
class Method:
    """The parts of the method that can be left out, to measure what each adds."""

    rules: bool = True
    """Candidates found by rule."""
    rule_links: bool = True
    entity_types: bool = True
    characters: bool = True


class Origin(IntEnum):
    """Who proposed a span."""

    PHRASE = 0
    """The network's phrase detector."""
    PRONOUN = auto()
    """The rules for pronouns and demonstrative phrases."""
    DETECTED_NAME = auto()
    PROPER_NOUNS = auto()
    """The rule that joins proper nouns, which the name detector may overrule."""
    ENTITY = auto()
    """The caller, or a rule that is sure of the bounds."""


class Supplied(NamedTuple):
    origin: Origin
    type: EntityType | None = None

    @property
    def is_name(self) -> bool:
        return self.origin >= Origin.DETECTED_NAME

    @property
    def type_index(self) -> int:
        return TYPES.index(self.type) if self.type else -1


def rule_spans(words: Words, entities_given: bool) -> dict[Span, Supplied]:
    """With entities given, rules add only pronouns. Without, the network finds English mentions alone."""
    if words.document.language != "ko":
        return dict.fromkeys(english.pronoun_spans(words) if entities_given else [], Supplied(Origin.PRONOUN))
    spans = dict.fromkeys(korean_candidates.pronoun_spans(words), Supplied(Origin.PRONOUN))
    if entities_given:
        return spans | dict.fromkeys(korean_candidates.possessed_spans(words, list(spans)), Supplied(Origin.PRONOUN))
    certain, taken = dict[Span, Supplied](), set[int]()
    for span, kind in _certain_names(words):
        if taken.isdisjoint(own := range(span[0], span[1] + 1)):
            certain[span] = Supplied(Origin.ENTITY, kind)
            taken.update(own)
    spans = {span: supplied for span, supplied in spans.items() if taken.isdisjoint(span)} | certain
    for span in korean_candidates.name_spans(words, taken):
        spans.setdefault(span, Supplied(Origin.PROPER_NOUNS))
    return spans


def _certain_names(words: Words) -> Iterator[tuple[Span, EntityType | None]]:
    """The Korean names whose bounds need no detector. Where two overlap, the earlier source is right."""
    yield from introduced_names(words)
    if defined := headword(words):
        yield defined
    yield from ((span, EntityType.OTHER) for span in korean_candidates.title_spans(words))
    yield from known_names(words).items()
    yield from ((span, EntityType.PERSON) for span in person_spans(words))
    yield from ((span, None) for span in alias_spans(words))
