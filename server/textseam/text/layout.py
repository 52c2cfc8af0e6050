"""Group lines into blocks, which no sentence crosses: unwrapped prose, list items, headings, code and table rows."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from textseam.text.sentences import CLOSERS, ENDERS
from textseam.text.words import HANGUL


class Kind(Enum):
    PROSE = auto()
    ITEM = auto()
    """Prose that opens with a list marker, a time stamp or a speaker's name."""
    HEADING = auto()
    VERBATIM = auto()
    """A rule, or the first line of a code block or table."""
    GLUED = auto()
    """Any later line of a code block or table."""


class Block(NamedTuple):
    start: int
    end: int
    kind: Kind
    after_blank_line: bool


_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_OTHER_BREAK = re.compile("[\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_OPENING = re.compile(
    r"""(?P<fence>`{3,}+(?=[^`]*$)|~{3,}+(?=[\w ]*$))
      | (?P<heading>\#{1,6}[ \t])
      | (?P<rule>(?:[-=*_][ ]?){3,}+$)
      | (?P<row>\|)
      | (?P<bullet>[-*+–][ \t]|[•◦▪▫‣●○■□▲△▶▷►◆◇※☞①-⑳]|ㅇ[ ])
      | (?P<number>\(?(?:\d{1,3}(?:\.\d{1,2})*+|[a-zA-Z가나다라마바사]|[ivx]{2,4})[.)][ \t])
      | (?P<label>[\[(]?\d{1,2}:\d\d|\[[^\]\n]{1,30}\][ ]
          | [^\W\d_a-z][\w.'-]{0,20}(?:[ ][^\W_a-z][\w.'-]{0,20}){0,2}[ ]?[:：][ ])
    """,
    re.VERBOSE,
)
_TABLE_RULE = re.compile(r"[ \t\r]*\n[ \t]*\|?[ :]*-+[ :]*\|[-|: \t\r]*$", re.MULTILINE)
_FRONT_MATTER = re.compile(r"---\s*\n[\w-]+:.*\n(?:.*\S.*\n){0,50}?---")
_FINISHED = re.compile(rf"[{ENDERS}][{CLOSERS} ]*$")
_SENTENCE_END = re.compile(rf"[{ENDERS}][{CLOSERS}]*+(?:\s|$)|[。！？]")
_KOREAN_MID_SENTENCE = re.compile(rf"[{HANGUL}](?:[은는을를에]|에서|으로|[하이으]며|하고|지만|면서)$")
_FIRST_WORD = re.compile(r"[!-\u2e7f가-힣]{0,30}")

# Wrapping is judged on this many lines at a time, so that a huge paragraph is never held whole.
_RUN_LINES = 200
_WIDEST_WRAP = 200
_NARROWEST_WRAP = 36


def blocks(text: str) -> Iterator[Block]:
    """The blocks of composed text, in order. Each starts and ends with a visible character."""
    text = _OTHER_BREAK.sub("\n", text.replace("\r\n", " \n"))
    run: list[Block] = []
    for line in _lines(text):
        if run and (line.after_blank_line or line.kind not in (Kind.PROSE, Kind.ITEM)):
            if line.kind is Kind.VERBATIM and _underlines(text, line, run):
                yield Block(run[0].start, line.end, Kind.HEADING, run[0].after_blank_line)
                run = []
                continue
            yield from _unwrap(text, run)
            run = []
        if line.kind not in (Kind.PROSE, Kind.ITEM):
            yield line
            continue
        run.append(line)
        if len(run) == _RUN_LINES:
            *done, last = _unwrap(text, run)
            yield from done
            run = [last]
    yield from _unwrap(text, run)


