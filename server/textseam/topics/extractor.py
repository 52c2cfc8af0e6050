"""Topic sentence extraction: checks the options, runs the method that they name, and reports its picks."""

from collections.abc import Sequence
from dataclasses import asdict

from textseam.arrays import Bools, Floats
from textseam.errors import InvalidInputError
from textseam.inference.encoded import EncodedDocument
from textseam.text.cleaning import clean
from textseam.text.language import require_language
from textseam.topics.baselines import lead_scores, textrank_scores
from textseam.topics.boilerplate import screen
from textseam.topics.choice import Pick, Room, choose_highest, choose_in_tiers, steered
from textseam.topics.paper import PaperReading, noun_vectors
from textseam.topics.passage import Passage
from textseam.topics.query import query_relevance
from textseam.topics.ranker import choose_by_ranker
from textseam.topics.types import FeatureWeights, TopicMethod, TopicOptions, TopicSentence

LANGUAGES = ("ko", "en")
DEFAULT_COUNT = 3
MAX_WEIGHT = 100.0
MAX_QUERY_CHARS = 10_000


def extract_topic_sentences(encoded: EncodedDocument, options: TopicOptions) -> list[TopicSentence]:
    """In document order."""
    _validate(options)
    require_language(encoded.document.language, LANGUAGES)
    return _extract(encoded, Passage.of(encoded.document), options)


def topic_sentences_within(
    encoded: EncodedDocument, spans: Sequence[tuple[int, int]], count: int
) -> list[list[TopicSentence]]:
    """The default's choice for each span, read as a text of its own. A sentence that a span cuts is cut too."""
    options = TopicOptions(count=count)
    _validate(options)
    require_language(encoded.document.language, LANGUAGES)
    return [_extract(encoded, Passage.of(encoded.document, start, end), options) for start, end in spans]


def check_query(query: str) -> None:
    if len(query) > MAX_QUERY_CHARS:
        raise InvalidInputError("query", f"has more than the limit of {MAX_QUERY_CHARS} characters")


def _validate(options: TopicOptions) -> None:
    for field, value in (("count", options.count), ("max_chars", options.max_chars)):
        if value < 0:
            raise InvalidInputError(field, "must not be negative")
    if options.count and options.max_chars:
        raise InvalidInputError("max_chars", "takes the place of count, so set only one of them")
    check_query(options.query)
    for name, weight in asdict(options.weights).items():
        if not 0 <= weight <= MAX_WEIGHT:
            raise InvalidInputError(f"weights.{name}", f"must be from 0 to {MAX_WEIGHT:g}")
    if options.method in (TopicMethod.TEXTRANK, TopicMethod.LEAD) and options.weights != FeatureWeights():
        raise InvalidInputError("weights", "TextRank and Lead have no features to weigh")


def _extract(encoded: EncodedDocument, passage: Passage, options: TopicOptions) -> list[TopicSentence]:
    if not len(passage):
        return []
    room = Room(characters=options.max_chars) if options.max_chars else Room(options.count or DEFAULT_COUNT)
    if options.method is TopicMethod.DEFAULT:
        passage, tiers = screen(passage)

        def among(members: Bools) -> list[Pick]:
            tier = passage.where(members)
            return choose_by_ranker(encoded, tier, options.weights, _relevance(encoded, tier, options), room)

        picks = choose_in_tiers(tiers, room, among)
    else:
        picks = _choose_one_by_one(encoded, passage, options, room)

    indices, (starts, ends) = passage.indices.tolist(), passage.spans.T.tolist()
    found = [
        TopicSentence(indices[pick.position], starts[pick.position], ends[pick.position], rank, pick.score, pick.shares)
        for rank, pick in enumerate(picks, 1)
    ]
    return sorted(found, key=lambda sentence: sentence.sentence_index)


def _choose_one_by_one(encoded: EncodedDocument, passage: Passage, options: TopicOptions, room: Room) -> list[Pick]:
    models, relevance = encoded.models, _relevance(encoded, passage, options)
    if options.method is TopicMethod.LEAD:
        shares = {"position": lead_scores(len(passage))}
    elif options.method is TopicMethod.TEXTRANK:
        shares = {"centrality": textrank_scores(noun_vectors(models, passage.texts, passage.document.language))}
    else:
        reading = PaperReading.of(models, passage)
        return reading.choose(
            reading.features(reading.classify(models, options.method)), options.weights, relevance, room
        )
    return choose_highest(steered(shares, relevance), passage.characters, room)


def _relevance(encoded: EncodedDocument, passage: Passage, options: TopicOptions) -> Floats | None:
    query = clean(options.query)
    return query_relevance(encoded, passage, query) if query else None
