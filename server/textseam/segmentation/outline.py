"""The sections that a document's headings mark, and their levels."""

from collections import Counter

import numpy as np

from textseam.arrays import Bools, Floats
from textseam.text.document import Document

_UNDERLINE_LEVELS = {"=": 1, "-": 2}
_DOUBT_ABOUT_A_HEADING = 0.1
_UNMARKED_HEADING_ODDS, _MOST_REPEATS = 8.0, 2


def with_headings(probabilities: Floats, document: Document) -> Floats:
    """A heading belongs with what follows it. A marked one opens a section, and an unmarked one probably does."""
    probabilities = probabilities.copy()
    lines = np.flatnonzero(document.is_heading | document.looks_like_heading).tolist()
    repeats = Counter(document.sentences[line] for line in lines)
    for line in reversed(lines):
        # The change may have been heard on either side of it.
        sides = slice(max(0, line - 1), line + 1)
        unchanged = float(np.prod(1 - probabilities[sides]))
        if document.is_heading[line]:
            unchanged *= _DOUBT_ABOUT_A_HEADING
        elif repeats[document.sentences[line]] <= _MOST_REPEATS:  # else a speaker's name, or the header of each page
            unchanged /= unchanged + _UNMARKED_HEADING_ODDS * (1 - unchanged)
        probabilities[sides] = 0
        if line > 0:
            probabilities[line - 1] = 1 - unchanged
    return probabilities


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
