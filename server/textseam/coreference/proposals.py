"""Which spans become candidates: those that the caller or a rule supplies, and those that the network detects."""

from dataclasses import dataclass
from typing import NamedTuple

from textseam.coreference import english, korean_candidates
from textseam.coreference.mentions import TYPES
from textseam.coreference.types import EntityType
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


class Supplied(NamedTuple):
    is_name: bool
    type: EntityType | None = None
    binding: bool = True
    """If not, a name that the detector finds in the same place is taken instead."""

    @property
    def type_index(self) -> int:
        return TYPES.index(self.type) if self.type else -1


def rule_spans(words: Words, entities_given: bool) -> dict[Span, Supplied]:
    """With entities given, rules add only pronouns. Without, the network finds English mentions alone."""
    if words.document.language != "ko":
        return dict.fromkeys(english.pronoun_spans(words) if entities_given else [], Supplied(False))
    spans = dict.fromkeys(korean_candidates.pronoun_spans(words), Supplied(False))
    if entities_given:
        return spans | dict.fromkeys(korean_candidates.possessed_spans(words, list(spans)), Supplied(False))
    people = korean_candidates.person_spans(words)
    taken = {index for first, last in people for index in range(first, last + 1)}
    spans = {span: supplied for span, supplied in spans.items() if span[0] not in taken}
    spans |= dict.fromkeys(people, Supplied(True, EntityType.PERSON))
    for span in korean_candidates.name_spans(words, taken):
        spans.setdefault(span, Supplied(True, binding=False))
    return spans
