"""From separations to cuts: the paper's rule, and ours."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.special import expit

from textseam.arrays import Bools, Floats
from textseam.segmentation.types import HybridOptions, HybridRule

# Differences this small are rounding, which must not stand out where the deviation is zero.
_ROUNDING = 1e-9


def decide(separation: Floats, options: HybridOptions) -> tuple[Bools, Floats]:
    """The cuts, and for each gap the probability that a paragraph ends there."""
    cuts = stands_out(separation, options.range, options.threshold)
    probabilities = expit(40 * (separation - 0.95))
    return cuts & (probabilities > 0.5) if options.rule is HybridRule.PEAK else cuts, probabilities


def stands_out(separation: Floats, reach: int, threshold: float) -> Bools:
    """The paper's rule: above the mean of `reach` gaps on each side, by over `threshold` of their deviations."""
    if len(separation) < 2:
        return np.zeros(len(separation), bool)
    neighbours = np.hstack(_sides(separation, reach))
    excess = separation - np.nanmean(neighbours, axis=1) - threshold * np.nanstd(neighbours, axis=1)
    return np.asarray(excess > _ROUNDING)


def _sides(values: Floats, reach: int) -> tuple[Floats, Floats]:
    """The `reach` values before each one and after it, with NaN beyond the document's edges."""
    windows = sliding_window_view(np.pad(values, reach, constant_values=np.nan), 2 * reach + 1)
    return windows[:, :reach], windows[:, reach + 1 :]
