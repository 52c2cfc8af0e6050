"""Chains of mentions, made from the links that are confident enough."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from textseam.coreference.links import Link
from textseam.coreference.mentions import Mentions
from textseam.coreference.naming import Name, name_of
from textseam.coreference.profiles import Kind
from textseam.coreference.types import TYPES, Cluster, EntityType, Mention


@dataclass(frozen=True)
class Chain:
    members: list[int]
    confidences: list[float]
    """Of each member's link to the earlier ones."""
    name_confidences: list[float]
    """Of the weakest link between each member and one that bears the name. The links of a chain fail together, so
    their product would undersell a long run of sure ones."""
    type: EntityType
    name: Name

    def cluster(self, mentions: Mentions, given: dict[tuple[int, int], tuple[int, int]]) -> Cluster:
        """`given` holds the caller's own offsets of the spans that the caller supplied."""
        spans = (mentions.spans[member] for member in self.members)
        offsets = (given.get(span) or mentions.words.offsets(span) for span in spans)
        found = [Mention(*pair, confidence) for pair, confidence in zip(offsets, self.confidences, strict=True)]
        return Cluster(self.name.text, self.type, found)


def make_chains(mentions: Mentions, links: list[Link], speakers: dict[int, str]) -> list[Chain]:
    """In order of first mention."""
    from scipy import sparse  # slow to import, and the other tasks can do without it
    from scipy.sparse.csgraph import connected_components

    ends = np.array([link[:2] for link in links], np.int64).reshape(-1, 2)
    graph = sparse.coo_array((np.ones(len(ends)), ends.T), shape=(len(mentions), len(mentions)))
    components = connected_components(graph, directed=False)[1].tolist()
    grouped = defaultdict(list)
    for link in links:
        grouped[components[link.mention]].append(link)
    return sorted((_chain(mentions, own, speakers) for own in grouped.values()), key=lambda chain: chain.members[0])


def _chain(mentions: Mentions, links: list[Link], speakers: dict[int, str]) -> Chain:
    backward: dict[int, float] = {}
    forward: dict[int, float] = {}
    for mention, antecedent, confidence in links:
        backward[max(mention, antecedent)] = max(confidence, backward.get(max(mention, antecedent), 0.0))
        forward[min(mention, antecedent)] = max(confidence, forward.get(min(mention, antecedent), 0.0))
    members = sorted(backward.keys() | forward.keys())
    confidences = [1.0, *(backward[member] if member in backward else forward[member] for member in members[1:])]
    kind = _type(mentions, members)
    name = name_of(mentions, members, kind, next((speakers[member] for member in members if member in speakers), ""))

    sureness = {member: float(member in name.bearers) for member in members}
    for mention, antecedent, confidence in links:
        sureness[mention] = max(sureness[mention], min(confidence, sureness[antecedent]))
    for mention, antecedent, confidence in reversed(links):  # the name may come after the pronoun
        sureness[antecedent] = max(sureness[antecedent], min(confidence, sureness[mention]))
    return Chain(members, confidences, [sureness[member] for member in members], kind, name)


def _type(mentions: Mentions, members: list[int]) -> EntityType:
    """The caller's or a rule's word decides. Else the members vote, and pronouns count for less."""
    stated = mentions.stated_types[members]
    if (stated >= 0).any():
        return TYPES[int(np.bincount(stated[stated >= 0]).argmax())]
    weights = np.where(np.isin(mentions.kinds[members], (Kind.IT, Kind.THEY, Kind.THIS, Kind.SELF)), 0.2, 1.0)
    return TYPES[int((weights @ mentions.type_chances[members]).argmax())]
