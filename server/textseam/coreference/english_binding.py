"""What the shape of an English sentence says about a pronoun in it."""

from textseam.coreference.english import word_set
from textseam.coreference.mentions import GENDERS, ROLES, Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.words import SYMBOL

_SUBJECT, _POSSESSOR = ROLES.index("nsubj"), ROLES.index("nmod:poss")
_JOINERS = word_set("and but or then")
# After these a plain pronoun can be the subject: "she looked around her", "he took it with him".
_FREEING = word_set(
    """with about around round behind before beside near above below beneath under over in within on upon by of against
    toward towards past after like than as that who which what when where while if because"""
)
_LONGEST_PREDICATE, _MENTIONS_BACK = 5, 24
_FRONTING = _FREEING | word_set("at during for from to throughout through despite since although though until unlike")
_MENTIONS_AHEAD = 24
_GENDER_OF = {Kind.HE: "male", Kind.SHE: "female", Kind.IT: "neuter", Kind.THEY: "plural"}


def own_subject(mentions: Mentions, index: int) -> int | None:
    """The subject of the verb whose object this pronoun is, where the wording leaves little doubt.

    The pronoun is someone else, or it would be a reflexive: "Ada called and warned her".
    """
    m, words, profile, at = mentions, mentions.words, mentions.profiles[index], mentions.spans[index][0]
    if profile.inflection is not Inflection.OBJECT or profile.kind not in (Kind.HE, Kind.SHE, Kind.THEY):
        return None
    if m.candidates.roles[index, _POSSESSOR] > 0.5:
        return None
    earlier = [
        other
        for other in range(index - 1, max(-1, index - _MENTIONS_BACK), -1)
        if m.sentences[other] == m.sentences[index] and m.lasts[other] < at and m.candidates.logits[other] > 0
    ]
    subjects = (
        o for o in earlier if m.candidates.roles[o, _SUBJECT] > 0.5 and m.inflections[o] != Inflection.POSSESSIVE
    )
    subject = next(subjects, None)
    if subject is None or m.quotations[subject] != m.quotations[index]:
        return None
    start = at
    while start - 1 > m.lasts[subject] and words.forms[start - 1] not in _JOINERS:
        start -= 1
    is_plain = _FREEING.isdisjoint(words.forms[start:at]) and SYMBOL not in words.tags[start:at]
    has_other_object = any(m.lasts[other] >= start for other in earlier)
    return subject if 0 < at - start <= _LONGEST_PREDICATE and is_plain and not has_other_object else None


def may_look_ahead(mentions: Mentions, index: int) -> bool:
    """Whether it is in an opening phrase before a subject that it could stand for: "In her book, Ada says"."""
    m, words, at = mentions, mentions.words, mentions.spans[index][0]
    if m.profiles[index].kind not in _GENDER_OF:
        return False
    first = int(words.sentences.searchsorted(m.sentences[index]))
    if first == at or not (words.forms[first] in _FRONTING or words.forms[first].endswith("ing")):
        return False
    if m.kinds[index] == Kind.IT and m.inflections[index] != Inflection.POSSESSIVE:
        return False
    if any(m.firsts[other] >= first and _is_subject_after_comma(m, other) for other in _nearby(m, index, -1)):
        return False
    later = (other for other in _nearby(m, index, 1) if m.sentences[other] == m.sentences[index])
    subject = next((other for other in later if _is_subject_after_comma(m, other)), None)
    if subject is None or m.profiles[subject].kind.is_pronoun:
        return False
    return bool(m.candidates.genders[subject, GENDERS.index(_GENDER_OF[m.profiles[index].kind])] > 0.2)


def _nearby(mentions: Mentions, index: int, step: int) -> range:
    return range(index, min(len(mentions), max(-1, index + step * _MENTIONS_AHEAD)), step)


def _is_subject_after_comma(mentions: Mentions, index: int) -> bool:
    is_subject = mentions.candidates.roles[index, _SUBJECT] > 0.5 and mentions.candidates.logits[index] > 0
    return bool(is_subject) and mentions.words.forms[mentions.spans[index][0] - 1] == ","
