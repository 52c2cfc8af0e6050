"""Choosing each mention's entity, from left to right: by rule where one applies, else by the network's scores."""

import numpy as np
from scipy.special import softmax

from textseam.arrays import Bools, Floats, Ints
from textseam.coreference.english_binding import may_look_ahead, own_subject
from textseam.coreference.english_names import EnglishNames
from textseam.coreference.korean_names import name_links
from textseam.coreference.korean_phrases import phrase_links
from textseam.coreference.links import Link
from textseam.coreference.memory import EntityMemory
from textseam.coreference.mentions import ROLES, Mentions
from textseam.coreference.pairs import NOTHING
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.scoring import Shortlists
from textseam.coreference.types import TYPES, EntityType
from textseam.coreference.voices import Voices
from textseam.inference.call import current_call

_ODDS = 0.8
"""A mention joins its best entity if that is at least this likely, relative to its being new."""
_PRONOUN_PENALTY, _NEUTER_PENALTY = 2.0, 0.5
"""Taken off the score of a pronoun being new. Training passages often open mid-story; whole documents do not."""
_BINDING_BONUS = 2.0
_IF_IT_MAY_LOOK_AHEAD = 0.65
_FADED_SENTENCES = 150
"""Only a name or a narrator is remembered for longer."""
_IMPERSONAL = [TYPES.index(kind) for kind in TYPES if kind not in (EntityType.PERSON, EntityType.OTHER)]
_NEGLIGIBLE, _WORTH_BARRING = 0.004, 0.01


def link_mentions(mentions: Mentions, shortlists: Shortlists, voices: Voices, use_rules: bool) -> list[Link]:
    ruled = {link.mention: link for link in voices.links}
    if use_rules and mentions.discourse.is_korean:
        ruled = {link.mention: link for link in (*name_links(mentions), *phrase_links(mentions))} | ruled
    chances = _chances(mentions, shortlists)
    eligible = _best_of_rivals(mentions, chances[:, 0])
    if use_rules and mentions.discourse.is_korean:  # the network has learned only the Korean phrases for people
        is_phrase = np.isin(mentions.kinds, (Kind.DEMONSTRATIVE, Kind.POSSESSED, Kind.NAME))
        eligible &= ~is_phrase | (mentions.types == TYPES.index(EntityType.PERSON))
    memory, links = EntityMemory(mentions, voices.speakers), []
    names = EnglishNames(mentions) if use_rules and not mentions.discourse.is_korean else None
    for index in range(len(mentions)):
        if index % 1024 == 0:
            current_call().check()
        link = ruled.get(index)
        if link is None and eligible[index] and index not in voices.settled:
            subject = own_subject(mentions, index) if names else None
            if subject is not None or chances[index, 0] < 1 / (1 + _ODDS):
                antecedents = shortlists.antecedents[index].tolist()
                link = _best_entity(memory, index, antecedents, chances[index].tolist(), subject)
            if link and names and may_look_ahead(mentions, index):  # links only point back
                link = link._replace(confidence=min(link.confidence, _IF_IT_MAY_LOOK_AHEAD))
        recalled = names.recall(index) if names and eligible[index] else None
        if link is not None:
            # A name that so far has joined only pronouns may still be one that was heard before.
            if recalled and (recalled.confidence < 0.5 or memory.is_named(link.antecedent)):
                recalled = None
            memory.join(link.mention, link.antecedent)
            links.append(link)
        if recalled and memory.may_join(index, recalled.antecedent):
            memory.join(index, recalled.antecedent)
            links.append(recalled)
    return links


