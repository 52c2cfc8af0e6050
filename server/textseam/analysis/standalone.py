"""The edits that let a chunk be read without the chunks before it."""

from bisect import bisect_right

from textseam.coreference.chains import Chain
from textseam.coreference.mentions import Mentions
from textseam.coreference.rewriting import apply_edits, find_edits
from textseam.coreference.types import Edit
from textseam.inference.call import current_call
from textseam.segmentation.sizes import TokenCounter
from textseam.segmentation.types import SizeLimits

_CONFIDENCE = 0.9
"""Stricter than a rewrite's: a chunk's reader has no earlier text by which to notice a wrong name."""


def opening_edits(mentions: Mentions, chains: list[Chain], starts: list[int]) -> list[list[Edit]]:
    """For each chunk, the first pronoun that can be replaced for each entity from an earlier chunk.

    A pronoun stays if its chunk has named the entity before it.
    """

    def start_of(member: int) -> int:
        return int(mentions.words.starts[mentions.spans[member][0]])

    named_at: dict[tuple[int, int], int] = {}
    for number, chain in enumerate(chains):
        for member in sorted(chain.name.bearers, reverse=True):
            named_at[bisect_right(starts, start_of(member)) - 1, number] = start_of(member)

    edits: list[list[Edit]] = [[] for _ in starts]
    for edit in find_edits(mentions, chains, _CONFIDENCE):
        chunk = bisect_right(starts, edit.start) - 1
        is_known = start_of(chains[edit.cluster_index].members[0]) < starts[chunk]
        is_whole = bisect_right(starts, edit.end - 1) - 1 == chunk
        if is_known and is_whole and named_at.get((chunk, edit.cluster_index), edit.start) >= edit.start:
            edits[chunk].append(edit)
            named_at[chunk, edit.cluster_index] = -1
    return edits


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
