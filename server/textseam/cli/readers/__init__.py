"""Reading users' files into documents."""

import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO, TextIO

import chardet

from textseam.cli.readers import json_records, subtitles, tables, transcripts
from textseam.cli.readers.records import Reading, Record, UnreadableError, all_decoded
from textseam_client import Document

STANDARD_INPUT = "-"
_SAMPLE_BYTES = 1 << 20
# How to read what the detector names. It also takes UTF-8 with one damaged byte for Windows-1252, which would
# garble every accent, so that guess is read as UTF-8 and refused at the byte.
_CODECS = {
    "utf-8": "utf-8-sig",
    "cp1252": "utf-8-sig",
    **{name: name for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949", "gb18030")},
}
_SUFFIXES = {
    **{f".{name}": name for name in ("markdown", "jsonl", "json", "csv", "vtt", "srt")},
    **{".md": "markdown", ".ndjson": "jsonl", ".tsv": "csv"},
}


def read_file(name: str, file_format: str | None = None, encoding: str | None = None) -> Reading:
    """Never raises for a file's sake: what goes wrong is yielded."""
    read = _READERS.get(file_format or format_by_name(name) or "", _by_content)
    try:
        with _open(name) as binary:
            codec = encoding or _detected_codec(binary)
            with io.TextIOWrapper(binary, codec, "surrogateescape") as file:
                _skip_byte_order_mark(file)
                yield from read(file)
    except UnreadableError as error:
        yield error
    except UnicodeError:
        yield UnreadableError(f"is not whole {codec} text; save it as UTF-8, or name its encoding with --encoding")
    except OSError as error:
        yield UnreadableError(error.strerror or str(error))


def format_by_name(name: str) -> str | None:
    return _SUFFIXES.get(Path(name).suffix.lower())


def _skip_byte_order_mark(file: TextIO) -> None:
    if file.read(1) != "\ufeff":
        file.seek(0)


def _open(name: str) -> BinaryIO:
    if name == STANDARD_INPUT:
        return io.BytesIO(sys.stdin.buffer.read())
    return Path(name).open("rb") if Path(name).is_file() else io.BytesIO(Path(name).read_bytes())


def _detected_codec(binary: BinaryIO) -> str:
    sample = binary.read(_SAMPLE_BYTES + 1)
    binary.seek(0)
    found = chardet.detect(
        sample, max_bytes=_SAMPLE_BYTES, include_encodings=_CODECS, no_match_encoding="utf-8", compat_names=False
    )
    if found["encoding"] is None:
        raise UnreadableError(
            f"looks like {found['mime_type']}, not text; export it as text, or name its encoding with --encoding"
        )
    return _CODECS[found["encoding"]]


def _text(file: TextIO) -> Reading:
    yield Record(Document(text="".join(all_decoded(file))))


def _by_content(file: TextIO) -> Reading:
    opening = file.read(_SAMPLE_BYTES).encode(errors="replace").decode().lstrip()
    file.seek(0)
    _skip_byte_order_mark(file)
    if opening.startswith("WEBVTT"):
        return subtitles.read_vtt(file)
    if subtitles.SRT_OPENING.match(opening):
        return subtitles.read_srt(file)
    if json_records.WHOLE_OPENING.match(opening):
        return json_records.read_whole(file)
    if json_records.OPENING.match(opening):
        return json_records.read_lines(file)
    if tables.is_transcript_header(opening.partition("\n")[0]):
        return tables.read(file)
    return transcripts.read(file) if transcripts.names_speakers(opening.split("\n")) else _text(file)


_READERS: dict[str, Callable[[TextIO], Reading]] = {
    "text": _text,
    "markdown": _text,
    "transcript": transcripts.read,
    "jsonl": json_records.read_lines,
    "json": json_records.read_whole,
    "csv": tables.read,
    "vtt": subtitles.read_vtt,
    "srt": subtitles.read_srt,
}
