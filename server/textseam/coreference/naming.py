"""A clean name for a chain, and the phrase that can stand in for its pronouns."""

from dataclasses import dataclass

from textseam.coreference import english
from textseam.coreference.korean_names import is_surname
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.types import EntityType
from textseam.coreference.words import CAPITALISED, SYMBOL, Span, Words

_LONGEST_DESCRIPTION = 7
_ENCLOSING = "\"'“”‘’《》〈〉「」『』<>[]*_, "


@dataclass(frozen=True)
class Name:
    text: str
    phrase: str = ""
    """As it is written inside a sentence, with any article. Empty if the chain has nothing better than a pronoun."""
    is_plural: bool = False
    source: int = -1
    """The mention that it was taken from."""
    bearers: frozenset[int] = frozenset()
    """The mentions that identify the entity as well as the name does. Empty if it has only pronouns."""


def name_of(mentions: Mentions, members: list[int], kind: EntityType, speaker: str) -> Name:
    profiles = mentions.profiles
    if named := [member for member in members if profiles[member].kind is Kind.NAME]:
        name = _korean_name if mentions.discourse.is_korean else _english_name
        return name(mentions, named, kind)
    if speaker:
        voiced = frozenset(member for member in members if profiles[member].kind is Kind.SPEAKER)
        return Name(speaker, speaker, bearers=voiced)
    described = [member for member in members if not profiles[member].kind.is_pronoun]
    if not described:
        plainest = min(
            members,
            key=lambda member: (profiles[member].inflection, mentions.words.forms[mentions.spans[member][0]] == "'s"),
        )
        return Name(mentions.words.text(mentions.spans[plainest]))
    source = min(described, key=lambda member: profiles[member].kind is Kind.DEMONSTRATIVE)
    bearers = frozenset(member for member in described if profiles[member].head == profiles[source].head)
    is_plural = profiles[source].inflection is Inflection.PLURAL or profiles[source].kind is Kind.LIST
    if mentions.discourse.is_korean:
        text = mentions.words.text(mentions.spans[source]).strip(_ENCLOSING)
        is_fit = profiles[source].kind is not Kind.DEMONSTRATIVE and len(text.split()) <= 3
        return Name(text, text if is_fit else "", is_plural, source, bearers)
    text, phrase = _english_description(mentions, source)
    return Name(text, phrase, is_plural or profiles[source].head in english.IRREGULAR_PLURALS, source, bearers)


def _korean_name(mentions: Mentions, named: list[int], kind: EntityType) -> Name:
    """The first name that is more than a surname, unless a later one completes it."""
    profiles = mentions.profiles
    source = min(named, key=lambda member: is_surname(profiles[member]))
    for member in named:
        if kind is EntityType.PERSON and set(profiles[source].name) < set(profiles[member].name):
            source = member
    text = mentions.words.text(mentions.spans[source]).strip(_ENCLOSING)
    if not is_surname(profiles[source]) and len(profiles[source].name) < len(text.split()):
        text = " ".join(text.split()[: len(profiles[source].name)])
    return Name(text, text, profiles[source].key.endswith("들"), source, frozenset(named))


def _english_name(mentions: Mentions, named: list[int], kind: EntityType) -> Name:
    words, profiles = mentions.words, mentions.profiles
    source = max(
        named,
        key=lambda member: (
            min(len(profiles[member].name), 2 if kind is EntityType.PERSON else 4),
            bool(profiles[member].title),
        ),
    )
    profile, (first, last) = profiles[source], mentions.spans[source]
    start, end = english.name_span(words, first, profile.head_word, last)
    if kind is EntityType.PERSON and profile.head_word > start + bool(
        profile.title
    ):  # Ada Byrne of Leeds, but Joan of Arc
        end = profile.head_word
    if words.forms[start] == "the" and start < end:
        start += 1
    if profile.title in words.forms[start:end] and len(profile.name) > 1 and kind is EntityType.PERSON:
        start = words.forms.index(profile.title, start) + 1
    while start < end and words.tags[start] == SYMBOL:
        start += 1
    text = words.text((start, end))
    has_article = start > first and words.forms[start - 1] == "the"
    is_plural = has_article and profile.inflection is Inflection.PLURAL and kind is not EntityType.LOCATION
    return Name(text, f"the {text}" if has_article else text, is_plural, source, frozenset(named))


def _english_description(mentions: Mentions, source: int) -> tuple[str, str]:
    """A phrase without its clauses and appositions; and the same made definite, if it can replace a pronoun."""
    words, profile, (first, last) = mentions.words, mentions.profiles[source], mentions.spans[source]
    if name := _name_in_apposition(words, (profile.head_word, last)):
        return name, name
    last -= profile.inflection is Inflection.POSSESSIVE
    tail = words.forms[profile.head_word + 1 : last + 1]
    keeps_tail = tail[:1] == ["of"] and last - first < _LONGEST_DESCRIPTION and english.PRONOUNS.keys().isdisjoint(tail)
    end = last if keeps_tail and all(map(str.isalnum, tail)) else profile.head_word
    text, opener = words.text((first, end)), words.forms[first]
    if mentions.discourse.is_common_word(opener):
        text = text[:1].lower() + text[1:]

    is_plural = profile.inflection is Inflection.PLURAL or profile.head in english.IRREGULAR_PLURALS
    if end - first >= _LONGEST_DESCRIPTION or opener in english.QUANTIFIERS or profile.head in english.EMPTY_HEADS:
        return text, ""
    if profile.kind is Kind.BARE and not is_plural:  # a verb, a gerund or a mass noun
        return text, ""
    if profile.kind is Kind.INDEFINITE or profile.kind is Kind.DEMONSTRATIVE:
        keeps_opener = opener in ("two", "three") or opener.isdigit()
        return text, "the " + (text if keeps_opener else words.text((first + 1, end)))
    return text, text


def _name_in_apposition(words: Words, span: Span) -> str:
    """Ada Byrne, in "the director, Ada Byrne"."""
    head, last = span
    tags = words.tags[head + 2 : last + 1]
    is_name = words.forms[head + 1 : head + 2] == [","] and bool(tags) and set(tags) == {CAPITALISED}
    return words.text((head + 2, last)) if is_name else ""
