"""Topical chunks, each with its topic sentences, its entities, and a text that can be read alone."""

from bisect import bisect_right

from textseam.analysis.standalone import fitting_edits, opening_edits
from textseam.analysis.types import Analysis, AnalysisOptions, Chunk
from textseam.coreference.resolver import LANGUAGES, find_references
from textseam.coreference.rewriting import apply_edits
from textseam.coreference.types import Cluster, Edit
from textseam.errors import InvalidInputError
from textseam.inference.encoded import EncodedDocument
from textseam.segmentation.segmenter import segment
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SegmentOptions
from textseam.text.language import require_language
from textseam.topics.extractor import topic_sentences_within


def analyze(encoded: EncodedDocument, options: AnalysisOptions, token_counter: TokenCounter | None = None) -> Analysis:
    text, counter = encoded.document.text, token_counter or TokenCounter.of_encoder(encoded.models)
    require_language(encoded.document.language, LANGUAGES)
    if options.topic_sentence_count < 0:
        raise InvalidInputError("topic_sentence_count", "must not be negative")
    sizes = SegmentOptions(granularity=options.granularity, segment_count=options.segment_count, limits=options.limits)
    segmentation = segment(encoded, sizes, counter)
    spans = [(part.start, part.end) for part in segmentation.segments]
    topic_sentences = topic_sentences_within(encoded, spans, options.topic_sentence_count or 1)

    starts = [start for start, _ in spans]
    clusters: list[Cluster] = []
    edits: list[list[Edit]] = [[] for _ in spans]
    if references := find_references(encoded):
        chains = [chain for chain in references.chains() if chain.name.bearers]  # pronouns alone name no entity
        clusters = references.clusters(chains)
        edits = opening_edits(references, chains, starts)

    chunks = []
    for part, topics, entities, wanted in zip(
        segmentation.segments, topic_sentences, _clusters_by_chunk(clusters, starts), edits, strict=True
    ):
        kept = fitting_edits(text, part.start, part.end, wanted, options.limits, counter)
        chunks.append(Chunk(part, topics, entities, kept, apply_edits(text, kept, part.start, part.end)))
    return Analysis(chunks, clusters, segmentation.boundary_scores)


def _clusters_by_chunk(clusters: list[Cluster], starts: list[int]) -> list[list[int]]:
    found: list[list[int]] = [[] for _ in starts]
    for index, cluster in enumerate(clusters):
        for chunk in {bisect_right(starts, mention.start) - 1 for mention in cluster.mentions}:
            found[chunk].append(index)
    return found
