"""Reading coreference and named-entity corpora as labelled text."""

from collections.abc import Iterator
from pathlib import Path

from textseam.coreference.types import EntityType
from textseam.evaluation.coreference_corpora import ENTITY_TYPES, given_entities, read_documents
from textseam.evaluation.corpora import Record, corpus_names, read_corpus
from textseam.text.parsing import parse_text
from textseam.training.coreference.labels import LabelledText, Scope

# The scope of the phrases and of the links. Any other corpus is taken to mark every chain, and maybe no singleton.
# KoCoNovel is the only Korean corpus with phrases, so in Korean the phrase detector finds just what it marks: people.
_SCOPES = {
    "litbank": (Scope.ACTORS, Scope.ACTORS),
    "koconovel": (Scope.EVERYTHING, Scope.PEOPLE),
    "gap": (Scope.NOTHING, Scope.MARKED),
}
_SENTENCES_A_TEXT = 25


def coreference_texts(data: Path, name: str, commercial_only: bool) -> Iterator[LabelledText]:
    phrase_scope, link_scope = _SCOPES.get(name, (Scope.EVERYTHING, Scope.EVERYTHING))
    singletons = _gum_entities(data) if name == "ontogum" else {}
    for record in read_documents(data, name, "train"):
        if commercial_only and "-NC" in record.get("license", ""):
            continue
        clusters = [[(start, end) for start, end in cluster] for cluster in record["clusters"]]
        types = given_entities(singletons.get(record["text"], record))
        mentions = {span for cluster in clusters for span in cluster}
        if name in ("koconovel", "gap"):
            types = dict.fromkeys(mentions, EntityType.PERSON)
        document = parse_text(record["text"], language=record.get("language", ""))
        yield LabelledText(document, phrase_scope, link_scope, mentions | set(types), clusters=clusters, types=types)


def _gum_entities(data: Path) -> dict[str, Record]:
    """OntoGUM drops singletons and types. GUM has both, for the same texts."""
    if "gum" not in corpus_names(data, "coreference", "train"):
        return {}
    return {record["text"]: record for record in read_documents(data, "gum", "train")}


def named_entity_texts(data: Path, name: str, split: str) -> Iterator[LabelledText]:
    records = read_corpus(data, "entities", name, split, ("text", "entities", "language"))
    for first in range(0, len(records), _SENTENCES_A_TEXT):
        text, types = "", {}
        for record in records[first : first + _SENTENCES_A_TEXT]:
            for start, end, label in record["entities"]:
                if label in ENTITY_TYPES:
                    types[len(text) + start, len(text) + end] = ENTITY_TYPES[label]
            text += record["text"] + "\n"
        yield LabelledText(parse_text(text, language=records[first]["language"]), names=set(types), types=types)
