"""Linking Korean names by rule: repeats, surnames with titles, parts, short forms and bracketed aliases."""

from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from textseam.coreference.korean import is_personal_name, same_title
from textseam.coreference.korean_aliases import names_the_subject, renamed_before
from textseam.coreference.korean_lexicon import COUNTRIES, HONORIFICS, SURNAMES, TITLE_PREFIXES
from textseam.coreference.korean_short_forms import aliases, is_abridged, squeezed
from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind, Profile
from textseam.coreference.types import EntityType

_REMEMBERED = 24
"""How many names are kept under one surname, word or first syllable."""
_ALIAS_SENTENCES = 3
_PLACE_UNITS = ("시", "군", "특별시", "광역시", "왕국", "제국")
_SURE, _LIKELY, _PLAUSIBLE, _TOSS_UP = 0.97, 0.9, 0.7, 0.45


@dataclass(eq=False)
class _Named:
    """One entity, under its fullest name."""

    key: str
    parts: tuple[str, ...]
    type: EntityType
    latest: int
    is_proper: bool
    count: int = 0
    titles: set[str] = field(default_factory=set)


def name_links(mentions: Mentions) -> Iterator[Link]:
    names, forms = _Names(mentions), mentions.words.forms
    counts = np.bincount(mentions.keys)[mentions.keys]
    for index, profile in enumerate(mentions.profiles):
        # A spelling in brackets that is never used again is a gloss, not a mention.
        is_gloss = counts[index] == 1 and forms[mentions.spans[index][0] - 1] == "(" and not profile.title
        if profile.kind is Kind.NAME and not is_gloss and (link := names.add(index, profile)):
            yield link


def is_surname(profile: Profile) -> bool:
    """Whether a mention is a surname and a title alone: 한 대표, 한 전 대표, 김 모 씨."""
    parts = profile.name
    return bool(profile.title and parts) and parts[0] in SURNAMES and set(parts[1:]) <= TITLE_PREFIXES | {"모"}


