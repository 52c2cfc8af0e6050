"""Headings that no Markdown marks: a short line or three above finished prose, as in a textbook saved as text."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from textseam.arrays import Bools
from textseam.text.layout import Block, Kind, columns, is_finished

_WIDEST, _MOST_IN_A_ROW, _LONGEST_NUMBERING = 80, 3, 12
_QUOTES = "\"'“‘「"
_BOLD = re.compile(r"(\*\*|__)[^*_]+\1")
_OPENS_OTHERWISE = re.compile(rf"[-+–—•◦{_QUOTES}\[!]|\*[ ]|\((?!\w{{1,3}}\) )|[a-z]+\b")
_ENDS_OTHERWISE = re.compile(r"[-–—,;:，、；：]$| [가-힣]+다$|(?:니다|[어아세해네]요)$")
_LEADS_ON = (":", "：", ",")
_WORD = re.compile(r"[^\W\d_]")
_MARKER = re.compile(r"\(?[\w.]{1,8}[.)](?= )|\W")


class _Line(NamedTuple):
    """A block, which for prose may be a whole paragraph."""

    sentences: Sequence[str]
    block: Block

    @property
    def could_be_heading(self) -> bool:
        *numbering, title = self.sentences  # "Chapter 2." is a sentence of its own
        if self.block.kind not in (Kind.PROSE, Kind.ITEM) or sum(map(len, numbering)) > _LONGEST_NUMBERING:
            return False
        if columns(text := " ".join(self.sentences)) > _WIDEST:
            return False
        is_phrase = not (is_finished(title) or _OPENS_OTHERWISE.match(text) or _ENDS_OTHERWISE.search(text))
        return bool(_BOLD.fullmatch(text) or (is_phrase and _WORD.search(text)))

    @property
    def list_style(self) -> str | None:
        """The same for two items of one list, or two turns that open with a name."""
        if self.block.kind is not Kind.ITEM:
            return None
        marker = _MARKER.match(self.sentences[0])
        return re.sub("[^\\W\\d]+", "a", re.sub(r"\d+", "0", marker[0])) if marker else "name"


def unmarked_headings(sentences: Sequence[str], owners: Sequence[Block], opens_block: Bools) -> Bools:
    """A guess for each sentence, which a caption or a byline can fool. `owners` has each sentence's block."""
    bounds = [*np.flatnonzero(opens_block).tolist(), len(sentences)]
    lines = [_Line(sentences[start:end], owners[start]) for start, end in pairwise(bounds)]
    is_short = [line.could_be_heading for line in lines]
    found = np.zeros(len(sentences), bool)
    run_start = 0
    for body, line in enumerate(lines):
        if not is_short[body]:
            if run_start < body and _is_body(line, lines[body - 1]):
                found[bounds[_first_of_heading(lines, run_start, body)] : bounds[body]] = True
            run_start = body + 1
    return found


def _is_body(line: _Line, heading: _Line) -> bool:
    """Prose that outweighs the line above it, and is neither that line's sibling nor speech that it leads into."""
    block, opening = line.block, line.sentences[0]
    return (
        block.kind in (Kind.PROSE, Kind.ITEM)
        and (is_finished(opening) or opening.endswith(_LEADS_ON[:2]))
        and block.end - block.start >= 2 * (heading.block.end - heading.block.start)
        and (block.after_blank_line or opening[0] not in _QUOTES)
        and not _are_siblings(heading, line)
    )


def _first_of_heading(lines: Sequence[_Line], run_start: int, body: int) -> int:
    """Of the short lines above a body, those at the top may be a list, or may close the passage before."""
    breaks = [index for index in range(run_start, body) if index == 0 or lines[index].block.after_blank_line]
    if not breaks and lines[body].block.after_blank_line:
        return body
    first = breaks.pop() if breaks else run_start
    most = _MOST_IN_A_ROW - lines[body].block.after_blank_line
    if body - first > most or (first > 0 and lines[first - 1].sentences[-1].endswith(_LEADS_ON)):
        return body
    if any(_are_siblings(*pair) for pair in pairwise(lines[first:body])):
        return body
    if first > 0 and not lines[first].block.after_blank_line and _are_siblings(lines[first - 1], lines[first]):
        return body
    while breaks and breaks.pop() == first - 1 and body - first < _MOST_IN_A_ROW:
        first -= 1
    return first


def _are_siblings(above: _Line, below: _Line) -> bool:
    return above.list_style is not None and above.list_style == below.list_style
