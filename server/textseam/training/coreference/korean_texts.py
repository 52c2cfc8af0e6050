"""Korean encyclopedia and press text, labelled automatically.

The rules link names and demonstrative phrases. In a biography, 그 and 그녀 are taken to be its subject,
unless another name has been the topic since. Every other pronoun stays undecided.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from textseam.coreference.korean_definitions import headword
from textseam.coreference.korean_names import name_links
from textseam.coreference.korean_phrases import phrase_links
from textseam.coreference.mentions import CERTAIN, GENDERS, PROBABLY_OTHER, ROLES, Candidates, Discourse, Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.proposals import Origin, Supplied, rule_spans
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, split_words
from textseam.evaluation.corpora import read_corpus
from textseam.text.document import Document
from textseam.text.parsing import parse_text
from textseam.training.coreference.labels import LabelledText, Scope

_SENTENCES = 14
_PERSONAL = re.compile(r"(?<!\S)(?:그|그녀)(?:는|가|의|를|에게) ")
_DEMONSTRATIVE = re.compile(r"(?<!\S)(?:이 [가-힣]{2,}[은는이가의] |이곳)")
_SHORT_FORM = re.compile(r"\(이하 |(?<!\S)[가-힣] (?:장관|차관|청장|위원장|총리|처장|원장|실장|국장)[은는이]")


def encyclopedia_openings(data: Path, name: str) -> Iterator[Document]:
    records = read_corpus(data, "segmentation", name, "train", ("sentences",))
    texts = [" ".join(record["sentences"][:_SENTENCES]) for record in records]
    for pattern, count in ((_PERSONAL, 170), (_DEMONSTRATIVE, 110)):
        yield from _richest(texts, pattern, count)


def press_releases(data: Path, name: str) -> Iterator[Document]:
    records = read_corpus(data, "topic_sentences", name, "train", ("sentences",))
    yield from _richest([" ".join(record["sentences"][:_SENTENCES]) for record in records], _SHORT_FORM, 50)


def _richest(texts: list[str], pattern: re.Pattern[str], count: int) -> Iterator[Document]:
    # The count is capped, or the longest texts would win.
    for text in sorted(texts, key=lambda text: -min(3, len(pattern.findall(text))))[:count]:
        yield parse_text(text, language="ko")


def label_automatically(document: Document) -> LabelledText:
    words = split_words(document)
    supplied = rule_spans(words, entities_given=False)
    defined = headword(words)
    if subject := defined[0] if defined and defined[1] is EntityType.PERSON else None:
        parts = set(words.text(subject).split())
        for span in supplied:
            if set(words.text(span).split()) <= parts:
                supplied[span] = Supplied(Origin.ENTITY, EntityType.PERSON)
    spans = sorted(supplied, key=lambda span: (span[0], -span[1]))
    mentions = Mentions(Discourse(words), _untrained_candidates(spans, [supplied[span] for span in spans]))

    links = {link.mention: link for link in [*name_links(mentions), *phrase_links(mentions)] if link.confidence >= 0.8}
    roots, undecided, subject_is_topic = list(range(len(spans))), set(), True
    subject_index = spans.index(subject) if subject else -1
    for index, profile in enumerate(mentions.profiles):
        if index in links:
            roots[index] = roots[links[index].antecedent]
        elif profile.kind in (Kind.HE, Kind.SHE) and 0 <= subject_index < index and subject_is_topic:
            roots[index] = roots[subject_index]
        elif profile.kind is not Kind.NAME:
            undecided.add(words.offsets(spans[index]))
        is_topic = profile.kind is Kind.NAME and profile.inflection is Inflection.TOPIC
        if is_topic and mentions.type_of(index) in (EntityType.PERSON, EntityType.OTHER):
            subject_is_topic = roots[index] == roots[subject_index]

    clusters: dict[int, list[tuple[int, int]]] = {}
    for span, root in zip(spans, roots, strict=True):
        clusters.setdefault(root, []).append(words.offsets(span))
    known_types = {
        words.offsets(span): mentions.type_of(i) for i, span in enumerate(spans) if mentions.has_sure_type[i]
    }
    return LabelledText(
        document, link_scope=Scope.EVERYTHING, clusters=list(clusters.values()), undecided=undecided, types=known_types
    )


def _untrained_candidates(spans: list[Span], supplied: list[Supplied]) -> Candidates:
    count = len(spans)
    return Candidates(
        spans=np.array(spans, np.int64).reshape(-1, 2),
        is_name=np.array([entry.is_name for entry in supplied], bool),
        given_types=np.array([entry.type_index for entry in supplied], np.int64),
        logits=np.full(count, CERTAIN),
        types=np.tile(PROBABLY_OTHER, (count, 1)),
        genders=np.zeros((count, len(GENDERS))),
        roles=np.zeros((count, len(ROLES))),
    )
