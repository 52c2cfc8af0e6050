"""The entity memory: what is known of each entity so far, which decides who may still join it."""

from dataclasses import dataclass

from textseam.coreference.english import FEMALE_TITLES, MALE_TITLES
from textseam.coreference.korean_names import is_surname
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Kind, Profile
from textseam.coreference.types import EntityType

_TITLE_GENDERS = dict.fromkeys(MALE_TITLES, Kind.HE) | dict.fromkeys(FEMALE_TITLES, Kind.SHE)


@dataclass(slots=True)
class _Entity:
    latest: int
    named: int | None
    """The mention with its fullest name."""
    gender: Kind | None
    speaker: str


class EntityMemory:
    """A union-find over mentions. An entity is known by its root."""

    def __init__(self, mentions: Mentions, speakers: dict[int, str]) -> None:
        self._mentions, self._speakers = mentions, speakers
        self._parents = list(range(len(mentions)))
        self._entities: dict[int, _Entity] = {}

    def root(self, mention: int) -> int:
        while (parent := self._parents[mention]) != mention:
            self._parents[mention] = mention = self._parents[parent]
        return mention

    def join(self, mention: int, antecedent: int) -> None:
        own_root, root = self.root(mention), self.root(antecedent)
        if own_root == root:
            return
        own, entity = self._entity(own_root), self._entity(root)
        names = [index for index in (entity.named, own.named) if index is not None]
        self._entities[root] = _Entity(
            max(own.latest, entity.latest),
            max(names, key=lambda index: len("".join(self._mentions.profiles[index].name)), default=None),
            entity.gender or own.gender,
            entity.speaker or own.speaker,
        )
        self._entities.pop(own_root, None)
        self._parents[own_root] = root

    def has_company(self, mention: int) -> bool:
        return self.root(mention) in self._entities

    def is_named(self, mention: int) -> bool:
        return self._entity(self.root(mention)).named is not None

    def may_join(self, mention: int, antecedent: int) -> bool:
        """False if that would give one entity two genders, two speakers or two people's names, or nest it in itself."""
        m, own, entity = self._mentions, self._entity(self.root(mention)), self._entity(self.root(antecedent))
        if own.gender and entity.gender and own.gender is not entity.gender:
            return False
        if own.speaker and entity.speaker and own.speaker != entity.speaker:
            return False
        if entity.latest < mention and m.spans[entity.latest][1] >= m.spans[mention][0]:
            return False
        if own.named is None or entity.named is None:
            return True
        name, other = m.profiles[own.named], m.profiles[entity.named]
        if m.discourse.is_korean:  # the rules have compared these names already
            return not is_surname(name) and (name.key in other.key or other.key in name.key)
        if m.initials[own.named] == m.initials[entity.named] and 1 in (len(name.name), len(other.name)):
            return True
        if EntityType.PERSON in (m.type_of(own.named), m.type_of(entity.named)):
            return _may_be_one_person(name, other)
        return not set(name.name).isdisjoint(other.name) or m.profiles[antecedent].kind is Kind.NAME

    def _entity(self, root: int) -> _Entity:
        if root in self._entities:
            return self._entities[root]
        profile = self._mentions.profiles[root]
        gender = profile.kind if profile.kind in (Kind.HE, Kind.SHE) else _TITLE_GENDERS.get(profile.title)
        return _Entity(
            root,
            root if profile.kind is Kind.NAME else None,
            gender,
            self._speakers.get(root, ""),
        )


def _may_be_one_person(name: Profile, other: Profile) -> bool:
    """Every word of the shorter name is in the longer, or shortens a word of it: J. Smith, Tim for Timothy."""
    short, long = sorted((name.name, other.name), key=len)
    return all(any(_shortens(word, full) or _shortens(full, word) for full in long) for word in short)


def _shortens(word: str, full: str) -> bool:
    return word == full or (full.startswith(word.rstrip(".")) and (len(word) <= 2 or len(full) - len(word) > 1))
