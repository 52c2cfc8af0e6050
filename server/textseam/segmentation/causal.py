"""Deciding gap by gap without looking back, so that a stream and a one-shot call cut alike."""

from dataclasses import dataclass

import numpy as np

from textseam.arrays import Bools, Floats, Ints
from textseam.segmentation.boundaries import Boundaries, calibrated
from textseam.segmentation.types import Granularity, SegmentOptions


@dataclass(frozen=True)
class CausalRule:
    """Cut where the score reaches a bar that is raised by each cut and then sinks back to `threshold`."""

    threshold: float
    recovery: float = 0.0
    """The share of the raise that is left one sentence later; 0 is a plain threshold."""

    def step(self, score: float, raised: float, allowed: bool = True) -> tuple[bool, float]:
        cut = allowed and score >= self.threshold + raised
        return cut, (1.0 if cut else raised) * self.recovery

    def cuts(self, scores: Floats, offsets: Ints | None = None, shortest: int = 0) -> Bools:
        """With the gaps' offsets, no cut comes sooner than `shortest` characters after the one before."""
        cuts, raised = np.zeros(len(scores), bool), self.recovery  # the first sentence opened a segment
        places, last_cut = [0] * len(scores) if offsets is None else offsets.tolist(), 0
        for gap, (score, place) in enumerate(zip(scores.tolist(), places, strict=True)):
            cut, raised = self.step(score, raised, place - last_cut >= shortest)
            if cut:
                cuts[gap], last_cut = True, place
        return cuts


@dataclass(frozen=True)
class CausalSettings:
    """How training chose to read a causal model's logits."""

    output: list[float]
    """The slope and shift that give the score which thresholds apply to."""
    calibration: list[float]
    """Those that give a probability."""
    rules: dict[str, dict[str, float]]

    def rule(self, granularity: Granularity) -> CausalRule:
        return CausalRule(**self.rules[granularity.name])

    def boundaries(self, logits: Floats, options: SegmentOptions, offsets: Ints | None = None) -> Boundaries:
        """A caller's own threshold is a plain one, as in the papers."""
        rule = self.rule(options.granularity) if options.threshold is None else CausalRule(options.threshold)
        cuts = rule.cuts(calibrated(logits.astype(np.float64), self.output), offsets, options.limits.min_segment_chars)
        return Boundaries.ranked_by_probability(cuts, calibrated(logits, self.calibration))
