"""Headings that no Markdown marks: a short line or three between finished prose, as in a textbook saved as text."""

import re
from collections.abc import Sequence

import numpy as np

from textseam.arrays import Bools
from textseam.text.layout import FINISHED, Block, Kind, columns

_WIDEST, _MOST_IN_A_ROW = 80, 3
_QUOTES = "\"'“‘「"
_OPENS_OTHERWISE = re.compile(rf"[-+–—•◦({_QUOTES}\[!]|\*[ ]|[a-z]+\b")
_ENDS_OTHERWISE = re.compile(r"[-–—,;:，、；：]$|(?<=[가-힣])(?:니다|[했된한있없였었았이]다|[어아세해네]요)$")
_WORD = re.compile(r"[^\W\d_]")


def unmarked_headings(sentences: Sequence[str], owners: Sequence[Block], opens_block: Bools) -> Bools:
    """A guess for each sentence, which a caption or a byline can fool. `owners` has each sentence's block."""
    found = np.zeros(len(sentences), bool)
    alone = np.flatnonzero(opens_block[:-1] & opens_block[1:]).tolist()
    lines = {index for index in alone if _could_be_heading(sentences[index], owners[index])}
    for last in lines:
        if last + 1 in lines or not _is_body(sentences[last + 1], owners[last + 1], sentences[last]):
            continue
        first = last
        while first - 1 in lines:
            first -= 1
        if last - first < _MOST_IN_A_ROW and not _ends_a_list(sentences, owners, first, last):
            found[first : last + 1] = True
    return found


def _could_be_heading(line: str, block: Block) -> bool:
    if block.kind not in (Kind.PROSE, Kind.ITEM) or columns(line) > _WIDEST or _OPENS_OTHERWISE.match(line):
        return False
    if line[-2:] == line[:2] == "**":
        return True
    return bool(_WORD.search(line)) and not _is_finished(line) and not _ENDS_OTHERWISE.search(line)


def _is_body(opening: str, block: Block, heading: str) -> bool:
    """Prose that outweighs the line above it, and is not speech which that line leads into."""
    is_quoted = opening.startswith(tuple(_QUOTES)) and not block.after_blank_line
    is_longer = block.end - block.start >= 2 * len(heading)
    return block.kind is Kind.PROSE and _is_finished(opening) and is_longer and not is_quoted


def _ends_a_list(sentences: Sequence[str], owners: Sequence[Block], first: int, last: int) -> bool:
    if first > 0 and sentences[first - 1].endswith((":", "：", ",")):
        return True
    block, before = owners[last], owners[max(0, last - 1)]
    return last > 0 and block.kind is before.kind is Kind.ITEM and not block.after_blank_line


def _is_finished(sentence: str) -> bool:
    return FINISHED.search(sentence[-6:]) is not None
