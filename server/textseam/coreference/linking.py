"""Choosing each mention's entity, from left to right: by rule where one applies, else by the network's scores."""

import numpy as np
from scipy.special import softmax

from textseam.arrays import Bools, Floats
from textseam.coreference.english_names import EnglishNames
from textseam.coreference.korean_names import name_links
from textseam.coreference.korean_phrases import phrase_links
from textseam.coreference.links import Link
from textseam.coreference.memory import EntityMemory
from textseam.coreference.mentions import ROLES, TYPES, Mentions
from textseam.coreference.pairs import NOTHING
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.scoring import Shortlists
from textseam.coreference.types import EntityType
from textseam.coreference.voices import Voices
from textseam.inference.call import current_call

_ODDS = 0.8
"""A mention joins its best entity if that is at least this likely, relative to its being new."""
_PRONOUN_PENALTY, _NEUTER_PENALTY = 2.0, 0.5
"""Taken off the score of a pronoun being new. Training passages often open mid-story; whole documents do not."""
_FADED_SENTENCES = 150
"""Only a name or a narrator is remembered for longer."""
_IMPERSONAL = [TYPES.index(kind) for kind in TYPES if kind not in (EntityType.PERSON, EntityType.OTHER)]
_NEGLIGIBLE = 0.004


def link_mentions(mentions: Mentions, shortlists: Shortlists, voices: Voices, use_rules: bool) -> list[Link]:
    ruled = {link.mention: link for link in voices.links}
    if use_rules and mentions.discourse.is_korean:
        ruled = {link.mention: link for link in (*name_links(mentions), *phrase_links(mentions))} | ruled
    chances = _chances(mentions, shortlists)
    eligible = _best_of_rivals(mentions, chances[:, 0])
    if use_rules and mentions.discourse.is_korean:  # the network has learned only the Korean phrases for people
        is_phrase = np.isin(mentions.kinds, (Kind.DEMONSTRATIVE, Kind.POSSESSED))
        eligible &= ~is_phrase | (mentions.types == TYPES.index(EntityType.PERSON))
    memory, links = EntityMemory(mentions, voices.speakers), []
    names = EnglishNames(mentions) if use_rules and not mentions.discourse.is_korean else None
    for index in range(len(mentions)):
        if index % 1024 == 0:
            current_call().check()
        link = ruled.get(index)
        if link is None and eligible[index] and index not in voices.settled and chances[index, 0] < 1 / (1 + _ODDS):
            link = _best_entity(memory, index, shortlists.antecedents[index].tolist(), chances[index].tolist())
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
    chances: Floats = softmax(np.column_stack([being_new, np.where(barred, NOTHING, shortlists.scores)]), axis=1)
    return chances


def _best_of_rivals(mentions: Mentions, newness: Floats) -> Bools:
    """Of the spans that share a head word, only the one likeliest to have an antecedent may take one."""
    heads = np.where(mentions.kinds == Kind.LIST, -1 - mentions.firsts, mentions.head_words)
    order = np.lexsort((newness, heads))
    best = np.zeros(len(mentions), bool)
    best[order[np.diff(heads[order], prepend=heads.min() - 1) > 0]] = True
    return best


def _best_entity(memory: EntityMemory, index: int, antecedents: list[int], chances: list[float]) -> Link | None:
    """An entity's probability is the sum over its mentions. Entities that the memory bars give theirs up."""
    if memory.has_company(index):  # the "I" of its quotation has joined it, and is no antecedent
        chances = [
            chances[0],
            *(
                0.0 if memory.root(a) == memory.root(index) else c
                for a, c in zip(antecedents, chances[1:], strict=True)
            ),
        ]
        chances = (np.array(chances) / max(sum(chances), 1e-30)).tolist()
    totals: dict[int, float] = {}
    closest: dict[int, int] = {}
    for chance, antecedent in sorted(zip(chances[1:], antecedents, strict=True), reverse=True):
        if chance < _NEGLIGIBLE:
            break
        root = memory.root(antecedent)
        totals[root] = totals.get(root, 0.0) + chance
        closest.setdefault(root, antecedent)
    remaining = 1.0
    for root in sorted(totals, key=totals.__getitem__, reverse=True):
        if totals[root] < max(0.1, _ODDS * chances[0]):
            break
        if memory.may_join(index, closest[root]):
            return Link(index, closest[root], min(1.0, totals[root] / max(remaining, 0.5)))
        remaining -= totals[root]
    return None
