"""The sections that a document's Markdown headings mark, and their levels."""

import numpy as np

from textseam.arrays import Bools
from textseam.text.document import Document

_UNDERLINE_LEVELS = {"=": 1, "-": 2}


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
    deeper = levels > levels[marked[int(has_title) :]].min(initial=levels.max())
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
