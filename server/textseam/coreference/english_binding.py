"""An object pronoun is not the subject of its own verb, which would take a reflexive: "Ada called and warned her"."""

from textseam.coreference.english import word_set
from textseam.coreference.mentions import ROLES, Mentions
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


def own_subject(mentions: Mentions, index: int) -> int | None:
    """The subject of the verb whose object this pronoun is, where the wording leaves little doubt."""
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
