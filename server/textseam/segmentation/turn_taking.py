"""Where a panel, a hearing or an interview moves on: the chair takes the floor, and someone answers at length.

The tagger learned from meetings of short turns, and so knows little of talk that is made of speeches.
"""

import numpy as np

from textseam.arrays import Floats, Ints

# Chosen on the dev splits of vcsum and committee. They change nothing much on ami and icsi.
_CHAIR_WEIGHT, _ANSWER_WEIGHT = 0.4, 0.7
_LONG_ANSWER_TOKENS, _MOST_SURPRISE = 200, 3


def odds_factors(token_bounds: Ints, speakers: Ints) -> Floats:
    """For each gap, how much the turns around it raise the odds that an item starts there."""
    firsts = np.flatnonzero(np.diff(speakers, prepend=-1))
    turn_counts = np.bincount(speakers[firsts])
    chairing = np.square(turn_counts / turn_counts.max())[speakers[firsts]]
    # A new turn says more where turns are few.
    surprise = min(_MOST_SURPRISE, np.log(len(speakers) / len(firsts)))
    answers = np.diff(token_bounds[np.append(firsts[1:], [len(speakers)] * 2)])
    factors = np.ones(len(speakers))
    factors[firsts] = (
        np.exp(_CHAIR_WEIGHT * chairing * surprise) * (1 + answers / _LONG_ANSWER_TOKENS) ** _ANSWER_WEIGHT
    )
    return factors[1:]
