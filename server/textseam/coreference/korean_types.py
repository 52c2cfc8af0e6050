"""The types of Korean mentions: what their wording proves, and else the network's view over the whole document."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from textseam.arrays import Floats, Ints
from textseam.coreference.korean import is_personal_name
from textseam.coreference.korean_definitions import class_before, defined_type
from textseam.coreference.korean_lexicon import (
    COUNTRIES,
    DATE,
    DESCRIBING_NOUNS,
    HEAD_NOUN_TYPES,
    ORGANIZATION_ENDINGS,
    TITLE_BRACKETS,
    type_of_ending,
)
from textseam.coreference.profiles import Inflection, Kind, Profile
from textseam.coreference.types import TYPES, EntityType
from textseam.coreference.words import Span, Words

_PERSON = TYPES.index(EntityType.PERSON)
_ORGANIZATION_SUFFIX = re.compile(
    "(?:(?<![노동서남북중내])부|청|처|자동차|일보|신문|방송|통신|전력|제철|해운|생명|카드|제과)$"
)
"""After a proper noun only. 노부 ends many Japanese given names, and 동부 is a region."""
_ADDRESS = re.compile(r"\w{2,}[도시군] (?:\w+ )*\w+[시군구읍면동]")
_INANIMATE_DOUBT = 0.2
"""What is left of the odds that a name is a person's, once any one use of it is inanimate."""
_PLACE_SUFFIXES = tuple("항역섬읍")
_WEAK_SUFFIXES = tuple("시구동면리도주현강산")
"""These end people's names too, so they count only where Kiwi sets them apart after a proper noun."""


def read_types(
    words: Words, spans: Sequence[Span], profiles: Sequence[Profile], given: Ints, chances: Floats
) -> tuple[Ints, Floats]:
    """The stated type of each mention or -1, and the probability of each type. A name has one type throughout."""
    stated, chances = given.copy(), chances.copy()
    namesakes = defaultdict(list)
    for index, (span, profile) in enumerate(zip(spans, profiles, strict=True)):
        if stated[index] < 0 and (kind := _evident_type(words, span, profile)):
            stated[index] = TYPES.index(kind)
        if _is_inanimate(words, span):
            chances[index, _PERSON] = 0
        if profile.kind is Kind.NAME:
            namesakes[profile.key].append(index)

    people = (profile.name for profile, kind in zip(profiles, stated.tolist(), strict=True) if kind == _PERSON)
    personal_words = {word for name in people if len(name) > 1 for word in (name[0], name[-1])}
    for key, own in namesakes.items():
        votes = Counter(kind for kind in stated[own].tolist() if kind >= 0)
        if not votes and key in personal_words and chances[own, _PERSON].all():
            votes[_PERSON] = 1
        if len(own) > 1:
            doubt = 1.0 if chances[own, _PERSON].all() else _INANIMATE_DOUBT
            chances[own] = chances[own].mean(0)
            chances[own, _PERSON] *= doubt
        if votes:
            stated[own] = np.where(stated[own] < 0, votes.most_common(1)[0][0], stated[own])
    return stated, chances


def _evident_type(words: Words, span: Span, profile: Profile) -> EntityType | None:
    if profile.kind is Kind.DEMONSTRATIVE:
        return HEAD_NOUN_TYPES.get(profile.head)
    if profile.kind is not Kind.NAME:
        return EntityType.PERSON if profile.kind <= Kind.SHE else None
    if DATE.fullmatch(profile.key.removeprefix("지난해").removeprefix("올해").removeprefix("지난")):
        return EntityType.TIME
    if profile.title and (profile.head != profile.content[-1] or is_personal_name(profile.name[0])):
        return EntityType.PERSON
    if profile.key in COUNTRIES:
        return EntityType.LOCATION
    if profile.title and not COUNTRIES.isdisjoint(words.forms[span[1] + 1 : span[1] + 2]):
        return EntityType.PERSON
    return _type_by_ending(words, span, profile.key) or _type_by_context(words, span, profile)


def _type_by_ending(words: Words, span: Span, key: str) -> EntityType | None:
    if span[0] and words.forms[span[0] - 1] in TITLE_BRACKETS:
        return EntityType.OTHER
    is_proper = len(key) > 2 and (
        "NNP" in words.tags[span[0] : span[1] + 1] or (span[0] == span[1] and key[-1] == "청")
    )
    if key.endswith(ORGANIZATION_ENDINGS) or (is_proper and _ORGANIZATION_SUFFIX.search(key)):
        return EntityType.ORGANIZATION
    if kind := type_of_ending(key):
        return kind
    form, tag = words.forms[span[1]], words.tags[span[1]]
    suffixes = _PLACE_SUFFIXES + (_WEAK_SUFFIXES if words.tags[span[1] - 1] == "NNP" else ())
    is_set_apart = span[1] > span[0] and form in suffixes and words.tags[span[1] - 1] != "SN"
    has_suffix = is_set_apart or (tag == "NNP" and form.endswith(_PLACE_SUFFIXES) and not form.endswith("무역"))
    is_place = len(key) > 2 and has_suffix and not is_personal_name(key)
    return EntityType.LOCATION if is_place or _ADDRESS.fullmatch(words.text(span)) else None


def _type_by_context(words: Words, span: Span, profile: Profile) -> EntityType | None:
    """악단 솔바람; 악단인 솔바람; 솔바람은 … 악단이다."""
    first = span[0]
    describer = words.forms[first - 1] if first and words.tags[first - 1] == "NNG" else ""
    if describer in DESCRIBING_NOUNS and (len(describer) > 1 or words.spaced[first - 1]):
        return DESCRIBING_NOUNS[describer]
    if first > 2 and words.tags[first - 2 : first] == ["VCP", "ETM"] and words.forms[first - 1] == "ᆫ":
        is_whole = words.tags[span[1] + 1 : span[1] + 2] not in (["JKG"], ["NNG"], ["NNP"])
        return class_before(words, first - 2) if is_whole else None
    opens_sentence = not first or words.sentences[first - 1] != words.sentences[first]
    return defined_type(words, first) if opens_sentence and profile.inflection is Inflection.TOPIC else None


def _is_inanimate(words: Words, span: Span) -> bool:
    """A person would take 에게, not 에 or 에서; and nobody moves to one."""
    particle, verb, *_ = [*words.forms[span[1] + 1 : span[1] + 3], "", ""]
    if particle in ("로", "으로"):
        return verb in ("이적", "임대", "이주", "이사", "망명", "옮기", "떠나", "돌아가", "돌아오", "향하")
    return particle in ("에", "에서") and verb not in ("대하", "따르", "의하", "관하", "잇", "비하")
