"""Linking Korean names by rule: repeats, surnames with titles, parts, short forms and bracketed aliases."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from textseam.coreference.korean import after_bracket
from textseam.coreference.korean_lexicon import HONORIFICS, SURNAMES, TITLE_PREFIXES
from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Kind, Profile
from textseam.coreference.types import EntityType

_REMEMBERED = 24
"""How many names are kept under one surname, word or first syllable."""
_HEREAFTER = re.compile(
    r"이하[ ,]*[‘'“\"「]?([^’'”\"」),]+?)[’'”\"」]?(?: ?(?:이?라고?|으?로) (?:한다|함|칭함))?\s*[),]"
)
_SURE, _LIKELY, _PLAUSIBLE, _TOSS_UP = 0.97, 0.9, 0.7, 0.45


@dataclass(eq=False)
class _Named:
    """One entity, under its fullest name."""

    key: str
    parts: tuple[str, ...]
    type: EntityType
    latest: int
    titles: set[str] = field(default_factory=set)


def name_links(mentions: Mentions) -> Iterator[Link]:
    names = _Names(mentions)
    for index, profile in enumerate(mentions.profiles):
        if profile.kind is Kind.NAME and (link := names.add(index, profile)):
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

    def add(self, index: int, profile: Profile) -> Link | None:
        kind = self._mentions.type_of(index)
        key = profile.key if is_surname(profile) else "".join(filter(str.isalnum, "".join(profile.name))) or profile.key
        named, confidence = self._find(key, profile, kind)
        link = None
        if named is None:
            named = self._by_key[key] = _Named(key, profile.name, kind, index)
            if not is_surname(profile):
                self._by_initial[key[:1]].append(named)
                for part in set(profile.name):
                    self._by_part[part].append(named)
        else:
            link, named.latest = Link(index, named.latest, confidence), index
            if not is_surname(profile):
                self._by_key[key] = named
        if profile.title and profile.title not in HONORIFICS:
            named.titles.add(profile.title)
        if kind is not EntityType.TIME:
            self._by_key.update(dict.fromkeys(self._aliases(index, key), named))
        return link

    def _find(self, key: str, profile: Profile, kind: EntityType) -> tuple[_Named | None, float]:
        if is_surname(profile):
            named, confidence = self._bearer(profile)
            return (named, confidence) if named else (self._by_key.get(key), _LIKELY)
        known = self._by_key.get(key)
        if known and (known.key == key or kind is not EntityType.PERSON):
            return known, _SURE
        if kind is EntityType.TIME:
            return None, 0.0
        fuller = [other for other in self._by_part.get(profile.name[-1], ()) if _shares_name(profile, kind, other)]
        if not fuller and not known and kind is EntityType.ORGANIZATION:
            fuller = [other for other in self._by_initial.get(key[:1], ()) if _is_short_for(key, other)]
        if not fuller:
            return known, _SURE
        certainty = _LIKELY if kind is EntityType.PERSON else _PLAUSIBLE
        return max(fuller, key=lambda other: other.latest), certainty if len(fuller) == 1 else _TOSS_UP

    def _bearer(self, profile: Profile) -> tuple[_Named | None, float]:
        """Who of that surname has that title. Someone known by another title is taken to be someone else."""
        surname, title = profile.name[0], profile.title
        people = [
            other
            for other in self._by_initial.get(surname[0], ())
            if other.type is EntityType.PERSON
            and other.key.startswith(surname)
            and 1 <= len(other.key) - len(surname) <= 2
        ]
        titled = [other for other in people if any(_same_title(title, own) for own in other.titles)]
        untitled = [other for other in people if not other.titles]
        for group, confidence in ((titled, _SURE), (untitled, _LIKELY), (people * (title in HONORIFICS), _PLAUSIBLE)):
            if group:
                return max(group, key=lambda other: other.latest), confidence if len(group) == 1 else _TOSS_UP
        return None, 0.0

    def _aliases(self, index: int, key: str) -> list[str]:
        """What a bracket after the name says it will be called: (이하 공정위), (KAIST), (전경련)."""
        words, last = self._mentions.words, self._mentions.spans[index][1]
        end = after_bracket(words, last + 1)
        if end == last + 1:
            return []
        aside = words.text((last + 1, end - 1)).lower()
        if found := _HEREAFTER.search(aside):
            return ["".join(filter(str.isalnum, found[1]))]
        aliases = ["".join(filter(str.isalnum, piece)) for piece in re.split("[,·]", aside)]
        return [
            alias
            for alias in aliases
            if len(alias) > 1
            and alias not in self._by_key
            and not any(map(str.isdigit, alias[:1]))
            and (alias.isascii() != key.isascii() or _is_subsequence(alias, key) or _is_subsequence(key, alias))
        ]


def _shares_name(profile: Profile, kind: EntityType, other: _Named) -> bool:
    own, others = set(profile.name), set(other.parts)
    if kind is EntityType.PERSON:
        return other.type is kind and (own < others or others < own)
    return other.type is kind and kind is not EntityType.LOCATION and own < others


def _is_short_for(key: str, other: _Named) -> bool:
    """국토부 for 국토교통부, 공정위 for 공정거래위원회, 한전 for 한국전력공사, 삼성 for 삼성전자."""
    if other.type is not EntityType.ORGANIZATION or not 2 <= len(key) < len(other.key) or key.isascii():
        return False
    return _is_subsequence(key, other.key)


def _is_subsequence(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def _same_title(short: str, full: str) -> bool:
    """실장 is 정책실장, and 대표 is 대표이사; but 회장 is not 부회장."""
    return (
        (full.endswith(short) and not full.endswith("부" + short))
        or short.endswith(full)
        or full == short + "이사"
        or full == short
    )
