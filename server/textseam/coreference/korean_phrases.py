"""Linking by rule what no usable Korean corpus teaches: 이 회사, 이날, 그곳, and 그 after a name with a title."""

from collections.abc import Iterator

from textseam.coreference.korean import is_personal_name
from textseam.coreference.korean_lexicon import HEAD_NOUN_TYPES, TITLE_BRACKETS, WORK_NOUNS
from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.types import TYPES, EntityType

_MENTIONS_BACK, _SENTENCES_BACK = 80, 3
_DATE_ENDINGS = {"날": "일", "해": "년"}


def phrase_links(mentions: Mentions) -> Iterator[Link]:
    for index, profile in enumerate(mentions.profiles):
        if profile.kind in (Kind.HE, Kind.SHE) and (link := _titled_topic(mentions, index)):
            yield link
        if profile.kind is not Kind.DEMONSTRATIVE:
            continue
        # The network has learned how people are referred to, but has seen few other things.
        is_person = mentions.type_of(index) is EntityType.PERSON
        if not is_person and (link := _by_noun(mentions, index) or _by_type(mentions, index)):
            yield link


def _titled_topic(mentions: Mentions, index: int) -> Link | None:
    """The person whom the last sentences were about, if that is a name with a title."""
    sentence, rivals = mentions.sentences[index], 0
    if mentions.quotations[index]:
        return None
    for other in range(index - 1, max(-1, index - _MENTIONS_BACK), -1):
        profile = mentions.profiles[other]
        is_person = mentions.type_of(other) is EntityType.PERSON and profile.kind in (Kind.NAME, Kind.HE, Kind.SHE)
        if sentence - mentions.sentences[other] > 2:
            break
        if not is_person or mentions.quotations[other]:
            continue
        if profile.inflection < Inflection.TOPIC:
            rivals += profile.kind is Kind.NAME
        elif profile.title and mentions.sentences[other] < sentence:
            beside = (m for m in _earlier(mentions, other) if mentions.sentences[m] == mentions.sentences[other])
            rivals += sum(mentions.stated_types[m] == TYPES.index(EntityType.PERSON) for m in beside)
            return Link(index, other, 0.65 if rivals else 0.95)
        else:
            break
    return None


def _earlier(mentions: Mentions, index: int) -> Iterator[int]:
    for other in range(index - 1, max(-1, index - _MENTIONS_BACK), -1):
        if (
            mentions.profiles[other].kind in (Kind.NAME, Kind.DEMONSTRATIVE)
            and mentions.lasts[other] < mentions.firsts[index]
        ):
            yield other


def _by_noun(mentions: Mentions, index: int) -> Link | None:
    """이 전투 is 백강 전투; or the topic of a sentence that ends "…전투이다"."""
    noun, sentences = mentions.profiles[index].head, mentions.words.document.sentences
    if HEAD_NOUN_TYPES.get(noun) is EntityType.TIME or noun == "곳":
        return None
    definitions = tuple(noun + ending for ending in ("이다", "다", "였다", "이었다"))
    for other in _earlier(mentions, index):
        profile, distance = mentions.profiles[other], mentions.sentences[index] - mentions.sentences[other]
        was_topic = profile.inflection is Inflection.TOPIC and distance > 0
        if was_topic and sentences[mentions.sentences[other]].rstrip(".").endswith(definitions):
            return Link(index, other, 0.9)
        first, last = mentions.spans[other]
        if mentions.words.tags[last + 1] == "VCP" and profile.key != noun:  # a predicate, whose subject is meant
            continue
        if noun in WORK_NOUNS and distance <= _SENTENCES_BACK and mentions.words.forms[first - 1] in TITLE_BRACKETS:
            return Link(index, other, 0.8)
        if profile.key.endswith(noun) and (profile.kind is Kind.NAME or _no_rival_between(mentions, other, index)):
            return Link(index, other, 0.85 if distance <= _SENTENCES_BACK else 0.6)
        if was_topic and profile.kind is Kind.NAME and mentions.type_of(other) is HEAD_NOUN_TYPES.get(noun):
            break
    return None


def _no_rival_between(mentions: Mentions, other: int, index: int) -> bool:
    wanted = HEAD_NOUN_TYPES.get(mentions.profiles[index].head)
    return not any(
        mentions.profiles[between].kind is Kind.NAME
        and mentions.type_of(between) is wanted
        and mentions.inflections[between] >= Inflection.TOPIC
        for between in range(other + 1, index)
    )


def _by_type(mentions: Mentions, index: int) -> Link | None:
    """The nearest name of the noun's type; but in one sentence, a topic or subject goes before the rest."""
    noun = mentions.profiles[index].head
    wanted, earlier = HEAD_NOUN_TYPES.get(noun), list(_earlier(mentions, index))
    key = mentions.keys[index]
    using_the_phrase = {mentions.sentences[other] for other in [index, *earlier] if mentions.keys[other] == key}
    fitting = [
        other
        for other in earlier
        if _may_be(mentions, other, wanted)
        and mentions.profiles[other].kind is Kind.NAME
        and mentions.profiles[other].key.endswith(_DATE_ENDINGS.get(noun, ""))
        and mentions.sentences[index] - mentions.sentences[other] <= _SENTENCES_BACK
        # A sentence would call its own topic 자사 or 자신.
        and (mentions.sentences[other] not in using_the_phrase or mentions.inflections[other] != Inflection.TOPIC)
    ]
    if not fitting:
        return None
    nearest = [other for other in fitting if mentions.sentences[other] == mentions.sentences[fitting[0]]]
    prominent = [other for other in nearest if mentions.inflections[other] >= Inflection.TOPIC]
    if wanted is EntityType.TIME:
        return Link(index, fitting[0], 0.7 if noun in _DATE_ENDINGS else 0.45)
    if wanted is EntityType.ORGANIZATION and len({mentions.keys[other] for other in fitting}) == 1:
        return Link(index, fitting[0], 0.95)
    alone = len({mentions.keys[other] for other in nearest}) == 1
    return Link(index, (prominent or nearest)[0], 0.85 if alone else 0.7 if prominent else 0.45)


def _may_be(mentions: Mentions, index: int, wanted: EntityType | None) -> bool:
    """The network often mistypes a firm that it has never seen, so an untitled subject may be one too."""
    is_unproven = mentions.stated_types[index] < 0 and mentions.inflections[index] >= Inflection.TOPIC
    is_unproven &= not is_personal_name(mentions.profiles[index].key)
    return mentions.type_of(index) is wanted or (wanted is EntityType.ORGANIZATION and bool(is_unproven))
