"""Describing a speaker by how they have taken part so far, so that their name changes nothing."""

import hashlib
from dataclasses import dataclass

import numpy as np

from textseam.arrays import Ints

REMEMBERED_SPEAKERS = 8
_RECENCIES = 4
SPEAKER_CODES = 1 + 4 * _RECENCIES
_FADING = 0.99


@dataclass(frozen=True)
class SpeakerMemory:
    opener: int = 0
    """The key of whoever spoke first, who often chairs; 0 before anyone has."""
    recent: tuple[tuple[int, float], ...] = ()
    """Keys with a fading count of their turns, the latest speaker first."""

    def heard(self, name: str) -> tuple[int, "SpeakerMemory"]:
        """This speaker's code (0 for none), and the memory after their turn."""
        if not name:
            return 0, self
        key = int.from_bytes(hashlib.blake2b(name.encode(errors="replace"), digest_size=8).digest()) or 1
        turns = dict(self.recent)
        recency = min(list(turns).index(key), _RECENCIES - 2) if key in turns else _RECENCIES - 1
        own = turns.pop(key, 0.0) + 1
        opener = self.opener or key
        code = 1 + recency + _RECENCIES * ((key == opener) + 2 * (own > max(turns.values(), default=0)))
        recent = [(key, own), *turns.items()][:REMEMBERED_SPEAKERS]
        return code, SpeakerMemory(opener, tuple((who, count * _FADING) for who, count in recent))


def speaker_codes(speakers: list[str] | None, count: int) -> Ints:
    codes, memory = np.zeros(count, np.int64), SpeakerMemory()
    for index, name in enumerate(speakers or []):
        codes[index], memory = memory.heard(name)
    return codes
