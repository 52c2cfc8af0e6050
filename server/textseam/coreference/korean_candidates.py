"""Finding Korean mentions by rule, from Kiwi's morphemes. Spans leave out particles."""

from collections.abc import Iterator

from textseam.coreference.korean import is_pronoun
from textseam.coreference.korean_lexicon import (
    DATE_UNITS,
    DEMONSTRATIVES,
    FUSED_DEMONSTRATIVES,
    NAME_ENDINGS,
    NOUN_TAGS,
    ORGANIZATION_ENDINGS,
    PRONOUNS,
)
from textseam.coreference.words import Span, Words

_LONGEST_RUN = 16


def pronoun_spans(words: Words) -> list[Span]:
    """Pronouns, and phrases that open with a demonstrative."""
    forms, tags, spans = words.forms, words.tags, list[Span]()
    for index, (form, tag) in enumerate(zip(forms, tags, strict=True)):
        if form in FUSED_DEMONSTRATIVES and (form[0] in "이그" or words.spaced[index]):
            spans.append((index, index))
        elif form in PRONOUNS and is_pronoun(words, index):
            following = tags[index + 1 : index + 2]
            spans.append((index, index + (following == ["XSN"] and forms[index + 1] == "들")))
        elif form in DEMONSTRATIVES and tag in ("MM", "NNG") and words.spaced[index]:
            spans += _demonstrative_phrases(words, index, index + 1)
        elif (
            form == "같" and tags[index + 1 : index + 2] == ["ETM"] and forms[index + 2 : index + 3] in (["해"], ["날"])
        ):
            spans.append((index, index + 2))
    return spans


def possessed_spans(words: Words, pronouns: list[Span]) -> list[Span]:
    """A pronoun with what it owns: 그의 아버지."""
    owners = [(first, last) for first, last in pronouns if words.tags[last + 1 : last + 2] == ["JKG"]]
    return [(first, stem[1]) for first, last in owners for stem in stems_from(words, last + 2)[:2]]


def name_spans(words: Words, taken: set[int]) -> list[Span]:
    """Runs of proper nouns, with a common noun that completes the name (신성 로마 제국); and dates."""
    spans: list[Span] = []
    for stems in noun_runs(words):
        continues = None
        for stem in stems:
            if stem[0] in taken:
                continues = None
            elif continues and continues(words, stem):
                spans[-1] = (spans[-1][0], stem[1])
            else:
                continues = _is_date if _is_date(words, stem) else _continues_name if _is_proper(words, stem) else None
                if continues:
                    spans.append(stem)
    return spans


def noun_runs(words: Words) -> Iterator[list[Span]]:
    index = 0
    while index < len(words):
        stems = stems_from(words, index) if words.tags[index] in NOUN_TAGS and words.tags[index] != "XSN" else []
        if stems:
            yield stems
        index = stems[-1][1] + 1 if stems else index + 1


def stems_from(words: Words, start: int) -> list[Span]:
    """The run of nouns from `start`, cut where it has spaces. A noun that is the root of a verb is left out."""
    stems: list[Span] = []
    tags = words.tags
    for index in range(start, min(start + _LONGEST_RUN, len(words))):
        if words.sentences[index] != words.sentences[start]:
            break
        glued = bool(stems) and not words.spaced[index]
        if tags[index] in NOUN_TAGS and not (
            tags[index] == "NNB" and words.forms[index] in ("등", "것", "수", "간", "중")
        ):
            if glued:
                stems[-1] = (stems[-1][0], index)
            else:
                stems.append((index, index))
        elif not (glued and words.forms[index] in "-&" and index + 1 < len(words) and not words.spaced[index + 1]):
            if glued and tags[index] in ("XSV", "XSA"):
                stems.pop()
            break
    return stems


def _demonstrative_phrases(words: Words, first: int, noun: int) -> list[Span]:
    stems = stems_from(words, noun)
    if (
        not stems
        or words.sentences[noun] != words.sentences[first]
        or words.forms[noun] in ("때문", "중", "후", "뒤", "외", "밖")
    ):
        return []
    return [(first, stems[0][1])]


def _is_proper(words: Words, stem: Span) -> bool:
    tags = words.tags[stem[0] : stem[1] + 1]
    if len(noun := "".join(words.forms[stem[0] : stem[1] + 1])) > 3 and noun.endswith(ORGANIZATION_ENDINGS):
        return noun not in ORGANIZATION_ENDINGS
    return "NNP" in tags or (tags[0] == "SL" and words.document.text[words.starts[stem[0]]].isupper())


def _is_date(words: Words, stem: Span) -> bool:
    return words.tags[stem[0]] == "SN" and "".join(words.forms[stem[0] + 1 : stem[1] + 1]) in DATE_UNITS


def _continues_name(words: Words, stem: Span) -> bool:
    is_regnal = words.tags[stem[0]] == "SN" and words.forms[stem[1]] == "세"
    return is_regnal or _is_proper(words, stem) or words.forms[stem[1]] in NAME_ENDINGS
