"""Other names that the text states outright: 본명은 김하늘이다, 바람소리(현 솔바람)."""

from collections.abc import Iterator

from textseam.coreference.korean import is_title
from textseam.coreference.korean_candidates import stems_from
from textseam.coreference.korean_lexicon import ALIAS_NOUNS, NOUN_TAGS
from textseam.coreference.types import EntityType
from textseam.coreference.words import Span, Words

_MAKERS = ("감독", "작가", "pd")
"""A bracket that opens with one of these follows a work."""
_AFTER_ALIAS = ("이", "으로", "로", "(", ")", ",", ".", "'", "’", '"', "”")


def alias_spans(words: Words) -> Iterator[Span]:
    """The nouns after 본명은 and its like, which Kiwi seldom knows for names."""
    for index, form in enumerate(words.forms):
        if form in ALIAS_NOUNS:
            for first in range(index + 1, min(index + 4, len(words))):
                if names_the_subject(words, first) and (stems := stems_from(words, first)):
                    last = stems[-1][1]
                    if (
                        words.forms[last + 1 : last + 2] in ([mark] for mark in _AFTER_ALIAS)
                        and words.tags[first] != "SN"
                    ):
                        yield first, last
                    break


def names_the_subject(words: Words, first: int) -> bool:
    """Whether the name that starts here follows 본명은, 애칭 : and the like."""
    index = first - 1 - (words.tags[first - 1] == "SSO")
    is_marked = index > 0 and words.forms[index] in ("은", "는", ":")
    index -= is_marked
    if index < 0 or words.forms[index] not in ALIAS_NOUNS or words.sentences[index] != words.sentences[first]:
        return False
    before = words.tags[index - 1] if index else "SF"
    if before in ("SSO", "SP"):  # in an aside or a list, the particle may be left out
        return is_marked or len(words.forms[index]) > 1
    # 그의 아버지의 본명은 is someone else's, and 어긴 자는 is "whoever".
    return is_marked and bool(words.spaced[index]) and before not in ("JKG", "ETM", "MM", "SN", "NR")


def renamed_before(words: Words, first: int) -> int | None:
    """The last word of the name that this one replaces: 바람소리 in 바람소리(현 솔바람)."""
    is_renaming = first > 2 and words.forms[first - 2] == "(" and words.forms[first - 1] in ("현", "현재", "옛", "구")
    return first - 3 if is_renaming else None


def introduced_names(words: Words) -> Iterator[tuple[Span, EntityType | None]]:
    """A noun whose bracket gives its short form or its head is a name: 산림청(청장 한지우), 해수개발원(이하 개발원)."""
    for index, form in enumerate(words.forms[:-2]):
        if form == "(" and index and not words.spaced[index]:
            is_head = is_title(words.forms[index + 1]) and words.forms[index + 1] not in _MAKERS
            has_head = is_head and bool(words.spaced[index + 2]) and words.tags[index + 2] == "NNP"
            if has_head or words.forms[index + 1] == "이하":
                first = index
                while first and words.tags[first - 1] in NOUN_TAGS and not words.spaced[first]:
                    first -= 1
                is_whole = first < index and (not first or words.tags[first - 1] not in NOUN_TAGS)
                if is_whole:
                    yield (first, index - 1), EntityType.ORGANIZATION if has_head else None