def _lines(text: str) -> Iterator[Block]:
    previous_end = 0
    front_matter = _FRONT_MATTER.match(text, 0, 5000)
    glued_until = front_matter.end() if front_matter else 0
    unclosed_fences: set[str] = set()
    in_table = False
    for line in _LINE.finditer(text):
        start, end = line.span()
        after_blank_line = previous_end > 0 and text.count("\n", previous_end, start) > 1
        has_bar = text.find("|", start, end) >= 0
        in_table = in_table and has_bar and not after_blank_line
        opening = _OPENING.match(text, start, end)
        opens = opening.lastgroup if opening else None
        if start < glued_until or in_table:
            kind = Kind.GLUED if previous_end else Kind.VERBATIM
        elif opening and opens == "fence":
            kind = Kind.VERBATIM
            if text[start] not in unclosed_fences:
                glued_until = _fence_end(text, opening[0], end)
                if not glued_until:
                    unclosed_fences.add(text[start])
        elif opens == "heading":
            kind = Kind.HEADING
        elif opens == "row" or (has_bar and _TABLE_RULE.match(text, end)):
            kind, in_table = Kind.VERBATIM, True
        elif opens == "rule":
            kind = Kind.VERBATIM
        else:
            kind = Kind.ITEM if opens else Kind.PROSE
        yield Block(start, end, kind, after_blank_line)
        previous_end = end


def _fence_end(text: str, fence: str, start: int) -> int:
    """Zero for a fence that is never closed, which must not glue the rest of the document together."""
    closing = re.compile(rf"\n[ \t]*+{fence[0]}{{{len(fence)},}}+[ \t]*$", re.MULTILINE).search(text, start)
    return closing.end() if closing else 0


def _underlines(text: str, line: Block, run: list[Block]) -> bool:
    title = run[0]
    return (
        len(run) == 1
        and not line.after_blank_line
        and title.end - title.start <= _WIDEST_WRAP
        and text[title.end - 1] not in ".。"
        and set(text[line.start : line.end]) in ({"="}, {"-"})
    )


def _unwrap(text: str, run: list[Block]) -> list[Block]:
    """Join each line to the one before it where the break between them is only wrapping."""
    if len(run) < 2:
        return run
    lines = [text[line.start : line.end] for line in run[1:]]
    # The first may be a long block that was carried over, and only its end matters.
    lines.insert(0, text[max(run[0].start, run[0].end - 2 * _WIDEST_WRAP) : run[0].end])
    punctuated = any(map(_SENTENCE_END.search, lines))
    full = _full_lines(lines) if punctuated else [False] * len(lines)
    joined = [run[0]]
    for index, line in enumerate(run[1:]):
        before, after = lines[index], lines[index + 1]
        if line.kind is Kind.ITEM:
            continues = full[index] and _only_looks_like_item(before, after, joined[-1].kind)
        else:
            continues = full[index] or _is_mid_sentence(before, after, text[joined[-1].start], punctuated)
        if continues:
            joined[-1] = Block(joined[-1].start, line.end, *joined[-1][2:])
        else:
            joined.append(line)
    return joined


def _full_lines(lines: list[str]) -> list[bool]:
    """Whether each line was broken because the next word did not fit. None was, unless most were."""
    widths = [columns(line) for line in lines]
    margin = sorted(widths)[len(widths) * 9 // 10]
    full = [False] * len(lines)
    if margin > _WIDEST_WRAP:
        return full
    for index, after in enumerate(lines[1:]):
        word = _FIRST_WORD.match(after)
        full[index] = widths[index] + 1 + columns(word[0] if word else "") > 0.85 * margin
    unfinished = [is_full for line, is_full in zip(lines[:-1], full, strict=False) if not is_finished(line)]
    finished_count = len(lines) - 1 - len(unfinished)
    is_wrapped = (
        sum(unfinished) >= 0.6 * len(unfinished)
        and finished_count <= 1 + 3 * sum(unfinished)
        and (margin >= _NARROWEST_WRAP or sum(unfinished) >= 3)
    )
    return full if is_wrapped else [False] * len(lines)


def is_finished(line: str) -> bool:
    return _FINISHED.search(line[-6:]) is not None


def columns(line: str) -> int:
    """Hangul and Chinese take three bytes and two columns."""
    return (len(line) + len(line.encode())) // 2


def _is_mid_sentence(before: str, after: str, first_character: str, punctuated: bool) -> bool:
    if before[-1] in ",，、":
        return punctuated and (not after[0].isupper() or len(before) > _NARROWEST_WRAP)
    if not punctuated or is_finished(before):
        return False
    if after[0].islower():
        return not first_character.islower()
    return _KOREAN_MID_SENTENCE.search(before[-3:]) is not None


def _only_looks_like_item(before: str, after: str, kind: Kind) -> bool:
    """Wrapping can put "다. ", "12. " or "Ann: " at the start of a line."""
    return kind is Kind.PROSE and after[0].isalnum() and (before[-1].isalnum() or before[-1] == ",")