def _chances(mentions: Mentions, shortlists: Shortlists) -> Floats:
    """Column 0 is the probability of having no antecedent."""
    antecedents = shortlists.antecedents
    lasting = (mentions.kinds == Kind.NAME) | ((mentions.kinds == Kind.SPEAKER) & (mentions.quotations == 0))
    faded = (mentions.sentences[antecedents] < mentions.sentences[:, None] - _FADED_SENTENCES) & ~lasting[antecedents]
    is_singular = np.isin(mentions.kinds, (Kind.HE, Kind.SHE))
    is_plural = np.isin(mentions.kinds, (Kind.WE, Kind.LIST)) | (
        (mentions.inflections == Inflection.PLURAL) & (mentions.kinds != Kind.NAME)
    )
    is_impersonal = np.isin(mentions.stated_types, _IMPERSONAL)
    barred = faded | (is_singular[:, None] & (is_plural | is_impersonal)[antecedents])
    is_neuter = np.isin(mentions.kinds, (Kind.IT, Kind.THEY)) & (not mentions.discourse.is_korean)
    is_bound = (is_neuter & (mentions.inflections == Inflection.POSSESSIVE)) | (mentions.kinds == Kind.SELF)
    is_referring = is_neuter & (mentions.candidates.roles[:, ROLES.index("expl")] < 0.2)
    being_new = -np.select([is_singular | is_bound, is_referring], [_PRONOUN_PENALTY, _NEUTER_PENALTY], 0).astype(
        np.float32
    )
    scores = shortlists.scores + (_korean_leanings(mentions, antecedents) if mentions.discourse.is_korean else 0)
    chances: Floats = softmax(np.column_stack([being_new, np.where(barred, NOTHING, scores)]), axis=1)
    return chances


def _korean_leanings(mentions: Mentions, antecedents: Ints) -> Floats:
    """그 wants a name that is a person's, and 자신 the topic or a subject of its own sentence."""
    person = TYPES.index(EntityType.PERSON)
    personal = np.where(mentions.stated_types < 0, mentions.type_chances[:, person], mentions.stated_types == person)
    fitness = np.where(mentions.kinds == Kind.NAME, np.log(personal + 0.02), 0)[antecedents]
    is_local = mentions.sentences[antecedents] == mentions.sentences[:, None]
    binds = is_local & (mentions.inflections >= Inflection.TOPIC)[antecedents] & (mentions.kinds == Kind.SELF)[:, None]
    leanings: Floats = np.isin(mentions.kinds, (Kind.HE, Kind.SHE))[:, None] * fitness + _BINDING_BONUS * binds
    return leanings


def _best_of_rivals(mentions: Mentions, newness: Floats) -> Bools:
    """Of the spans that share a head word, only the one likeliest to have an antecedent may take one."""
    heads = np.where(mentions.kinds == Kind.LIST, -1 - mentions.firsts, mentions.head_words)
    order = np.lexsort((newness, heads))
    best = np.zeros(len(mentions), bool)
    best[order[np.diff(heads[order], prepend=heads.min() - 1) > 0]] = True
    return best


def _best_entity(
    memory: EntityMemory, index: int, antecedents: list[int], chances: list[float], subject: int | None
) -> Link | None:
    """An entity's probability is the sum over its mentions. Entities that the memory bars give theirs up."""
    # The "I" of its own quotation may have joined it already, and is no antecedent.
    if excluded := [other for other in (index if memory.has_company(index) else None, subject) if other is not None]:
        roots = set(map(memory.root, excluded))
        kept = [True, *(memory.root(antecedent) not in roots for antecedent in antecedents)]
        chances = (np.multiply(chances, kept) / max(np.dot(chances, kept), 1e-30)).tolist()
    totals: dict[int, float] = {}
    closest: dict[int, int] = {}
    for chance, antecedent in sorted(zip(chances[1:], antecedents, strict=True), reverse=True):
        if chance < _NEGLIGIBLE:
            break
        root = memory.root(antecedent)
        totals[root] = totals.get(root, 0.0) + chance
        closest.setdefault(root, antecedent)
    likely = {root: total for root, total in totals.items() if total >= _WORTH_BARRING}
    allowed = {root: total for root, total in likely.items() if memory.may_join(index, closest[root])}
    best = max(allowed, key=allowed.__getitem__, default=None)
    if best is None or allowed[best] < max(0.1, _ODDS * chances[0]):
        return None
    remaining = 1 - sum(likely.values()) + sum(allowed.values())
    return Link(index, closest[best], min(1.0, allowed[best] / max(remaining, 0.5)))
