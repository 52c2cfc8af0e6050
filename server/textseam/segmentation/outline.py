"""The sections that a document's headings mark, and their levels."""

import re
from collections import Counter

import numpy as np

from textseam.arrays import Bools, Floats
from textseam.text.document import Document

_UNDERLINE_LEVELS = {"=": 1, "-": 2}
_DOUBT_ABOUT_A_HEADING = 0.1
_UNMARKED_HEADING_ODDS, _MOST_REPEATS = 8.0, 2
_PAGE_OR_TIME = re.compile(r"(?i)\bpage \d|\d ?(?:쪽|페이지|页)|\d:\d")


def with_headings(probabilities: Floats, document: Document) -> Floats:
    """A heading belongs with what follows it. A marked one opens a section, and an unmarked one probably does."""
    probabilities = probabilities.copy()
    edges = np.flatnonzero(np.diff(document.is_heading | document.looks_like_heading, prepend=False, append=False))
    runs = edges.reshape(-1, 2).tolist()
    wordings = [_wording(document.sentences[first:end]) for first, end in runs]
    repeats = Counter(wordings)
    for (first, end), wording in zip(runs, wordings, strict=True):
        gaps = slice(max(0, first - 1), end)  # the change may have been heard on either side
        unchanged = float(np.prod(1 - probabilities[gaps]))
        if document.is_heading[first]:
            unchanged *= _DOUBT_ABOUT_A_HEADING
        elif repeats[wording] <= _MOST_REPEATS and not _PAGE_OR_TIME.search(wording):
            unchanged /= unchanged + _UNMARKED_HEADING_ODDS * (1 - unchanged)
        probabilities[gaps] = 0
        if first > 0:
            probabilities[first - 1] = 1 - unchanged
    return probabilities


def _wording(lines: list[str]) -> str:
    """The same for the header of every page, and for a speaker's name. Only in "Chapter 2" does a number count."""
    text = " ".join(lines)
    return text if text.count(" ") < 2 else re.sub(r"\d+", "0", text)


def section_starts(document: Document) -> Bools:
    """Headings in a row are never parted, so the first of them starts the section."""
    starts: Bools = document.is_heading & ~np.append(False, document.is_heading[:-1])
    return starts


def top_level_starts(document: Document) -> Bools | None:
    """The sentences that open a section of the highest level below the title, or None if no heading is deeper."""
    headings = np.flatnonzero(document.is_heading)
    levels = np.zeros(len(document), int)
    levels[headings] = [_level(document.verbatim(index)) for index in headings.tolist()]
    marked = np.flatnonzero(levels)
    # Front matter or a row of badges may come before the title.
    has_title = len(marked) > 0 and (marked[0] == 0 or levels[marked[0]] == 1)
    below = marked[int(has_title) :]
    # A subtitle follows the title at once, and is alone at its level.
    if has_title and len(below) > 1 and below[0] == marked[0] + 1 and levels[below[0]] < levels[below[1:]].min():
        below = below[1:]
    deeper = levels > levels[below].min(initial=levels.max())
    if not deeper.any():
        return None
    opens_run = section_starts(document)
    run_of = np.cumsum(opens_run)
    starts: Bools = opens_run & np.isin(run_of, run_of[(levels > 0) & ~deeper])
    return starts


def _level(heading: str) -> int:
    """Zero for the rest of a heading that was too long for one sentence."""
    if len(heading.splitlines()) > 1:
        return _UNDERLINE_LEVELS.get(heading[-1], 0)
    return len(heading) - len(heading.lstrip("#"))
