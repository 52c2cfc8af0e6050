"""Coreference resolution from start to finish."""

from dataclasses import dataclass

from textseam.coreference.chains import Chain, make_chains
from textseam.coreference.linking import link_mentions
from textseam.coreference.links import Link
from textseam.coreference.mentions import Discourse, Mentions
from textseam.coreference.proposals import Method, Origin, Supplied, rule_spans
from textseam.coreference.reading import READER, read_mentions
from textseam.coreference.rewriting import apply_edits, find_edits
from textseam.coreference.scoring import score_antecedents
from textseam.coreference.turns import split_turns
from textseam.coreference.types import Cluster, CoreferenceOptions, Entity, EntityType, Resolution
from textseam.coreference.voices import follow_voices
from textseam.coreference.words import Span, Words, split_words
from textseam.errors import InvalidInputError
from textseam.inference.call import current_call
from textseam.inference.encoded import EncodedDocument
from textseam.text.document import Document
from textseam.text.language import require_language

LANGUAGES = ("en", "ko")
MOST_ENTITY_CHARS = 1000
MOST_ENTITIES_A_WORD = 2


@dataclass(frozen=True)
class References:
    """A document's mentions and every link among them, before any is dropped."""

    mentions: Mentions
    links: list[Link]
    speakers: dict[int, str]
    given: dict[Span, tuple[int, int]]

    def chains(self, min_confidence: float = 0.0, types: frozenset[EntityType] = frozenset()) -> list[Chain]:
        links = [link for link in self.links if link.confidence >= min_confidence]
        return [chain for chain in make_chains(self.mentions, links, self.speakers) if not types or chain.type in types]

    def clusters(self, chains: list[Chain]) -> list[Cluster]:
        return [chain.cluster(self.mentions, self.given) for chain in chains]


def resolve(encoded: EncodedDocument, options: CoreferenceOptions) -> Resolution:
    if not 0 <= options.min_confidence <= 1:
        raise InvalidInputError("min_confidence", "must be from 0 to 1")
    clusters, edits = [], []
    if references := find_references(encoded, options.entities):
        chains = references.chains(options.min_confidence, options.types)
        clusters = references.clusters(chains)
        edits = find_edits(references.mentions, chains) if options.rewrite else []
    return Resolution(clusters, edits, apply_edits(encoded.document.text, edits) if options.rewrite else "")


def find_references(encoded: EncodedDocument, entities: tuple[Entity, ...] = ()) -> References | None:
    """None if the document mentions nothing."""
    document, models, call = encoded.document, encoded.models, current_call()
    require_language(document.language, LANGUAGES)
    _check_entities(document, entities)
    method = Method(**models.repository[READER].settings["method"])
    with call.stage("words"):
        words = split_words(split_turns(document))
        given = _given_spans(words, entities)
        supplied = rule_spans(words, bool(entities)) if method.rules else {}
        supplied |= {span: _supplied(supplied.get(span), entity) for span, entity in given.items()}
        discourse = Discourse(words)
    reading = read_mentions(discourse, models, supplied, not entities, method)
    if reading is None:
        return None
    shortlists = score_antecedents(reading, models, method.entity_types)
    with call.stage("link"):
        voices = follow_voices(reading.mentions)
        links = link_mentions(reading.mentions, shortlists, voices, method.rule_links)
    offsets = {span: (entity.start, entity.end) for span, entity in given.items()}
    return References(reading.mentions, links, voices.speakers, offsets)


def _supplied(by_rule: Supplied | None, entity: Entity) -> Supplied:
    """A given entity counts as a name, unless the rules know it for a pronoun or a demonstrative phrase."""
    return Supplied(by_rule.origin if by_rule else Origin.ENTITY, entity.type)


def _check_entities(document: Document, entities: tuple[Entity, ...]) -> None:
    for index, entity in enumerate(entities):
        if not 0 <= entity.start < entity.end <= len(document.text):
            raise InvalidInputError(f"entities[{index}].span", "must lie inside the text, and end after it starts")
        if entity.end - entity.start > MOST_ENTITY_CHARS:
            raise InvalidInputError(
                f"entities[{index}].span", f"is longer than the limit of {MOST_ENTITY_CHARS} characters"
            )


def _given_spans(words: Words, entities: tuple[Entity, ...]) -> dict[Span, Entity]:
    """Of entities that touch the same words, the first stands for all."""
    spans: dict[Span, Entity] = {}
    for index, entity in enumerate(entities):
        span = words.covering(entity.start, entity.end)
        if span is None:
            raise InvalidInputError(f"entities[{index}].span", "covers only blanks")
        spans.setdefault(span, entity)
        if len(spans) > MOST_ENTITIES_A_WORD * len(words):
            raise InvalidInputError(
                "entities", f"has more than the limit of {MOST_ENTITIES_A_WORD} spans for each word"
            )
    return spans
