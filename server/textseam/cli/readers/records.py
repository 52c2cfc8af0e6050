"""What reading a file yields: its documents, and what was wrong with it."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from textseam_client import Document, Sentence

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Record:
    document: Document
    line: int | None = None
    """Where it starts, in a file of many documents."""


class UnreadableError(Exception):
    """Yielded for one bad record, after which the file goes on; raised when it cannot."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


Reading = Iterator[Record | UnreadableError]


def place(name: str, line: int | None) -> str:
    return name if line is None else f"{name}:{line}"


def decoded(line: str, number: int) -> str:
    """Refuse a line in which `surrogateescape` left a byte."""
    if byte := _UNDECODED_BYTE.search(line):
        raise UnreadableError(
            f"byte 0x{ord(byte[0]) & 0xFF:02X} does not fit the file's encoding; save the file as UTF-8, "
            "or name its encoding, as in --encoding cp1252 or --encoding cp949",
            number,
        )
    return line


def all_decoded(lines: Iterable[str]) -> list[str]:
    return [decoded(line, number) for number, line in enumerate(lines, 1)]


def plain_name(key: str) -> str:
    """A column's or field's name, whatever its case and spacing: `Start Time (s)` is `starttime`."""
    return re.sub(r"\((?:s|sec|seconds|초)\)|[\W_]", "", _folded(key))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold()


class Speakers:
    """Gives each name its first spelling, since the models take `ANA` after `Ana` for a change of speaker."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    def unified(self, turn: Sentence) -> Sentence:
        turn.speaker = self._spellings.setdefault(_folded(turn.speaker).rstrip(". "), turn.speaker)
        return turn


def conversation(turns: Iterable[Sentence]) -> Record:
    return Record(Document(sentences=map(Speakers().unified, turns)))
