"""Which antecedents each mention considers, and the features of each pair."""

from typing import Any

import numpy as np

from textseam.arrays import Bools, Floats, Ints, bounds_of
from textseam.coreference.mentions import Mentions
from textseam.coreference.profiles import Inflection, Kind

REACH = 200
"""The coarse score looks this many candidates back. Beyond it, antecedents are recalled by their words."""
SHORTLIST = 32
NOTHING = -1e4

_KINDS, _INFLECTIONS = len(Kind), len(Inflection)
_STEPS = np.array([1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 70, 110, 200])
_FEW = np.array([1, 2, 3, 5, 9])
_LOGITS = np.array([-2.0, -1.2, -0.5, 0.2, 1.0, 2.0, 2.99])
_GROUPS = np.array([0, 0, 0, 1, 1, 2, 2, 2, 1, 3, 4, 4, 4, 5, 5, 5])
"""Kinds, coarsely: participants, he and she, other pronouns, names, definite and indefinite phrases."""

_FEATURE_SIZES = {
    "distance": 15 * 6,
    "sentences": 15 * 6,
    "kinds": _KINDS * _KINDS,
    "wording": 8 * 6 * 6,
    "names": 5 * 6,
    "voices": 8 * 5 * 5,
    "turns": 6 * 5 * 5,
    "nesting": 6 * 6 * 6,
    "inflections": _INFLECTIONS * _INFLECTIONS * 2,
    "types": 3 * 6,
    "gender": _KINDS * 5 * 2,
    "salience": 6 * 3 * 6,
    "own_span": 8 * 4,
    "other_span": 8 * 4,
    "subject": 2 * 2 * 3 * 6,
}
FEATURE_COUNT, FEATURE_SLOTS = len(_FEATURE_SIZES), sum(_FEATURE_SIZES.values())
_OFFSETS = bounds_of(np.array(list(_FEATURE_SIZES.values())))[:-1]


def coarse_scores(queries: Any, keys: Any, log_distances: Any) -> Any:
    """Bilinear, less a penalty for distance whose slope is a query's last entry. Takes arrays or tensors."""
    return queries[:, :-1] @ keys.T - queries[:, -1:] * log_distances


def log_distances(rows: Ints, columns: Ints) -> tuple[Floats, Bools]:
    """Also tells which columns are within reach of each row."""
    gaps = rows[:, None] - columns
    return np.log(np.clip(gaps, 1, REACH), dtype=np.float32), (gaps > 0) & (gaps <= REACH)


