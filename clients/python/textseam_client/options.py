"""Plain Python values for the contract's documents and enums."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Literal, TypeVar

from google.protobuf.descriptor import EnumDescriptor

from textseam_client.errors import InvalidRequestError, invalid_request
from textseam_client.v1 import discourse_pb2 as pb

SentenceLike = str | pb.Sentence
DocumentLike = str | Iterable[SentenceLike] | pb.Document
"""Text to split, sentences or speaker turns that are already split, or a whole `Document`."""

SegmentMethod = Literal[
    "relation_cnn", "cosine_tf", "cosine_embedding", "c99_cnn", "c99_tf", "c99_embedding", "hybrid", "dialogue_lstm"
]
StreamMethod = Literal["relation_cnn", "dialogue_lstm"]
TopicMethod = Literal["paper_bert", "paper_lstm", "textrank", "lead"]
Granularity = Literal["coarse", "fine"]
EntityType = Literal["person", "time", "location", "organization", "event", "other"]
OffsetUnit = Literal["utf8", "utf16"]
_Items = TypeVar("_Items")


def short_names(enum: EnumDescriptor) -> dict[int, str]:
    """An enum's values as the client spells them, such as `{1: "coarse", 2: "fine"}`."""
    prefix = enum.values_by_number[0].name.removesuffix("UNSPECIFIED")
    return {value.number: value.name.removeprefix(prefix).lower() for value in enum.values if value.number}


@cache
def _numbers(enum: EnumDescriptor) -> dict[str, int]:
    return {name: number for number, name in short_names(enum).items()}


def enum_value(enum: EnumDescriptor, field: str, choice: str | None) -> Any:
    if choice is None:
        return 0
    numbers = _numbers(enum)
    if choice not in numbers:
        raise invalid_request(f"{field}: {choice!r} is not one of {', '.join(numbers)}")
    return numbers[choice]


def as_sentence(sentence: SentenceLike) -> pb.Sentence:
    if isinstance(sentence, pb.Sentence):
        return sentence
    if not isinstance(sentence, str):
        raise TypeError(f"a sentence is a str or a Sentence, not {type(sentence).__name__}")
    return pb.Sentence(text=sentence)


def as_document(document: DocumentLike, title: str = "", language: str = "") -> pb.Document:
    message = pb.Document()
    if isinstance(document, pb.Document):
        message.CopyFrom(document)
    elif isinstance(document, str):
        message.text = document
    elif isinstance(document, bytes | dict) or not isinstance(document, Iterable):
        raise TypeError(f"a document is a str, a list of sentences or a Document, not {type(document).__name__}")
    else:
        message.sentences.extend(map(as_sentence, document))
    message.MergeFrom(pb.Document(title=title, language=language))
    return message


def not_text(items: _Items) -> _Items:
    """A lone string would pass for many items of one character each."""
    if isinstance(items, str):
        raise TypeError("expected a list or another iterable, not one str")
    return items


def text_of(document: DocumentLike) -> str:
    """The string that a response's spans point into."""
    message = as_document(document)
    return message.text or "\n".join(sentence.text for sentence in message.sentences)


@contextmanager
def refusing_bad_values() -> Iterator[None]:
    """Turn protobuf's complaints about a value into the error that the server gives for bad input."""
    try:
        yield
    except InvalidRequestError:
        raise
    except UnicodeError:
        raise invalid_request("the text holds a lone surrogate, which is not valid Unicode") from None
    except ValueError as error:
        raise invalid_request(str(error)) from None
