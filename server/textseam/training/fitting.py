"""Choosing thresholds and calibrating probabilities on dev documents."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, TypeVar

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from textseam.arrays import Bools, Floats
from textseam.evaluation.boundary_metrics import pk
from textseam.segmentation.boundaries import calibrated
from textseam.segmentation.causal import CausalRule

_PROBABILITIES = (0.04, 0.06, 0.08, 0.1, 0.13, 0.16, 0.2, 0.25, 0.3, 0.35, 0.4, 0.5, 0.6)

Choice = TypeVar("Choice")
Scored = Sequence[tuple[Floats, Bools]]
"""For each document of a dev set, a score and the truth for every gap."""


def platt_scaling(dev_sets: Sequence[Scored]) -> list[float]:
    """The slope and shift that make the scores' sigmoid a probability. Each dev set weighs the same."""
    scores = [np.concatenate([score for score, _ in dev]) for dev in dev_sets]
    signs = np.where(np.concatenate([gold for dev in dev_sets for _, gold in dev]), 1.0, -1.0)
    weights = np.concatenate([np.full(len(part), 1 / len(part)) for part in scores])
    design = np.column_stack([np.concatenate(scores), np.ones(len(signs))]) * signs[:, None]

    def loss(parameters: Floats) -> tuple[float, Floats]:
        margins = design @ parameters
        return -float(weights @ log_expit(margins)), -(weights * expit(-margins)) @ design

    fitted = minimize(loss, [1.0, 0.0], jac=True, bounds=[(1e-3, 100), (-100, 100)])
    return [round(float(value), 4) for value in fitted.x]


def mean_pk(dev_sets: Sequence[Scored], decide: Callable[[Floats], Bools]) -> float:
    return float(np.mean([np.mean([pk(gold, decide(scores)) for scores, gold in dev]) for dev in dev_sets]))


def lowest_pk(
    dev_sets: Sequence[Scored], choices: Iterable[Choice], decide: Callable[[Choice, Floats], Bools]
) -> Choice:
    def error(choice: Choice) -> float:
        return mean_pk(dev_sets, lambda scores: decide(choice, scores))

    return min(choices, key=error)


def threshold_candidates(dev_sets: Sequence[Scored]) -> list[float]:
    """Thresholds that pass from half as many gaps as there are true cuts, to far more."""
    scores = np.concatenate([score for dev in dev_sets for score, _ in dev])
    rate = np.concatenate([gold for dev in dev_sets for _, gold in dev]).mean()
    return [round(float(value), 4) for value in np.quantile(scores, 1 - (rate * np.geomspace(0.2, 4, 24)).clip(0, 0.9))]


def causal_settings(dev_sets: Sequence[Scored], recoveries: Sequence[float]) -> dict[str, Any]:
    """The fields of `CausalSettings` for a model whose thresholds apply to calibrated probabilities."""
    calibration = platt_scaling(dev_sets)
    dev_sets = [[(calibrated(logits, calibration), gold) for logits, gold in dev] for dev in dev_sets]
    rules = [CausalRule(threshold, recovery) for threshold in _PROBABILITIES for recovery in recoveries]
    best = lowest_pk(dev_sets, rules, CausalRule.cuts)
    return {"output": calibration, "calibration": calibration, "rules": rules_around(best, dev_sets)}


def rules_around(default: CausalRule, dev_sets: Sequence[Scored]) -> dict[str, dict[str, float]]:
    """The rule for each granularity: the other two cut half and twice as often as the default."""

    def cut_count(rule: CausalRule) -> int:
        return sum(int(rule.cuts(scores).sum()) for dev in dev_sets for scores, _ in dev)

    rules = {"DEFAULT": default}
    for granularity, share, recovery in (("COARSE", 0.5, default.recovery), ("FINE", 2, default.recovery**2)):
        low, high, wanted = 0.0, 1.0, share * cut_count(default)
        for _ in range(12):
            middle = (low + high) / 2
            low, high = (middle, high) if cut_count(CausalRule(middle, recovery)) > wanted else (low, middle)
        rules[granularity] = CausalRule(round(high, 4), round(recovery, 4))
    return {name: {"threshold": rule.threshold, "recovery": rule.recovery} for name, rule in rules.items()}
