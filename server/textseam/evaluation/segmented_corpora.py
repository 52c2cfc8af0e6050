"""Corpora of documents with known topic boundaries."""

from functools import cache
from itertools import pairwise
from pathlib import Path

from textseam.errors import SetupError
from textseam.evaluation.corpora import Record, read_corpus
from textseam.inference.encoded import EncodedDocument
from textseam.inference.models import Models
from textseam.text.document import Utterance
from textseam.text.parsing import parse_utterances

TASK = "segmentation"


def read_segmented(data: Path, name: str, split: str) -> list[Record]:
    records = read_corpus(data, TASK, name, split, required=("sentences", "segment_starts"))
    for number, record in enumerate(records, 1):
        if fault := _fault(record):
            raise SetupError(f"{TASK}/{name}.{split}.jsonl, document {number}: {fault}")
    if not records:
        raise SetupError(f"{TASK}/{name}.{split}.jsonl holds no document")
    return [_with_levels(record) for record in records]


def _with_levels(record: Record) -> Record:
    """The Wikipedia extracts lost their heading levels, so `major_starts` comes from our own labels."""
    starts, levels = record["segment_starts"], _section_levels().get(str(record.get("id")), "")
    if len(levels) != len(starts):
        return record
    return {"major_starts": [start for start, level in zip(starts, levels, strict=True) if level == "+"], **record}


@cache
def _section_levels() -> dict[str, str]:
    lines = Path(__file__).with_name("section_levels.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))


def utterances_of(record: Record) -> list[Utterance]:
    speakers = record.get("speakers") or [""] * len(record["sentences"])
    return [Utterance(text, speaker) for text, speaker in zip(record["sentences"], speakers, strict=True)]


def encoded_record(record: Record, models: Models) -> EncodedDocument:
    """What a request would carry: sentences, speakers, title and language, and nothing else."""
    document = parse_utterances(
        utterances_of(record), title=record.get("title", ""), language=record.get("language", "")
    )
    return EncodedDocument(document, models)


def _fault(record: Record) -> str | None:
    sentences = record["sentences"]
    if not isinstance(sentences, list) or not sentences or not all(isinstance(text, str) for text in sentences):
        return "sentences must be a list of one or more strings"
    for field in ("segment_starts", "major_starts", "subtopic_starts", "paragraph_starts"):
        starts = record.get(field, [0])
        if not isinstance(starts, list) or starts[:1] != [0] or not all(isinstance(start, int) for start in starts):
            return f"{field} must be a list of sentence indices that begins with 0"
        if any(a >= b for a, b in pairwise([*starts, len(sentences)])):
            return f"{field} must rise, and stay under the number of sentences"
    for field, owners in (("speakers", "sentences"), ("segment_titles", "segment_starts")):
        names = record.get(field) or [""] * len(record[owners])
        if not isinstance(names, list) or [type(name) for name in names] != [str] * len(record[owners]):
            return f"{field} must have one string for each of {owners}"
    return None