class _Names:
    def __init__(self, mentions: Mentions) -> None:
        self._mentions = mentions
        self._by_key: dict[str, _Named] = {}
        self._by_part: defaultdict[str, deque[_Named]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._by_initial: defaultdict[str, deque[_Named]] = defaultdict(lambda: deque(maxlen=_REMEMBERED))
        self._by_last_word: dict[int, _Named] = {}
        self._topic: _Named | None = None

    def add(self, index: int, profile: Profile) -> Link | None:
        kind = self._mentions.type_of(index)
        key = profile.key if is_surname(profile) else squeezed("".join(profile.name)) or profile.key
        key = "대한민국" if key == "한국" else key
        spellings: tuple[str, ...] = (key, key.removesuffix("이"), f"{key}이")  # 지훈 is 지훈이
        if kind is EntityType.LOCATION and key.removesuffix("군") not in COUNTRIES:  # and 대전 is 대전시
            spellings = (
                key,
                *(key.removesuffix(unit) for unit in _PLACE_UNITS),
                *(key + unit for unit in _PLACE_UNITS),
            )
        key = next((spelling for spelling in spellings if spelling in self._by_key), key)
        first, last = self._mentions.spans[index]
        is_proper = not {"NNP", "SL"}.isdisjoint(self._mentions.words.tags[first : last + 1])
        named, confidence = self._find(key, profile, kind, is_proper)
        if named is None:
            named, confidence = self._stated_bearer(first), _LIKELY
        link = None
        if named is None:
            named = self._by_key[key] = _Named(key, profile.name, kind, index, is_proper)
            if not is_surname(profile):
                self._by_initial[key[:1]].append(named)
                for part in set(profile.name):
                    self._by_part[part].append(named)
        else:
            link, named.latest = Link(index, named.latest, confidence), index
            if not is_surname(profile):
                self._by_key[key] = named
            if set(named.parts) < set(profile.name):  # or a namesake would pass for the same person
                for part in set(profile.name) - set(named.parts):
                    self._by_part[part].append(named)
                named.key, named.parts = key, profile.name
        named.count += 1
        self._by_last_word[last] = named
        if profile.inflection is Inflection.TOPIC and not self._mentions.quotations[index]:
            self._topic = named
        if profile.title and profile.title not in HONORIFICS:
            named.titles.add(profile.title)
        if kind is not EntityType.TIME:
            for alias in aliases(self._mentions.words, self._mentions.spans[index][1], key):
                self._by_key.setdefault(alias, named)
        return link

    def _stated_bearer(self, first: int) -> _Named | None:
        """Whose other name the text says this is."""
        words = self._mentions.words
        if (last := renamed_before(words, first)) is not None:
            return self._by_last_word.get(last)
        if self._topic and names_the_subject(words, first):
            sentences = self._mentions.sentences[self._topic.latest], words.sentences[first]
            return self._topic if sentences[1] - sentences[0] <= _ALIAS_SENTENCES else None
        return None

    def _find(self, key: str, profile: Profile, kind: EntityType, is_proper: bool) -> tuple[_Named | None, float]:
        if is_surname(profile):
            named, confidence = self._bearer(profile)
            return (named, confidence) if named else (self._by_key.get(key), _LIKELY)
        known = self._by_key.get(key)
        if known and (known.key == key or kind is not EntityType.PERSON):
            return known, _SURE
        if kind is EntityType.TIME:
            return None, 0.0
        fuller = [
            other for other in self._by_part.get(profile.name[-1], ()) if _shares_name(profile, kind, is_proper, other)
        ]
        if not fuller and not known:
            fuller = [other for other in self._by_initial.get(key[:1], ()) if _is_short_for(key, kind, other)]
            kind = EntityType.ORGANIZATION
        if not fuller:
            return known, _SURE
        is_bare_start = kind is not EntityType.PERSON and fuller[0].key.startswith(key) and len(key) < 3
        certainty = _PLAUSIBLE if is_bare_start else _LIKELY
        return max(fuller, key=lambda other: (other.count, other.latest)), certainty if len(fuller) == 1 else _TOSS_UP

    def _bearer(self, profile: Profile) -> tuple[_Named | None, float]:
        """Who of that surname has that title. Someone known by another title is taken to be someone else."""
        surname, title = profile.name[0], profile.title
        people = [
            other
            for other in self._by_initial.get(surname[0], ())
            if other.type is EntityType.PERSON
            and other.key.startswith(surname)
            and len(other.parts) == 1
            and 1 <= len(other.key) - len(surname) <= 2
        ]
        titled = [other for other in people if any(same_title(title, own) for own in other.titles)]
        untitled = [other for other in people if not other.titles]
        for group, confidence in ((titled, _SURE), (untitled, _LIKELY), (people * (title in HONORIFICS), _PLAUSIBLE)):
            if group:
                return max(group, key=lambda other: other.latest), confidence if len(group) == 1 else _TOSS_UP
        return None, 0.0


def _shares_name(profile: Profile, kind: EntityType, is_proper: bool, other: _Named) -> bool:
    """Whether one name is a part of the other. Common nouns, which a caller may give as entities, never are."""
    own, others = set(profile.name), set(other.parts)
    kinds = {kind, other.type} - {EntityType.OTHER}
    if len(kinds) != 1 or not (own < others or others < own) or not (is_proper or other.is_proper):
        return False
    same_start, same_end = other.parts[0] == profile.name[0], other.parts[-1] == profile.name[-1]
    if kinds == {EntityType.PERSON}:
        is_personal = is_proper or kind is EntityType.PERSON
        return is_personal and (same_end or (own < others and other.type is EntityType.PERSON))
    if kinds == {EntityType.LOCATION}:  # an address ends in the place itself
        return same_end and (is_proper if own < others else other.is_proper) and kind is other.type
    # A club or a firm goes by the start of its name, or by its end unless that is a common noun.
    return own < others and kind is other.type and (same_start or is_proper)


def _is_short_for(key: str, kind: EntityType, other: _Named) -> bool:
    """The plain start of a name counts only if it is an organisation too: 서울 is not 서울대학교."""
    if other.type is not EntityType.ORGANIZATION or key in COUNTRIES or not is_abridged(key, other.key):
        return False
    if other.key.startswith(key):
        return kind is EntityType.ORGANIZATION or (key[-1] in "위대" and len(key) > 2)
    return len(key) <= max(3, len(other.key) - 2) and not (kind is EntityType.PERSON and is_personal_name(key))
