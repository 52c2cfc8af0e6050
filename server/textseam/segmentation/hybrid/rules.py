"""From separations to cuts: the paper's rule, and ours."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from textseam.arrays import Bools, Floats
from textseam.segmentation.types import HybridOptions, HybridRule


class Calibration(NamedTuple):
    unrelated: tuple[float, ...]
    """The median word, concept and tree similarity where the topic changes."""
    related: tuple[float, ...]
    """The same where it does not."""
    coefficients: tuple[float, ...]
    """Of a logistic regression on `peak_features`."""
    smallest_probability: float


# Fitted on dev documents by `python -m benchmarks.hybrid_rule`.
CALIBRATION = Calibration(
    unrelated=(0.0, 0.013, 0.17),
    related=(0.173, 0.195, 0.2),
    coefficients=(-4.0, 0.87, 0.16, 0.45, -0.57, -0.2, 0.16, -5.15),
    smallest_probability=0.15,
)

# Differences this small are rounding, which must not stand out where the deviation is zero.
_ROUNDING = 1e-9
_FEATURE_REACH = 3
_FAINTEST = 0.1


def decide(separation: Floats, options: HybridOptions, calibration: Calibration = CALIBRATION) -> tuple[Bools, Floats]:
    """The cuts, and for each gap the probability that a paragraph ends there."""
    if not len(separation):
        return np.zeros(0, bool), np.zeros(0)
    probabilities = expit(peak_features(separation, options, calibration) @ calibration.coefficients)
    if options.window > 1:
        probabilities[[0, -1]] = 0  # a block of one sentence resembles little, whatever its topic
    cuts = stands_out(separation, options.range, options.threshold)
    if options.rule is HybridRule.PEAK:
        before, after = _neighbours(probabilities, options.range)
        outdone = (before >= probabilities[:, None]).any(axis=1) | (after > probabilities[:, None]).any(axis=1)
        cuts &= ~outdone & (probabilities >= calibration.smallest_probability)
    return cuts, probabilities


def stands_out(separation: Floats, reach: int, threshold: float) -> Bools:
    """The paper's rule: above the mean of `reach` gaps on each side, by over `threshold` of their deviations."""
    if len(separation) < 2:
        return np.zeros(len(separation), bool)
    neighbours = np.hstack(_neighbours(separation, reach))
    excess = separation - np.nanmean(neighbours, axis=1) - threshold * np.nanstd(neighbours, axis=1)
    return np.asarray(excess > _ROUNDING)


def peak_features(separation: Floats, options: HybridOptions, calibration: Calibration) -> Floats:
    """A change of topic leaves a deep and even valley of similarity: describe its floor, its sides and their tilt."""
    weights = part_weights(options)
    unrelated, related = weights @ calibration.unrelated, weights @ calibration.related
    level = np.log(np.maximum(0, (1 - separation - unrelated) / (related - unrelated)) + _FAINTEST)
    before, after = (np.where(np.isnan(side), level[:, None], side) for side in _neighbours(level, _FEATURE_REACH))
    return np.column_stack([level, before + after, np.abs(before - after), np.ones(len(level))])


def part_weights(options: HybridOptions) -> Floats:
    """The shares of words, concepts and trees."""
    weights = np.array([options.word_weight, options.concept_weight, options.tree_weight], np.float64)
    weights /= weights.max()  # so that their sum cannot overflow
    weights /= weights.sum()
    return weights


def _neighbours(values: Floats, reach: int) -> tuple[Floats, Floats]:
    """The `reach` values before each one and after it, nearest first, with NaN beyond the document's edges."""
    windows = sliding_window_view(np.pad(values, reach, constant_values=np.nan), 2 * reach + 1)
    return windows[:, reach - 1 :: -1], windows[:, reach + 1 :]
