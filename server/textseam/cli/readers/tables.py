"""CSV and TSV with a header: a transcript with a turn in each row, or a document in each row."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TextIO

from textseam.cli.readers.records import Reading, Record, UnreadableError, all_decoded, conversation, plain_name
from textseam.cli.readers.transcripts import CLOCK, clock_seconds
from textseam_client import Document, Sentence

# What each column may be called, best first, as `plain_name` spells it.
_NAMES = {
    "text": "text utterance transcript content body sentence message 내용 발화 발언 발화내용 발언내용 본문 텍스트",
    "speaker": "speaker speakername speakerid participant name 화자 발화자 발언자 참석자 이름",
    "start": "startseconds start starttime begin timestamp time 시작 시작시간 시간",
    "end": "endseconds end endtime 끝 종료 종료시간",
    "id": "id 번호",
    "title": "title headline 제목",
    "language": "language lang 언어",
}
_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE_THE_HEADER = 20
_LONGEST_HEADER = 1000
_TIME = re.compile(rf"{CLOCK}|(?:\d{{1,12}}(?:[.,]\d+)?|\.\d+)(?:[eE][+-]?\d\d?)?")
_LONGEST_CELL = 2**31 - 1


@dataclass(frozen=True)
class _Header:
    line: int
    delimiter: str
    width: int
    columns: dict[str, int]


def read(file: TextIO) -> Reading:
    lines = all_decoded(file)
    csv.field_size_limit(_LONGEST_CELL)
    header = _find_header(lines)
    columns = header.columns.keys()
    holds_documents = "speaker" not in columns and ("title" in columns or ("id" in columns and "start" not in columns))
    turns, bad_times = [], []
    for line, row in _rows(lines, header):
        if isinstance(row, UnreadableError):
            yield row
        elif holds_documents:
            yield Record(Document(id=row["id"], title=row["title"], language=row["language"], text=row["text"]), line)
        elif row["text"]:
            turn = Sentence(text=row["text"], speaker=row["speaker"])
            for column in ("start", "end"):
                if (seconds := _seconds(cell := row[column], header.delimiter)) is not None:
                    setattr(turn, f"{column}_seconds", seconds)
                elif cell:
                    bad_times.append((line, cell))
            turns.append(turn)
    if bad_times:
        line, cell = bad_times[0]
        cause = f"the time {cell[:40]!r} is neither seconds, as 75.5, nor a clock, as 00:01:15.5"
        yield UnreadableError(f"{cause}; the words were kept, and {len(bad_times)} such left out", line)
    if not holds_documents:
        yield conversation(turns)


def is_transcript_header(line: str) -> bool:
    """Whether it names both speakers and text. Text alone could be the title of some prose."""
    try:
        return "speaker" in _find_header([line[:_LONGEST_HEADER]]).columns
    except UnreadableError:
        return False


def _find_header(lines: list[str]) -> _Header:
    """The line and delimiter that name the most columns, so that titles and Excel's `sep=;` are passed over."""
    found = []
    for number, line in enumerate(lines[:_MOST_LINES_ABOVE_THE_HEADER], 1):
        for delimiter in _DELIMITERS:
            cells = [plain_name(cell) for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
            columns = {
                column: cells.index(name)
                for column, names in _NAMES.items()
                if (name := next((name for name in names.split() if name in cells), None))
            }
            if "text" in columns:
                found.append(_Header(number, delimiter, len(cells), columns))
    if not found:
        raise UnreadableError("no header names a column of text; add a first row such as: speaker,text", 1)
    return max(found, key=lambda header: (len(header.columns), header.width))


def _rows(lines: list[str], header: _Header) -> Iterator[tuple[int, dict[str, str] | UnreadableError]]:
    reader = csv.reader(lines[header.line :], delimiter=header.delimiter, skipinitialspace=True, strict=True)
    line = header.line + 1
    try:
        for cells in reader:
            cells = [cell.strip() for cell in cells]
            repeats_header = lines[line - 1].strip() == lines[header.line - 1].strip()
            if any(cells[header.width :]):
                cause = f"the row has {len(cells)} cells and the header {header.width}"
                yield line, UnreadableError(f"{cause}; put text that holds {header.delimiter!r} in quotes", line)
            elif any(cells) and len(cells) <= header.columns["text"]:
                yield line, UnreadableError("the row ends before its column of text", line)
            elif any(cells) and not repeats_header:
                given = {column: cells[at] for column, at in header.columns.items() if at < len(cells)}
                yield line, dict.fromkeys(_NAMES, "") | given
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise UnreadableError('a quoted cell is not closed properly; inside one, write " as ""', line) from None


def _seconds(cell: str, delimiter: str) -> float | None:
    # Where commas part the cells, the point is the decimal mark, and "1,234" may be a thousand and more.
    ambiguous = delimiter == "," and re.fullmatch(r"\d{1,3},\d{3}", cell)
    return clock_seconds(cell) if _TIME.fullmatch(cell) and not ambiguous else None
