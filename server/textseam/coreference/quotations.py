"""Where direct quotations are."""

import numpy as np

from textseam.arrays import Ints
from textseam.coreference.words import NUMBER, Words

_CLOSERS = {'"': '"”', "“": '”"', "„": "“”", "«": "»", "「": "」", "『": "』", "'": "'", "‘": "'’"}
_SINGLE = "'‘"
_MARKS = {*_CLOSERS, *"".join(_CLOSERS.values())}
_LEAD_INS = frozenset("([{—–-:")
_LONGEST_UNCLOSED = 300


def number_quotations(words: Words) -> Ints:
    """For each word, the number of the quotation that it is in, from 1; or 0.

    One that is never closed runs to the end of its paragraph or turn, as English sets a long speech.
    """
    numbers = np.zeros(len(words), np.int64)
    passages = passage_numbers(words)
    marks = [index for index, form in enumerate(words.forms) if form[:1] in _MARKS and len(set(form)) == 1]
    count = position = 0
    while position < len(marks):
        first = marks[position]
        position += 1
        mark = words.forms[first][0]
        if mark not in _CLOSERS or not _can_open(words, first):
            continue
        limit = min(int(np.searchsorted(passages, passages[first], "right")), first + _LONGEST_UNCLOSED * 4)
        last = None
        for later in range(position, min(len(marks), position + 32)):
            if marks[later] >= limit:
                break
            if words.forms[marks[later]][0] in _CLOSERS[mark] and _can_close(words, marks[later], mark):
                last, position = marks[later], later + 1
                break
        if last is None and mark not in _SINGLE:
            last = min(limit, first + _LONGEST_UNCLOSED) - 1
        if last is not None:
            count += 1
            numbers[first : last + 1] = count
    return numbers


def passage_numbers(words: Words) -> Ints:
    """For each word, the number of its paragraph or speaker turn."""
    document = words.document
    opens = document.starts_paragraph.copy()
    if document.speakers:
        opens[1:] |= np.array([a != b for a, b in zip(document.speakers, document.speakers[1:], strict=False)], bool)
    numbers: Ints = np.cumsum(opens.astype(np.int64))[words.sentences]
    return numbers


def _can_open(words: Words, index: int) -> bool:
    mark = words.forms[index][0]
    if mark not in "\"'":
        return True
    if index + 1 == len(words):
        return False
    if words.spaced[index] or words.forms[index - 1][0] in _LEAD_INS:
        return True
    # Korean often omits the space before a quotation. After a number, the mark means inches.
    return mark == '"' and not words.spaced[index + 1] and words.tags[index - 1] not in (NUMBER, "SN")


def _can_close(words: Words, index: int, opener: str) -> bool:
    if words.forms[index][0] not in "\"'’":
        return True
    if opener in _SINGLE and words.document.language == "en":  # not an apostrophe
        following = words.forms[index + 1] if index + 1 < len(words) and not words.spaced[index + 1] else ""
        return not words.spaced[index] and not following.isalnum() and not words.forms[index - 1].endswith("s")
    return not words.spaced[index] or index + 1 == len(words) or bool(words.spaced[index + 1]) or opener in _SINGLE
