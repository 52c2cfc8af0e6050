"""What a mention's own words say about it, in terms that hold for every language."""

from enum import IntEnum, auto
from typing import NamedTuple


class Kind(IntEnum):
    SPEAKER = 0
    WE = auto()
    YOU = auto()
    HE = auto()
    SHE = auto()
    IT = auto()
    THEY = auto()
    THIS = auto()
    SELF = auto()
    """Korean 자신, which takes any person."""
    NAME = auto()
    DEFINITE = auto()
    DEMONSTRATIVE = auto()
    POSSESSED = auto()
    INDEFINITE = auto()
    BARE = auto()
    LIST = auto()

    @property
    def is_pronoun(self) -> bool:
        return self < Kind.NAME


class Inflection(IntEnum):
    PLAIN = 0
    OBJECT = auto()
    POSSESSIVE = auto()
    REFLEXIVE = auto()
    PLURAL = auto()
    TOPIC = auto()
    SUBJECT = auto()


class Profile(NamedTuple):
    kind: Kind
    inflection: Inflection
    key: str
    """Equal for mentions that are worded alike, whatever their determiners and case."""
    head: str
    head_word: int
    content: tuple[str, ...] = ()
    """Its content words."""
    name: tuple[str, ...] = ()
    """The words of its proper name, without titles."""
    title: str = ""
