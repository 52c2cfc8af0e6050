"""Cut text that punctuation leaves too long, such as a raw transcript, into units of a sentence's size."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise

from textseam.text import morphemes
from textseam.text.sentences import CLOSERS, ENDERS
from textseam.text.words import HAN, HANGUL

LONGEST_SENTENCE = 1000
"""No sentence found in a text has more characters, once composed."""

SHORTEST_RUN_ON = 24
# Sizes in UTF-8 bytes, which say about as much in English, Korean and Chinese.
_SHORTEST_UNIT = 50
_USUAL_UNIT = 110
_LONGEST_UNIT = 240
_LONGEST_WITHOUT_COMMAS = 700

_FINISHED = re.compile(rf"[{ENDERS}][{CLOSERS}\s]*(?:\[\d+\])*$")
_PAUSES = ",;，；、·"
_KOREAN_ENDING = re.compile(rf"[다요죠까](?<=[{HANGUL}].)\s")
# Endings that can only close a sentence need no analysis, which is a hundred times slower.
_SURE_KOREAN_ENDING = re.compile(
    r"[다까요죠](?:(?<=[^아]니다)|(?<=[습합입됩]니까|.[었았였했됐겠]다)|(?<=[어아해세네예에데든게래까나고군]요)|(?<=죠))"
    r"\s++(?!(?:라고|하고|하는|하면|보니)\s|싶)"
)
_GAP = re.compile(r"(?<!\S)(\S++)\s++(?=(\S{1,20}))")
_HAN = re.compile(f"[{HAN}]")
_CHINESE_PAUSE = re.compile(r"[，；、吗呢吧啊嘛了]|(?=然后|所以|但是|那么|接下来|另外|首先|我们)")

_OPENS_STRONGLY = frozenset("so okay ok now well but anyway alright next however let's yeah first finally".split())  # noqa: SIM905
_OPENS = frozenset("and i we he she they there this it you i'm i've i'll we're we'll we've it's that's there's".split())  # noqa: SIM905
_NEVER_CLOSES = frozenset(
    """a an the and or but so that if because when where which who what how as than of to in on at for with from by
    about is are was were be have has had will would can could should do did my our your their his i we he she they
    think know said very not""".split()  # noqa: SIM905
)
_KOREAN_OPENERS = frozenset({"그리고", "그래서", "그런데", "근데", "하지만", "그러면", "그럼", "다음", "다음은", "자"})
_KOREAN_CLAUSE_ENDS = ("고", "며", "데", "지만", "니까", "면서", "다", "요")


def unit_starts(piece: str) -> Iterator[int]:
    """Where each unit after the first starts. A sentence of ordinary length has none."""
    if not _is_run_on(piece) and not _has_several_korean_endings(piece):
        return
    clause_starts = _korean_starts(piece) if not piece.isascii() and _KOREAN_ENDING.search(piece) else ()
    for start, end in pairwise(chain([0], clause_starts, [len(piece)])):
        if start:
            yield start
        clause = piece[start:end].rstrip()
        if _is_run_on(clause):
            yield from (start + offset for offset in _sized_starts(clause))


def forced_starts(piece: str) -> Iterator[int]:
    """Like `unit_starts`, for a line of code or of a table, which is cut only to keep within `LONGEST_SENTENCE`."""
    start = 0
    while len(piece) - start > LONGEST_SENTENCE:
        end = start + LONGEST_SENTENCE
        start = piece.rfind(" ", start + LONGEST_SENTENCE // 2, end) + 1 or end
        yield start


def _is_run_on(piece: str) -> bool:
    if len(piece) > LONGEST_SENTENCE:
        return True
    is_finished = _FINISHED.search(piece[-12:]) is not None
    size = len(piece.encode())
    if is_finished and size <= _LONGEST_WITHOUT_COMMAS:
        return False
    return sum(map(piece.count, _PAUSES)) <= size // _LONGEST_UNIT


def _has_several_korean_endings(piece: str) -> bool:
    """Speech recognition often leaves a few commas, or one final full stop, among Korean sentences."""
    return piece.count("니다 ") + piece.count("요 ") > 1 and len(_SURE_KOREAN_ENDING.findall(piece)) > 1


def _korean_starts(piece: str) -> Iterator[int]:
    sure_starts = (match.end() for match in _SURE_KOREAN_ENDING.finditer(piece))
    for start, end in pairwise(chain([0], sure_starts, [len(piece)])):
        if start:
            yield start
        clause = piece[start:end].rstrip()
        if len(clause) >= SHORTEST_RUN_ON and _KOREAN_ENDING.search(clause):
            yield from (start + at for at in morphemes.sentence_starts(clause) if clause[at - 1].isspace())


def _sized_starts(piece: str) -> Iterator[int]:
    start = 0
    while True:
        ahead = piece[start : start + _LONGEST_UNIT]
        bytes_each = len(ahead.encode()) / max(1, len(ahead))
        shortest, usual, longest = (int(size / bytes_each) for size in (_SHORTEST_UNIT, _USUAL_UNIT, _LONGEST_UNIT))
        if len(piece) - start <= longest:
            return
        window = piece[start : min(start + longest, len(piece) - shortest // 2)]
        scored = [(cue - abs(at - usual) / usual, at) for at, cue in _gaps(window, shortest)]
        if scored:
            start += max(scored)[1]
        elif _HAN.search(window):
            start += usual
        else:  # a long address or a blob stays whole, as far as it can
            space = piece.find(" ", start + shortest, start + LONGEST_SENTENCE)
            start = space + 1 if space >= 0 else start + LONGEST_SENTENCE
            if start >= len(piece):
                return
        yield start


def _gaps(window: str, shortest: int) -> Iterator[tuple[int, float]]:
    """Each place to cut, and how much its words suggest the start of a sentence."""
    for gap in _GAP.finditer(window, max(0, shortest - 10)):
        before, after = gap[1].lower(), gap[2].lower()
        cue = 2.0 if after in _OPENS_STRONGLY or after in _KOREAN_OPENERS else 1.2 if after in _OPENS else 0.0
        if before[-1] in _PAUSES or before.endswith(_KOREAN_CLAUSE_ENDS):
            cue += 1.5
        yield gap.end(), -2.0 if before in _NEVER_CLOSES else cue
    if not window.isascii():
        yield from (
            (pause.end(), 1.5 if pause[0] in "，；" else 0.5) for pause in _CHINESE_PAUSE.finditer(window, shortest)
        )
