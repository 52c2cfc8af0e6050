"""Coreference corpora: `text`, and `clusters` of `[start, end]`; optionally `entities` of `[start, end, type]`."""

from pathlib import Path

from textseam.coreference.types import EntityType
from textseam.errors import SetupError
from textseam.evaluation.corpora import Record, read_corpus

Offsets = tuple[int, int]

_OTHER_LABELS = {
    EntityType.PERSON: "person PER PS",
    EntityType.TIME: "time DT TI",
    EntityType.LOCATION: "place LOC GPE FAC LC",
    EntityType.ORGANIZATION: "organization ORG OG",
    EntityType.EVENT: "event",
    EntityType.OTHER: "abstract object substance animal plant VEH ETC",
}
ENTITY_TYPES = {label: kind for kind, labels in _OTHER_LABELS.items() for label in [kind.name, *labels.split()]}


def read_documents(data: Path, name: str, split: str) -> list[Record]:
    records = read_corpus(data, "coreference", name, split, ("text", "clusters"))
    for number, record in enumerate(records, 1):
        try:
            spans = [(start, end) for cluster in record["clusters"] for start, end in cluster]
            spans += [(start, end) for start, end, _ in record.get("entities", [])]
            fits = isinstance(record["text"], str) and all(0 <= a < b <= len(record["text"]) for a, b in spans)
        except (TypeError, ValueError):
            fits = False
        if not fits:
            raise SetupError(
                f"coreference/{name}.{split}.jsonl, document {number}: clusters must be lists of [start, end], "
                "and entities [start, end, type], all inside the text"
            )
    return records


def given_entities(record: Record) -> dict[Offsets, EntityType]:
    """The typed entities of a record, which leaves out the KAIST corpora's pronoun candidates."""
    return {
        (start, end): ENTITY_TYPES[label] for start, end, label in record.get("entities", []) if label in ENTITY_TYPES
    }
