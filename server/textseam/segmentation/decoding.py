"""From each gap's probability to the cuts that are least likely to put nearby sentences on the wrong side.

A tagger is often sure of a change and unsure of its exact place, most of all in meetings. A threshold on
single gaps would then cut nowhere.
"""

from dataclasses import replace

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.segmentation.boundaries import Boundaries

# Chosen on dev data. The last is how much a cut's own strength counts beside the runs that it falls in.
_REACH, _EVEN_CHANCE, _OWN_WEIGHT = 0.3, 0.52, 0.2
_WIDEST_REACH = 128
_FAINTEST_PEAK = 0.03


def decode(probabilities: Floats, candidates: Bools | None = None) -> Boundaries:
    """The document's own evidence sets the scale: everything is measured in expected segment lengths."""
    length = (len(probabilities) + 1) / (float(probabilities.sum()) + 1)
    strengths = _gathered(probabilities, min(_WIDEST_REACH, _REACH * length))
    if candidates is None:
        candidates = (strengths >= probabilities) & (strengths > _FAINTEST_PEAK)
    peaks = np.flatnonzero(candidates)
    width = min(len(probabilities), max(2, round(length / 2)))
    rewards = _change_within(probabilities, width) - _EVEN_CHANCE
    cuts = np.zeros(len(probabilities), bool)
    cuts[_best_cover(peaks, rewards, width, _OWN_WEIGHT * width * (strengths[peaks] - 0.5))] = True
    return Boundaries(cuts, probabilities, strengths)


def major_cuts(usual: Boundaries, major_probabilities: Floats) -> Boundaries:
    """The usual cuts that best match the major changes: at least a third of them, and at most just over half."""
    major, count = decode(major_probabilities, usual.cuts), int(usual.cuts.sum())
    ranked = replace(major, strengths=major.strengths + usual.cuts)
    most = count // 2 + (count != 2)  # of two cuts, one must go
    return replace(usual, cuts=ranked.strongest(int(np.clip(major.cuts.sum(), count // 3, most))).cuts)


def _gathered(probabilities: Floats, radius: float) -> Floats:
    """Each likely gap draws probability from its neighbours, up to one boundary's worth."""
    side = int(radius)
    pull = 1 - np.abs(np.arange(-side, side + 1)) / radius
    left = np.pad(probabilities.astype(np.float64), side)
    strengths = np.zeros(len(probabilities))
    for gap in np.argsort(-probabilities, kind="stable")[: int(6 * probabilities.sum()) + 4].tolist():
        near = left[gap : gap + 2 * side + 1]
        own, near[side] = near[side], 0
        offered = near * pull
        if taken := min(total := float(offered.sum()), 1 - own) * (own > 0):
            near -= offered * (taken / total)
        # What is drawn counts a little less, so that among sure gaps the surest still comes first.
        strengths[gap] = own + 0.9 * taken
    return strengths + left[side : side + len(probabilities)]


def _change_within(probabilities: Floats, width: int) -> Floats:
    """For each run of `width` gaps, the chance of a change in it: between that of independent and of rival gaps."""
    sums, misses = (
        np.append(0, np.cumsum(terms, dtype=np.float64)) for terms in (probabilities, np.log1p(-0.999 * probabilities))
    )
    chance: Floats = (np.minimum(1, sums[width:] - sums[:-width]) + 1 - np.exp(misses[width:] - misses[:-width])) / 2
    return chance


def _best_cover(peaks: Ints, rewards: Floats, width: int, own_rewards: Floats) -> list[int]:
    """The peaks that earn most. A run of gaps pays its reward once if any cut falls in it."""
    so_far = np.append(0, np.cumsum(rewards))
    before, through = (so_far[(peaks + shift).clip(0, len(rewards))].tolist() for shift in (1 - width, 1))
    gaps: list[int] = peaks.tolist()
    best: list[tuple[float, int]] = []
    far, passed = (0.0, -1), 0  # the best of the chains whose last cut shares no run with the current peak
    for index, own in enumerate(own_rewards.tolist()):
        while gaps[passed] <= gaps[index] - width:
            far, passed = max(far, (best[passed][0], passed)), passed + 1
        near = [(best[other][0] - through[other], other) for other in range(passed, index)]
        earned, previous = max([(far[0] - before[index], far[1]), *near])
        best.append((earned + through[index] + own, previous))
    chain, (_, index) = [], max([(0.0, -1), *((earned, index) for index, (earned, _) in enumerate(best))])
    while index >= 0:
        chain.append(gaps[index])
        index = best[index][1]
    return chain
