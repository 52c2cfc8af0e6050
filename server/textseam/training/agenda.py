"""The weights of the agenda step: a semi-Markov model, fitted by maximum likelihood."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from textseam.arrays import Bools, Floats
from textseam.inference.word_vectors import WordVectors
from textseam.segmentation.agenda import weigh_divisions
from textseam.segmentation.agenda_evidence import Cells, Evidence
from textseam.segmentation.windows import windows

_TOLERANCE_CELLS = 1.2
_SHRINKAGE = 0.03
_STEPS = 40
_IMPOSSIBLE = -1e4


@dataclass(frozen=True)
class Meeting:
    group: str
    evidence: Evidence
    agreement: Floats
    """Added to the items' scores, it leaves only the divisions that are near the true one."""

    @classmethod
    def of(cls, group: str, cells: Cells, starts: Bools, word_vectors: WordVectors) -> "Meeting":
        window, _ = next(windows(len(cells)))
        return cls(group, cells.evidence(window, word_vectors), _agreement(cells.cell_of[starts].tolist(), len(window)))


def _agreement(true_cells: list[int], count: int) -> Floats:
    """People disagree about the exact start of an item, so a near miss costs little."""
    marks = [0]
    for cell in true_cells:
        if marks[-1] + 2 <= cell <= count - 2:
            marks.append(cell)
    distances = np.abs(np.arange(count + 1)[:, None] - [*marks, count]).astype(float)
    distances[1:, 0] = distances[:-1, -1] = np.inf
    nearest = distances.argmin(1)
    return np.where(nearest[:, None] + 1 == nearest, -distances.min(1)[:, None] / _TOLERANCE_CELLS, _IMPOSSIBLE)


def fitted_weights(meetings: Sequence[Meeting]) -> list[float]:
    """Each group of meetings counts the same."""
    sizes = Counter(meeting.group for meeting in meetings)

    def loss(weights: Floats) -> tuple[float, Floats]:
        value, gradient = _SHRINKAGE * weights @ weights, 2 * _SHRINKAGE * weights
        for meeting in meetings:
            scores, share = meeting.evidence.scores(weights), 1 / sizes[meeting.group] / len(sizes)
            (any_items, any_log), (true_items, true_log) = map(weigh_divisions, (scores, scores + meeting.agreement))
            value += share * (any_log - true_log)
            gradient += share * meeting.evidence.total(any_items - true_items)
        return float(value), gradient

    first = meetings[0].evidence
    start = np.zeros(first.of_items.shape[2] + first.of_starts.shape[1])
    fitted = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    return [round(float(weight), 4) for weight in fitted.x]
