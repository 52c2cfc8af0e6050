"""Finding Korean mentions by rule, from Kiwi's morphemes. Spans leave out particles."""

from collections.abc import Iterator

from textseam.coreference.korean import is_title, title_after
from textseam.coreference.korean_lexicon import (
    DATE_UNITS,
    DEMONSTRATIVES,
    FUSED_DEMONSTRATIVES,
    NAME_ENDINGS,
    NOUN_TAGS,
    PRONOUNS,
    SURNAMES,
    TITLE_PREFIXES,
)
from textseam.coreference.words import Span, Words

_LONGEST_RUN = 16


def pronoun_spans(words: Words) -> list[Span]:
    """Pronouns, and phrases that open with a demonstrative."""
    forms, tags, spans = words.forms, words.tags, list[Span]()
    for index, (form, tag) in enumerate(zip(forms, tags, strict=True)):
        if form in FUSED_DEMONSTRATIVES and (form[0] in "이그" or words.spaced[index]):
            spans.append((index, index))
        elif form in PRONOUNS and (tag == "NP" or (len(form) > 1 and tag == "NNG")):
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
    return [(first, stem[1]) for first, last in owners for stem in _stems(words, last + 2)[:2]]


def person_spans(words: Words) -> list[Span]:
    """Korean names that a title follows (한지우 대표), and a surname with a title (한 대표, 김씨)."""
    spans, surnames = list[Span](), set[str]()
    for index, form in enumerate(words.forms):
        if (form[:1] not in SURNAMES and form[:2] not in SURNAMES) or not _opens_word(words, index):
            continue
        if form in SURNAMES and (last := _title_end(words, index)):
            # 한, 이 and 전 are also determiners, so they count only once someone of that surname was named.
            if words.tags[index] == "NNP" or form in surnames:
                spans.append((index, last))
        elif (last := _full_name_end(words, index)) is not None:
            name = words.text((index, last))
            surnames |= {name[:1], name[:2]}
            spans.append((index, last))
        elif words.tags[index] == "NNP" and len(form) == 3:
            surnames.add(form[0])
    return spans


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
        stems = _stems(words, index) if words.tags[index] in NOUN_TAGS and words.tags[index] != "XSN" else []
        if stems:
            yield stems
        index = stems[-1][1] + 1 if stems else index + 1


def _stems(words: Words, start: int) -> list[Span]:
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
    stems = _stems(words, noun)
    if (
        not stems
        or words.sentences[noun] != words.sentences[first]
        or words.forms[noun] in ("때문", "중", "후", "뒤", "외", "밖")
    ):
        return []
    return [(first, stems[0][1])]


def _opens_word(words: Words, index: int) -> bool:
    return bool(words.spaced[index]) or words.tags[index - 1].startswith("SS") or words.tags[index - 1] == "SP"


def _title_end(words: Words, surname: int) -> int | None:
    start = surname + 1
    if start < len(words) and words.forms[start] in TITLE_PREFIXES | {"모"}:
        start += 1
    stems = _stems(words, start)
    if not stems or words.sentences[start] != words.sentences[surname]:
        return None
    first, last = stems[0]
    if is_title("".join(words.forms[first : last + 1])) and (words.spaced[first] or words.tags[surname] == "NNP"):
        return last
    return None


def _full_name_end(words: Words, first: int) -> int | None:
    """Kiwi may cut an unknown name into pieces of any tag, so this reads the syllables."""
    last = first
    while last + 1 < min(len(words), first + 4) and not words.spaced[last + 1]:
        if words.tags[last + 1][0] == "S" or is_title(words.forms[last + 1]):
            break
        last += 1
    name = words.text((first, last))
    tags = words.tags[first : last + 1]
    length = len(name) - (name[:2] in SURNAMES)
    if not (tags == ["NNP"] and length in (2, 3)) and not (length == 3 and "NNP" in tags and tags[-1][0] != "J"):
        return None
    return last if title_after(words, last) else None


def _is_proper(words: Words, stem: Span) -> bool:
    tags = words.tags[stem[0] : stem[1] + 1]
    return "NNP" in tags or (tags[0] == "SL" and words.document.text[words.starts[stem[0]]].isupper())


def _is_date(words: Words, stem: Span) -> bool:
    return words.tags[stem[0]] == "SN" and "".join(words.forms[stem[0] + 1 : stem[1] + 1]) in DATE_UNITS


def _continues_name(words: Words, stem: Span) -> bool:
    is_regnal = words.tags[stem[0]] == "SN" and words.forms[stem[1]] == "세"
    return is_regnal or _is_proper(words, stem) or words.forms[stem[1]] in NAME_ENDINGS
