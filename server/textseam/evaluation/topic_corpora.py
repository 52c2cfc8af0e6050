"""Documents with summaries, as training and evaluation read them."""

from dataclasses import dataclass
from pathlib import Path

from textseam.errors import InvalidInputError, SetupError
from textseam.evaluation.corpora import Record, read_corpus
from textseam.text.cleaning import clean
from textseam.text.document import Document, Utterance
from textseam.text.language import require_language
from textseam.text.parsing import parse_utterances
from textseam.topics.extractor import LANGUAGES

TASK = "topic_sentences"


@dataclass(frozen=True)
class Summarised:
    document: Document
    summaries: list[str]
    """Line breaks separate a summary's sentences."""
    marked: list[int] | None
    """The corpus's own topic sentences, if it has any."""


def read_summarised(data: Path, name: str, split: str, part: slice = slice(None)) -> list[Summarised]:
    records = read_corpus(data, TASK, name, split, required=("sentences",))
    try:
        return [_summarised(record) for record in records[part]]
    except InvalidInputError as error:
        raise SetupError(f"{TASK}/{name}.{split}: {error}") from error


def _summarised(record: Record) -> Summarised:
    sentences, marked = record["sentences"], record.get("topic_indices")
    summaries = record.get("summaries") or []
    for field, texts in (("sentences", sentences), ("summaries", summaries)):
        if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
            raise InvalidInputError(field, "must be a list of strings")
    if marked is not None and not (isinstance(marked, list) and all(i in range(len(sentences)) for i in marked)):
        raise InvalidInputError("topic_indices", "must be a list of sentence indices, from 0")
    if not summaries and not marked:
        raise InvalidInputError("summaries", "a document needs summaries or topic_indices")
    utterances = [Utterance(sentence) for sentence in sentences]
    document = parse_utterances(utterances, title=record.get("title") or "", language=record.get("language") or "")
    require_language(document.language, LANGUAGES, "language")
    summaries = summaries or ["\n".join(sentences[index] for index in marked or [])]
    return Summarised(document, ["\n".join(map(clean, summary.split("\n"))) for summary in summaries], marked)
