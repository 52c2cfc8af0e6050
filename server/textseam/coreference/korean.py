"""Korean mentions: what their morphemes say about them."""

import re

from textseam.coreference.korean_lexicon import (
    DEMONSTRATIVES,
    FUSED_DEMONSTRATIVES,
    HONORIFICS,
    NOUN_TAGS,
    PRONOUNS,
    SURNAMES,
    TITLES,
)
from textseam.coreference.profiles import Inflection, Kind, Profile
from textseam.coreference.words import Span, Words

_CASES = {"JKS": Inflection.SUBJECT, "JKO": Inflection.OBJECT, "JKG": Inflection.POSSESSIVE}
_KOREAN_NAME = re.compile("[가-힣]{2}[^부청처시군구당회원사대]")
_ASIDE = re.compile(r"(?<=.)\([^()]*\)")
_AFTER_THAT = {
    *(("에", verb) for verb in ("따르", "앞서", "맞추", "걸맞", "상응", "해당")),
    *(("와", word) for word in ("동시", "같", "관련", "반대", "별개", "별도", "비슷")),
    ("로", "인하"),
    ("뿐", "아니"),
}
"""Before these, 그 means "that" and not "he": 그에 따라, 그로 인해."""
_FURTHEST_TITLE = 9
_LONGEST_BRACKET = 64


def profile(words: Words, span: Span, is_name: bool = False) -> Profile:
    first, last = span
    tags = words.tags[first : last + 1]
    inflection = _inflection(words, last)
    if tags[0] == "NP" or (len(tags) <= 2 and (tags[0] in ("NNG", "MM") or is_pronoun(words, first))):
        form = "".join(words.forms[first : last + 1])
        if form in PRONOUNS and not (is_name and tags[0] != "NP" and len(form) == 1):
            is_that = form == "그" and tuple(words.forms[last + 1 : last + 3]) in _AFTER_THAT
            kind = Kind.IT if is_that else PRONOUNS[form]
            return Profile(kind, inflection, kind.name, kind.name, first)

    parts = tuple(_ASIDE.sub("", words.text(span)).lower().split()) or ("",)
    key = "".join(filter(str.isalnum, "".join(parts))) or parts[0]
    if key in FUSED_DEMONSTRATIVES:
        return Profile(Kind.DEMONSTRATIVE, inflection, key, key[1:] if key[0] in "이그" else "회사", last, (key[1:],))
    if not is_name and len(parts) > 1 and (parts[0] in DEMONSTRATIVES or parts[0] == "같은"):
        return Profile(Kind.DEMONSTRATIVE, inflection, key, parts[-1], last, parts[1:])
    if not is_name and tags[0] in ("NP", "NNG") and "JKG" in tags[1:3] and words.forms[first] in PRONOUNS:
        return Profile(Kind.POSSESSED, inflection, key, parts[-1], last, parts[1:])
    if is_name or ("NNP" in tags and NOUN_TAGS.issuperset(tags)):
        if (
            len(parts) == 1
            and last > first
            and words.forms[first] in SURNAMES
            and is_title(title := key[len(words.forms[first]) :])
        ):
            parts = (words.forms[first], title)  # 김씨, written without its space
        if len(parts) > 1 and is_title(parts[-1]):
            return Profile(Kind.NAME, inflection, key, parts[0], last, parts, parts[:-1], parts[-1].removesuffix("님"))
        return Profile(Kind.NAME, inflection, key, parts[-1], last, parts, parts, title_after(words, last))
    if words.forms[last] == "들":
        return Profile(Kind.BARE, Inflection.PLURAL, key, parts[-1], last, parts)
    return Profile(Kind.INDEFINITE if tags[0] in ("MM", "NR") else Kind.BARE, inflection, key, parts[-1], last, parts)


def is_pronoun(words: Words, index: int) -> bool:
    """Kiwi tags 자신 as a noun, and now and then mistakes 그 or 저 before a particle."""
    form, tag = words.forms[index], words.tags[index]
    takes_particle = index + 1 < len(words) and words.tags[index + 1][0] == "J" and not words.spaced[index + 1]
    return tag == "NP" or (
        form in PRONOUNS
        and (tag == "NNG" if len(form) > 1 else form in "그저나너" and takes_particle and tag[0] != "V")
    )


def is_personal_name(name: str) -> bool:
    """Whether it has the shape of a Korean name, and does not end like an office or a place."""
    return name[:1] in SURNAMES and bool(_KOREAN_NAME.fullmatch(name))


def same_title(short: str, full: str) -> bool:
    """실장 is 정책실장, and 대표 is 대표이사; but 회장 is not 부회장."""
    return (full.endswith(short) and not full.endswith("부" + short)) or full == short + "이사"


def is_title(noun: str) -> bool:
    return noun in HONORIFICS or noun.removesuffix("님").endswith(TITLES)


def title_after(words: Words, last: int) -> str:
    """The title that follows a name, perhaps after an age and an employer: 대표 in 한지우(41) 누리테크 대표."""
    title, noun = "", ""
    start = after_bracket(words, last + 1)
    for index in range(start, min(start + _FURTHEST_TITLE, len(words))):
        is_noun = words.tags[index] in NOUN_TAGS or words.forms[index] in ("전", "현", "·")
        if not is_noun or words.sentences[index] != words.sentences[last]:
            break
        noun = words.forms[index] if words.spaced[index] else noun + words.forms[index]
        if is_title(noun) and (noun not in HONORIFICS or index == start):
            title = noun.removesuffix("님") or noun
        elif title and words.spaced[index]:
            break
    return title


def after_bracket(words: Words, index: int) -> int:
    """The word after the bracketed aside that opens at `index`; or `index` if none does."""
    if index < len(words) and words.forms[index] == "(":
        depth = 0
        for length, form in enumerate(words.forms[index : index + _LONGEST_BRACKET], 1):
            depth += (form == "(") - (form == ")")
            if not depth:
                return index + length
    return index


def _inflection(words: Words, last: int) -> Inflection:
    """The case of the phrase that ends here, or of the title that follows it."""
    index = after_bracket(words, last + 1)
    if index < len(words) and words.tags[index] in NOUN_TAGS and title_after(words, last):
        while index < min(len(words), last + _LONGEST_BRACKET) and words.tags[index] in (*NOUN_TAGS, "MM"):
            index += 1
    if index >= len(words):
        return Inflection.PLAIN
    if words.tags[index] == "JX" and words.forms[index] in ("은", "는", "ᆫ", "도"):
        return Inflection.TOPIC
    return _CASES.get(words.tags[index], Inflection.PLAIN)
