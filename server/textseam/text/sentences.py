"""Find where punctuation ends a sentence.

sentencex knows abbreviations and initials, but one unpaired quote or bracket makes it swallow the sentences that
follow. So it is only asked about single full stops, and quotes, brackets and Korean are dealt with here.
"""

import re
from collections.abc import Iterator

import sentencex

from textseam.text.words import HAN, HANGUL

ENDERS = ".!?…。！？｡．"
CLOSERS = "\"'”’»」』》〉)）\\]*_"
_OPENERS = "\"'“‘«「『《〈([*_"

# The most that a quotation or an aside may hold and still stay in one sentence.
_ENCLOSED_CHARS = 300

_CANDIDATE = re.compile(
    rf"""(?P<mark>[{ENDERS}][{ENDERS}]*+(?:[ ]\.(?!\w))*+)
         (?P<closers>(?:[”’»」』》〉)）\]]|["'*_]++(?![A-Za-z{HAN}])|[ ](?:''|[”)])(?!\S))*+)
         (?:\[\d{{1,3}}\])*+
         (?P<emoji>(?:[ ]?[\u2600-\u27bf\ufe0f\U0001f1e6-\U0001faffㅋㅎㅠㅜ~^]++(?=\s|$))?)
         (?P<gap>\s*+)""",
    re.VERBOSE,
)
_PAIRS = dict(zip("(（[“「『《", ")）]”」』》", strict=True))
_ENCLOSED = re.compile(
    "|".join(
        [
            *(rf"\{left}[^\{left}\{right}]{{1,{_ENCLOSED_CHARS}}}+\{right}" for left, right in _PAIRS.items()),
            # Straight quotes and apostrophes open and close by their neighbours, which also rules out inch marks.
            rf'"(?<![\w{ENDERS},]")(?=\S)[^"]{{1,{_ENCLOSED_CHARS}}}+"(?<![\s\d]")(?![A-Za-z])',
            *(rf"{left}(?<!\S.)(?=[{HANGUL}])[^'‘’]{{1,{_ENCLOSED_CHARS}}}+['’](?<!\s.)" for left in "'‘"),
        ]
    )
)
_QUOTATIVE = re.compile(r"(?:이?라[고며는면]\w{0,2}|이?란|하[고며는면]서?|하더니|했다|한다|고|며|등\w{0,2})(?!\w)")
_LIST_MARKER = re.compile(r"[-*>\s]*\(?(?:\d{1,3}(?:\.\d{1,2})*|[a-zA-Z가나다라마바사아자차카타파하]|[IVXivx]{2,4})")
_NEXT_WORD = re.compile(rf"[{_OPENERS}`]*\s?(\S{{0,20}})")
_ENGLISH_BEFORE_NUMBER = re.compile(r"[A-Za-z]{2},?\s+\W?[\d,.]+$")
_CAPITAL_START = re.compile(r"\W{0,3}[A-Z]")
_LONGEST_ABBREVIATION = 6


def sentence_starts(block: str) -> Iterator[int]:
    """Where each sentence after the first starts, in a block of composed prose."""
    enclosures = _ENCLOSED.finditer(block)
    enclosed_from = enclosed_to = start = 0
    for candidate in _CANDIDATE.finditer(block):
        at, following = candidate.span()
        if following == len(block):
            return
        while enclosed_to <= at:
            enclosed_from, enclosed_to = next(map(re.Match.span, enclosures), (len(block), len(block)))
        if (enclosed_from > at or enclosed_to <= following) and _ends_sentence(block, start, candidate):
            start = following
            yield start


def _ends_sentence(block: str, start: int, candidate: re.Match[str]) -> bool:
    at, following = candidate.span()
    mark, closers, _, gap = candidate.groups()
    before, after = block[at - 1 : at], block[following]
    if at == start or after in ",;:，、；":
        return False
    if _is_hangul(after):
        if closers and not gap:
            return False  # a particle follows: "…다."라고, (…이다.)는
        if closers and before not in "다요죠까라자" and (_is_hangul(before) or before.isdigit() or mark != "."):
            return False  # a slogan or a date inside a sentence: '안전 제일!' 캠페인, (4. 13.) 기온
        if (closers or mark != ".") and _QUOTATIVE.match(block, following):
            return False
    if mark[-1] in "。！？｡":
        return True
    if mark[-1] == "…" or mark.endswith(("..", ". .")):
        return bool(gap) and (after.isupper() or before in "다요죠까")
    if not gap:
        return _ends_without_space(block, at, mark, following)
    if mark[-1] in "!?":
        return not after.islower() or (not closers and not block[max(start, at - 20) : at].rpartition(" ")[2].istitle())
    if at - start < 12 and _LIST_MARKER.fullmatch(block, start, at):
        return False
    if _is_hangul(before) or before.isspace():
        return True
    if before.isdigit() and not after.isupper() and not _ENGLISH_BEFORE_NUMBER.search(block, max(start, at - 24), at):
        return False  # a Korean date such as 2020. 3. 1., or the number of an item
    return _full_stop_ends(block, start, at, following)


def _ends_without_space(block: str, at: int, mark: str, following: int) -> bool:
    before, after = block[at - 1], block[following]
    if _is_hangul(before):
        return before in "다요죠까오" and (_is_hangul(after) or after in _OPENERS or after.isupper() or after.isdigit())
    return "\u4e00" <= before <= "\u9fff" and "\u4e00" <= after <= "\u9fff"


def _full_stop_ends(block: str, start: int, at: int, following: int) -> bool:
    left = " ".join([word.strip(_OPENERS + CLOSERS) or "x" for word in block[max(start, at - 40) : at].split()[-2:]])
    match = _NEXT_WORD.match(block, following)
    right = match[1] if match else ""
    if right[:1].islower():
        word = left.rpartition(" ")[2]
        may_be_abbreviation = len(word) <= _LONGEST_ABBREVIATION or not word.isalpha()
        if may_be_abbreviation and right.islower() and right != "i" and _CAPITAL_START.match(block, start):
            return False
        right = right.capitalize()  # not every writer starts sentences with capitals
    return len(sentencex.segment("en", f"{left}. {right}")) > 1


def _is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"