class Pairs:
    def __init__(self, mentions: Mentions, use_types: bool = True) -> None:
        self._mentions = m = mentions
        found = m.candidates
        voiced_keys = np.where(
            m.kinds <= Kind.YOU, (m.speakers * 2 + (m.quotations > 0)) * 3 + m.kinds + len(m), m.keys
        )
        same_key, same_head = _previous(voiced_keys), _previous(m.heads)
        twice = [np.where(chain < 0, -1, chain[chain]) for chain in (same_key, same_head)]
        by_name = [_previous(np.where(m.kinds == Kind.NAME, words, -1)) for words in (m.openers, m.initials)]
        self._recalled = np.column_stack([same_key, same_head, *twice, *by_name, np.arange(len(m)) - 1])

        self._next_same_head = np.full(len(m), len(m))
        self._next_same_head[same_head[same_head >= 0]] = np.flatnonzero(same_head >= 0)
        self._counts = np.searchsorted(_FEW, _occurrence(m.heads), "right")
        self._types = np.where(m.has_sure_type & use_types, m.types, -1)
        self._genders = np.where(found.genders.max(1, initial=0) > 0.6, found.genders.argmax(1), 4)
        self._subjects = (found.roles[:, 2] > 0.5) & ~m.discourse.is_korean | (m.inflections >= Inflection.TOPIC)
        self._span_quality = np.searchsorted(_LOGITS, found.logits) * 4 + _rivalry(m)

    def shortlist(self, rows: Ints, columns: Ints, coarse: Floats) -> Ints:
        """For each row, the antecedents recalled by their words and then the best by coarse score; -1 pads."""
        recalled = np.sort(self._recalled[rows], axis=1)
        recalled[:, 1:][recalled[:, 1:] == recalled[:, :-1]] = -1
        coarse = np.pad(coarse, ((0, 0), (0, SHORTLIST)), constant_values=NOTHING)
        np.put_along_axis(coarse, np.where(recalled >= columns[0], recalled - columns[0], -1), NOTHING, axis=1)
        count = SHORTLIST - recalled.shape[1]
        best = np.argpartition(-coarse, count, axis=1)[:, :count]
        return np.hstack([recalled, np.where(np.take_along_axis(coarse, best, 1) > NOTHING, best + columns[0], -1)])

    def features(self, rows: Ints, antecedents: Ints) -> Ints:
        """Shape `(rows, SHORTLIST, FEATURE_COUNT)`: indices into one table of embeddings."""
        m, i, j = self._mentions, rows[:, None], np.maximum(antecedents, 0)
        kind, other_kind = m.kinds[i], m.kinds[j]
        group, other_group = _GROUPS[kind], _GROUPS[other_kind]
        groups = group * 6 + other_group
        persons = np.minimum(kind, 3) * 5 + np.where(other_kind >= Kind.NAME, 4, np.minimum(other_kind, 3))
        sentences = m.sentences[i] - m.sentences[j]
        known = (self._types[i] >= 0) & (self._types[j] >= 0)
        repeated = np.where(self._next_same_head[j] < i, 0, np.where(self._next_same_head[j] == i, 1, 2))
        columns = [
            np.searchsorted(_STEPS, i - j, "right") * 6 + group,
            np.searchsorted(_STEPS, sentences, "right") * 6 + group,
            kind * _KINDS + other_kind,
            self._wording(i, j) * 36 + groups,
            _overlap(m.name_bags[i], m.name_bags[j]) * 6 + np.maximum(self._types[j], 0),
            self._voices(i, j) * 25 + persons,
            np.clip(m.passages[i] - m.passages[j], 0, 5) * 25 + persons,
            self._nesting(i, j) * 36 + groups,
            (m.inflections[i] * _INFLECTIONS + m.inflections[j]) * 2 + (sentences == 0),
            np.where(known, self._types[i] == self._types[j], 2) * 6 + group,
            (kind * 5 + self._genders[j]) * 2 + (self._genders[i] == self._genders[j]),
            (self._counts[j] * 3 + repeated) * 6 + group,
            self._span_quality[i] + 0 * j,
            self._span_quality[j],
            ((self._subjects[i] * 2 + self._subjects[j]) * 3 + np.clip(sentences, 0, 2)) * 6 + group,
        ]
        return (np.stack(columns, -1) + _OFFSETS).astype(np.int32)

    def _wording(self, i: Ints, j: Ints) -> Ints:
        m = self._mentions
        overlap, same_head = _overlap(m.bags[i], m.bags[j]), m.heads[i] == m.heads[j]
        contained = (overlap == 1) | (overlap == 2)
        tests = [
            m.keys[i] == m.keys[j],
            same_head & contained,
            same_head & (overlap == 3),
            same_head,
            m.initials[i] == m.initials[j],
            contained | (overlap == 3),
            m.stems[i] == m.stems[j],
        ]
        return np.select(tests, range(1, 8), 0)

    def _voices(self, i: Ints, j: Ints) -> Ints:
        m = self._mentions
        own, other = m.quotations[i], m.quotations[j]
        tests = [(own == 0) & (other == 0), own == other, own == 0, other == 0, own - other == 1, own - other == 2]
        return np.select(tests, range(6), 6 + (own - other) % 2)

    def _nesting(self, i: Ints, j: Ints) -> Ints:
        m = self._mentions
        gap = m.firsts[i] - m.lasts[j]
        return np.select([m.head_words[i] == m.head_words[j], gap <= 0, gap == 1, gap == 2, gap <= 4], range(5), 5)


def _overlap(own: Ints, other: Ints) -> Ints:
    """0: one has no words. 1: the same words. 2: its words are among the other's. 3: the reverse. 4: neither."""
    shared = own & other
    return np.select([(own == 0) | (other == 0), own == other, shared == own, shared == other], range(4), 4)


def _previous(values: Ints) -> Ints:
    """The index of the nearest earlier equal value, or -1. Negative values equal nothing."""
    order = np.argsort(values, kind="stable")
    previous = np.full(len(values), -1)
    repeats = (values[order[1:]] == values[order[:-1]]) & (values[order[1:]] >= 0)
    previous[order[1:][repeats]] = order[:-1][repeats]
    return previous


def _occurrence(values: Ints) -> Ints:
    """How many earlier values equal each."""
    order = np.argsort(values, kind="stable")
    counts = np.empty(len(values), np.int64)
    counts[order] = np.arange(len(values)) - np.searchsorted(values[order], values[order])
    return counts


def _rivalry(mentions: Mentions) -> Ints:
    """Among the spans with the same head word: whether each is the detector's best, and whether the widest."""
    heads, logits, widths = mentions.head_words, mentions.candidates.logits, mentions.lasts - mentions.firsts
    best, widest = np.full(len(mentions.words), -np.inf), np.zeros(len(mentions.words), np.int64)
    np.maximum.at(best, heads, logits)
    np.maximum.at(widest, heads, widths)
    rivalry: Ints = (logits >= best[heads]) * 2 + (widths == widest[heads])
    return rivalry
