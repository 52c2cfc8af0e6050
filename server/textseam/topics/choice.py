"""What every method shares: the room that is left in the answer, and a chosen sentence."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from textseam.arrays import Bools, Floats, Ints

Shares = dict[str, Floats]
"""Each feature's share of every sentence's score."""

# At 2, half a match with the query is worth as much as any other difference between sentences.
_QUERY_PULL = 2.0


@dataclass(frozen=True)
class Pick:
    position: int
    """In the passage that it was chosen from."""
    shares: dict[str, float]

    @staticmethod
    def at(position: int, shares: Shares) -> "Pick":
        return Pick(position, {name: float(values[position]) for name, values in shares.items()})

    @property
    def score(self) -> float:
        return sum(self.shares.values())


@dataclass
class Room:
    sentences: float = math.inf
    characters: float = math.inf

    def take(self, characters: int) -> bool:
        """Make room for one sentence, if it fits."""
        if self.sentences < 1 or characters > self.characters:
            return False
        self.sentences -= 1
        self.characters -= characters
        return True


def total(shares: Shares) -> Floats:
    summed: Floats = np.sum(list(shares.values()), 0)
    return summed


def best_first(scores: Floats) -> list[int]:
    """The earlier sentence wins a tie."""
    return list(np.argsort(-scores, kind="stable").tolist())


def choose_highest(shares: Shares, characters: Ints, room: Room) -> list[Pick]:
    return [Pick.at(position, shares) for position in best_first(total(shares)) if room.take(characters[position])]


def steered(shares: Shares, relevance: Floats | None) -> Shares:
    """Add the query's share, on the scale of the others."""
    if relevance is None:
        return shares
    return {**shares, "query": _QUERY_PULL * (np.ptp(total(shares)) or 1.0) * relevance}


def choose_in_tiers(tiers: Ints, room: Room, choose: Callable[[Bools], list[Pick]]) -> list[Pick]:
    """Draw on each tier in turn until a count is met, and rank the picks. A budget of characters is not padded.

    `choose` picks among the sentences that it is given, and counts positions among those.
    """
    picks: list[Pick] = []
    for tier in np.unique(tiers):
        if room.sentences < 1 or (picks and room.sentences == math.inf):
            break
        members = np.flatnonzero(tiers == tier)
        found = sorted(choose(tiers == tier), key=lambda pick: -pick.score)
        # Scores follow ranks, so a later tier is lowered to below the one before.
        excess = max(0.0, found[0].score - picks[-1].score) if picks and found else 0.0
        lowered = {"filtered": -1 - excess} if tier else {}
        picks += [Pick(int(members[pick.position]), pick.shares | lowered) for pick in found]
    return picks
