"""Finding Korean mentions by rule, from Kiwi's morphemes. Spans leave out particles."""

from collections.abc import Iterator

from textseam.coreference.korean import is_pronoun
from textseam.coreference.korean_lexicon import (
    ACTION_NOUNS,
    CLASS_NOUN_TYPES,
    DATE_UNITS,
    DEMONSTRATIVES,
    FUSED_DEMONSTRATIVES,
    HEAD_NOUN_TYPES,
    NAME_ENDINGS,
    NOUN_TAGS,
    ORGANIZATION_ENDINGS,
    PRONOUNS,
    RELATIONAL_NOUNS,
    TITLE_BRACKETS,
)
from textseam.coreference.words import Span, Words

_LONGEST_RUN = 16
_NOT_REFERRING = ("때문", "중", "후", "뒤", "외", "밖", "가운데", "까닭", "결과", "동안", "즈음")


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
                continues = (
                    _is_date if _is_date(words, stem) else _continues_name if is_proper_stem(words, stem) else None
                )
                if continues:
                    spans.append(stem)
    return spans


def title_spans(words: Words) -> Iterator[Span]:
    """What stands in the brackets that mark a work: 《해원의 밤》."""
    for index, form in enumerate(words.forms):
        if form in TITLE_BRACKETS and TITLE_BRACKETS[form] in (inside := words.forms[index + 1 : index + _LONGEST_RUN]):
            length = inside.index(TITLE_BRACKETS[form])
            is_speech = form in "「『" and not {"EF", "SF"}.isdisjoint(words.tags[index : index + length + 1])
            if length and not is_speech and words.sentences[index] == words.sentences[index + length]:
                yield index + 1, index + length


def noun_runs(words: Words) -> Iterator[list[Span]]:
    end = -1
    for index, tag in enumerate(words.tags):
        if index > end and tag in NOUN_TAGS and tag != "XSN" and (stems := stems_from(words, index)):
            yield stems
            end = stems[-1][1]


def stems_from(words: Words, start: int) -> list[Span]:
    """The run of nouns from `start`, cut where it has spaces. A noun that is the root of a verb is left out."""
    stems: list[Span] = []
    tags, sentences = words.tags, words.sentences[start : start + _LONGEST_RUN].tolist()
    for index, sentence in enumerate(sentences, start):
        if sentence != sentences[0]:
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
    if not stems or words.sentences[noun] != words.sentences[first] or words.forms[noun] in _NOT_REFERRING:
        return []
    last = stems[0][1]
    for start, end in stems[1:3]:  # 이번 대형 산불, but not 이 대회 우승 or 이 시기 이후
        if words.forms[last] in CLASS_NOUN_TYPES or words.forms[last] in HEAD_NOUN_TYPES or words.tags[last] == "NNB":
            break
        if words.forms[start] in RELATIONAL_NOUNS or words.forms[start] in ACTION_NOUNS or words.tags[start] != "NNG":
            break
        last = end
    return [(first, last)]


def is_proper_stem(words: Words, stem: Span) -> bool:
    tags = words.tags[stem[0] : stem[1] + 1]
    if len(noun := "".join(words.forms[stem[0] : stem[1] + 1])) > 3 and noun.endswith(ORGANIZATION_ENDINGS):
        return noun not in ORGANIZATION_ENDINGS
    return "NNP" in tags or (tags[0] == "SL" and words.document.text[words.starts[stem[0]]].isupper())


def _is_date(words: Words, stem: Span) -> bool:
    return words.tags[stem[0]] == "SN" and "".join(words.forms[stem[0] + 1 : stem[1] + 1]) in DATE_UNITS


def _continues_name(words: Words, stem: Span) -> bool:
    is_regnal = words.tags[stem[0]] == "SN" and words.forms[stem[1]] == "세"
    return is_regnal or is_proper_stem(words, stem) or words.forms[stem[1]] in NAME_ENDINGS
