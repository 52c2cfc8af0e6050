"""JSON Lines and JSON: each object is a document with the fields of the contract's `Document`."""

import json
import math
import re
from collections.abc import Callable
from typing import Any, TextIO, TypeVar

from textseam.cli.readers.records import Reading, Record, UnreadableError, all_decoded, decoded, plain_name
from textseam_client import Document, Sentence

OPENING = re.compile(r'\{\s*"[^"\n]*"\s*:')
# A list of objects, or an indented object: neither can be a line of JSON Lines.
WHOLE_OPENING = re.compile(r'(?:\[\s*\{|\{[ \t]*\n)\s*"[^"\n]*"\s*:')
_Built = TypeVar("_Built")


def read_lines(file: TextIO) -> Reading:
    for number, line in enumerate(file, 1):
        # Files joined with `cat` keep their byte-order marks.
        if line := line.lstrip("\ufeff").strip():
            if number == 1 and line in ("[", "{"):
                raise UnreadableError("this is indented JSON, not a record on each line; use --format json", 1)
            try:
                yield Record(_checked(_document, _load(decoded(line, number), number), number), number)
            except UnreadableError as error:
                yield error


def read_whole(file: TextIO) -> Reading:
    content = _load("".join(all_decoded(file)), 1)
    for position, item in enumerate(content if isinstance(content, list) else [content], 1):
        try:
            document = _checked(_document, item, None)
        except UnreadableError as error:
            yield UnreadableError(f"item {position}: {error}")
        else:
            document.id = document.id or (str(position) if isinstance(content, list) else "")
            yield Record(document)


def parse_sentence(line: str, number: int) -> Sentence:
    return _checked(_sentence, _load(line, number), number)


def _load(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise UnreadableError(f"not JSON: {error.msg}, column {error.colno}", first_line + error.lineno - 1) from None
    except (RecursionError, ValueError):
        raise UnreadableError("the JSON is nested too deeply, or has an enormous number", first_line) from None


def _checked(build: Callable[[Any], _Built], item: Any, line: int | None) -> _Built:
    try:
        return build(item)
    except UnicodeError:
        raise UnreadableError(r"a \u escape is half of a surrogate pair, not a character", line) from None
    except (ValueError, OverflowError) as error:
        raise UnreadableError(str(error), line) from None


def _document(item: Any) -> Document:
    fields = _fields(item)
    if ("text" in fields) == ("sentences" in fields) and not (
        fields.get("text") == "" or fields.get("sentences") == []
    ):
        raise ValueError('a document needs the field "text" or "sentences", and only one of them')
    sentences = [_sentence(each) for each in _typed(fields, "sentences", list, "a list") or ()]
    if speakers := _typed(fields, "speakers", list, "a list"):
        if len(speakers) != len(sentences):
            raise ValueError('"speakers" needs one entry for each of "sentences"')
        for sentence, speaker in zip(sentences, speakers, strict=True):
            sentence.speaker = _label({"speakers": speaker}, "speakers")
    return Document(
        id=_label(fields, "id"),
        title=_label(fields, "title"),
        language=_typed(fields, "language", str, "a string"),
        text=_typed(fields, "text", str, "a string"),
        sentences=sentences,
    )


def _sentence(item: Any) -> Sentence:
    if isinstance(item, str):
        return Sentence(text=item)
    fields = _fields(item)
    if "text" not in fields:
        raise ValueError('a sentence needs the field "text"')
    return Sentence(
        text=_typed(fields, "text", str, "a string"),
        speaker=_label(fields, "speaker"),
        start_seconds=_seconds(fields, "start"),
        end_seconds=_seconds(fields, "end"),
    )


def _fields(item: Any) -> dict[str, Any]:
    if not isinstance(item, dict):
        raise ValueError('expected an object, such as {"text": "..."}')
    return {plain_name(key): value for key, value in item.items() if value is not None}


def _typed(fields: dict[str, Any], name: str, kind: Any, wanted: str) -> Any:
    value = fields.get(name)
    if value is not None and not isinstance(value, kind):
        raise ValueError(f'"{name}" must be {wanted}')
    return value


def _label(fields: dict[str, Any], name: str) -> str:
    value = _typed(fields, name, str | int | float, "a string or a number")
    return "" if value is None else str(value)


def _seconds(fields: dict[str, Any], edge: str) -> float | None:
    value = _typed({edge: fields.get(f"{edge}seconds", fields.get(edge))}, edge, int | float, "a number of seconds")
    return float(value) if value is not None and math.isfinite(value) else None
