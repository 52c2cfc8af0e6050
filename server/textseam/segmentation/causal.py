"""Deciding gap by gap without looking back, so that a stream and a one-shot call cut alike."""

from dataclasses import dataclass, replace

import numpy as np

from textseam.arrays import Bools, Floats
from textseam.segmentation.boundaries import Boundaries, calibrated
from textseam.segmentation.types import Granularity


@dataclass(frozen=True)
class CausalRule:
    """Cut where the score reaches a bar that is raised by each cut and then sinks back to `threshold`."""

    threshold: float
    recovery: float = 0.0
    """The share of the raise that is left one sentence later; 0 is a plain threshold."""

    def step(self, score: float, raised: float, allowed: bool = True) -> tuple[bool, float]:
        cut = allowed and score >= self.threshold + raised
        return cut, (1.0 if cut else raised) * self.recovery

    def cuts(self, scores: Floats) -> Bools:
        cuts, raised = np.zeros(len(scores), bool), self.recovery  # the first sentence opened a segment
        for gap, score in enumerate(scores.tolist()):
            cuts[gap], raised = self.step(score, raised)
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

    def boundaries(self, logits: Floats, granularity: Granularity, threshold: float | None = None) -> Boundaries:
        rule = self.rule(granularity)
        scores = calibrated(logits.astype(np.float64), self.output)
        cuts = (rule if threshold is None else replace(rule, threshold=threshold)).cuts(scores)
        return Boundaries.ranked_by_probability(cuts, calibrated(logits, self.calibration))
