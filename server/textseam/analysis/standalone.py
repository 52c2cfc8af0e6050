"""The edits that let a chunk be read without the chunks before it."""

from bisect import bisect_right
from dataclasses import replace

from textseam.coreference.chains import Chain
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind
from textseam.coreference.resolver import References
from textseam.coreference.rewriting import apply_edits, find_edits, is_english_neuter
from textseam.coreference.types import Edit, EntityType
from textseam.inference.call import current_call
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SizeLimits

_CONFIDENCES = {"en": 0.97, "ko": 0.9}
"""Stricter than a rewrite's: a chunk's reader has no earlier text by which to notice a wrong name.

Korean links are mostly made by rule, and the surest rules for pronouns give 0.95.
"""


def opening_edits(references: References, chains: list[Chain], starts: list[int]) -> list[list[Edit]]:
    """For each chunk, the first pronoun that can be replaced for each entity from an earlier chunk.

    Only sure links count, so a pronoun surely linked to "the doctor" becomes that if the doctor's name is in doubt.
    A pronoun stays if its chunk has named the entity before it.
    """
    mentions = references.mentions
    confidence = _CONFIDENCES[mentions.words.document.language]

    def start_of(member: int) -> int:
        return int(mentions.words.starts[mentions.spans[member][0]])

    numbers = {member: number for number, chain in enumerate(chains) for member in chain.members}
    parts = [part for part in references.chains(confidence) if part.name.bearers and part.members[0] in numbers]
    named_at: dict[tuple[int, int], int] = {}
    for member in sorted({member for chain in (*chains, *parts) for member in chain.name.bearers}, reverse=True):
        named_at[bisect_right(starts, start_of(member)) - 1, numbers[member]] = start_of(member)

    edits: list[list[Edit]] = [[] for _ in starts]
    for edit in find_edits(mentions, parts, confidence, _is_dependable):
        chunk, first = bisect_right(starts, edit.start) - 1, parts[edit.cluster_index].members[0]
        is_known = start_of(first) < starts[chunk]
        is_whole = bisect_right(starts, edit.end - 1) - 1 == chunk
        if is_known and is_whole and named_at.get((chunk, numbers[first]), edit.start) >= edit.start:
            edits[chunk].append(replace(edit, cluster_index=numbers[first]))
            named_at[chunk, numbers[first]] = -1
    return edits


def _is_dependable(mentions: Mentions, index: int, chain: Chain) -> bool:
    """English "it" and "they" are often wrong even when sure, unless possessive or for a named body or place."""
    if not is_english_neuter(mentions, index):
        return True
    is_named = chain.name.source >= 0 and mentions.kinds[chain.name.source] == Kind.NAME
    is_actor = is_named and chain.type in (EntityType.ORGANIZATION, EntityType.LOCATION)
    return bool(is_actor or mentions.inflections[index] == Inflection.POSSESSIVE)


def fitting_edits(
    text: str, start: int, end: int, edits: list[Edit], limits: SizeLimits, counter: TokenCounter
) -> list[Edit]:
    """Those edits that keep a chunk within the size maximum. The earliest go first, as they matter most."""

    def fits(chosen: list[Edit]) -> bool:
        current_call().check()
        edited = apply_edits(text, chosen, start, end)
        if limits.max_segment_chars and len(edited) > limits.max_segment_chars:
            return False
        return not limits.max_segment_tokens or int(counter.count([edited])[0]) <= limits.max_segment_tokens

    if not edits or fits(edits):
        return edits
    kept: list[Edit] = []
    for edit in edits:
        if fits([*kept, edit]):
            kept.append(edit)
    return kept
