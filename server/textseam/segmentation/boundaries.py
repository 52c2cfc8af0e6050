"""What every method says about a document: which gaps to cut, and how sure it is. Gap i precedes sentence i + 1."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from textseam.arrays import Bools, Floats, Ints
from textseam.segmentation.types import Granularity

_WORTH_A_FINE_CUT, _WORTH_A_COARSE_CUT = 0.15, 0.7


@dataclass(frozen=True)
class Boundaries:
    cuts: Bools
    probabilities: Floats
    strengths: Floats
    """From 0 to 1. They rank the gaps when more or fewer cuts are wanted."""

    @classmethod
    def ranked_by_probability(cls, cuts: Bools, probabilities: Floats) -> "Boundaries":
        return cls(cuts, probabilities, probabilities)

    @classmethod
    def none(cls, gap_count: int) -> "Boundaries":
        return cls(*(np.zeros(max(0, gap_count), kind) for kind in (bool, float, float)))

    def placed(self, gaps: Ints, gap_count: int) -> "Boundaries":
        """These verdicts at `gaps` of a longer document, whose other gaps are no boundaries."""
        longer = Boundaries.none(gap_count)
        longer.cuts[gaps], longer.probabilities[gaps], longer.strengths[gaps] = (
            self.cuts,
            self.probabilities,
            self.strengths,
        )
        return longer

    def strongest(self, count: int) -> "Boundaries":
        cuts = np.zeros_like(self.cuts)
        cuts[np.lexsort((-self.strengths, ~self.cuts))[:count]] = True
        return replace(self, cuts=cuts)

    def at(self, granularity: Granularity) -> "Boundaries":
        count = int(self.cuts.sum())
        if granularity is Granularity.COARSE:
            # Of an odd number, the middle cut stays only if it is strong.
            return self.strongest(
                count // 2 + bool(count % 2 and np.median(self.strengths[self.cuts]) >= _WORTH_A_COARSE_CUT)
            )
        if granularity is Granularity.FINE:
            # A gap of no strength is barred, as after a heading, and must not be cut to make up the number.
            open_gaps = int((self.cuts | (self.strengths > 0)).sum())
            return self.strongest(min(2 * count, open_gaps) or int((self.strengths >= _WORTH_A_FINE_CUT).any()))
        return self

    def without(self, barred: Bools) -> "Boundaries":
        return Boundaries(self.cuts & ~barred, self.probabilities * ~barred, self.strengths * ~barred)

    @property
    def gains(self) -> Floats:
        """What the search earns by cutting each gap: positive for `cuts`, and a cost for the rest."""
        return np.where(self.cuts, 1 + 4 * self.strengths, np.log(self.strengths + 1e-5) - 0.5).astype(np.float64)


def calibrated(scores: Floats, slope_and_shift: Sequence[float]) -> Floats:
    """Platt scaling, with the two numbers that training fitted on dev data."""
    probabilities: Floats = expit(slope_and_shift[0] * scores + slope_and_shift[1])
    return probabilities
