"""A biaffine dependency parser (Dozat and Manning, 2017) over frozen trunk states and a few word features."""

import torch
from torch import Tensor, nn

from textseam.repository.public_encoder import WIDTH
from textseam.segmentation.hybrid.parser import FEATURE_BUCKETS
from textseam.segmentation.hybrid.terms import FEATURES_PER_WORD

TRUNK_DEPTH = 3
_FEATURE_WIDTH = 32
_INPUT_WIDTH = 256
_LSTM_WIDTH = 192
_ARC_WIDTH = 160
_FARTHEST = 24
_DROPOUT = 0.2


def pool_words(states: Tensor, token_words: Tensor, word_count: int) -> Tensor:
    """The mean state of each word's tokens."""
    owns = (token_words[:, None, :] == torch.arange(word_count)[None, :, None]).to(states.dtype)
    return owns @ states / owns.sum(-1, keepdim=True).clamp(min=1)


class _BiLstm(nn.Module):
    """Each direction reads a sentence's words before its padding, so padding changes nothing."""

    def __init__(self, input_width: int) -> None:
        super().__init__()
        self.rightwards = nn.LSTM(input_width, _LSTM_WIDTH, batch_first=True)
        self.leftwards = nn.LSTM(input_width, _LSTM_WIDTH, batch_first=True)

    def forward(self, words: Tensor, mirror: Tensor) -> Tensor:
        def mirrored(values: Tensor) -> Tensor:
            return values.flatten(0, 1).index_select(0, mirror).view_as(values)

        return torch.cat([self.rightwards(words)[0], mirrored(self.leftwards(mirrored(words))[0])], dim=-1)


class DependencyParser(nn.Module):
    def __init__(self, relation_count: int) -> None:
        super().__init__()
        self.features = nn.Embedding(FEATURE_BUCKETS, _FEATURE_WIDTH)
        nn.init.normal_(self.features.weight, std=0.2)
        self.mix = nn.Linear(WIDTH + FEATURES_PER_WORD * _FEATURE_WIDTH, _INPUT_WIDTH)
        self.mix_norm = nn.LayerNorm(_INPUT_WIDTH)
        self.lower, self.upper = _BiLstm(_INPUT_WIDTH), _BiLstm(2 * _LSTM_WIDTH)
        self.lower_norm, self.upper_norm = nn.LayerNorm(2 * _LSTM_WIDTH), nn.LayerNorm(2 * _LSTM_WIDTH)
        self.as_dependent = nn.Linear(2 * _LSTM_WIDTH, _ARC_WIDTH)
        self.as_head = nn.Linear(2 * _LSTM_WIDTH, _ARC_WIDTH)
        self.biaffine = nn.Linear(_ARC_WIDTH, _ARC_WIDTH)
        self.distances = nn.Linear(_ARC_WIDTH, 2 * _FARTHEST + 1)
        self.relations = nn.Linear(2 * _LSTM_WIDTH, 2 * relation_count)

    def forward(self, states_3: Tensor, token_words: Tensor, word_features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        return self.score(pool_words(states_3, token_words, word_features.shape[1]), word_features)

    def score(self, word_states: Tensor, word_features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Arc scores `[row, word, head]`, and the two halves whose sum scores an arc's relations."""
        rows, width = word_features.shape[:2]
        places = torch.arange(width)
        is_word = word_features[:, :, 0] > 0
        mirror = torch.where(is_word, is_word.sum(1, keepdim=True) - 1 - places, places)
        mirror = (mirror + torch.arange(rows)[:, None] * width).flatten()

        words = torch.cat([word_states, self.features(word_features).flatten(2)], dim=-1)
        words = self.mix_norm(self.mix(self._drop(words)))
        lower = self.lower_norm(self.lower(self._drop(words), mirror))
        upper = self._drop(self.upper_norm(self.upper(self._drop(lower), mirror)) + 0.5 * lower)

        dependents = nn.functional.leaky_relu(self.as_dependent(upper), 0.1)
        heads = nn.functional.leaky_relu(self.as_head(upper), 0.1)
        arcs = self.biaffine(dependents) @ heads.transpose(1, 2) * _ARC_WIDTH**-0.5
        distance = (places[None, :] - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        arcs = arcs + self.distances(dependents).gather(2, distance[None].expand(rows, width, width))
        as_dependent, as_head = self.relations(upper).chunk(2, dim=-1)
        return arcs.masked_fill(~is_word[:, None, :], -1e4), as_dependent, as_head

    def _drop(self, values: Tensor) -> Tensor:
        """One mask for all the words of a sentence."""
        if not self.training:
            return values
        return values * nn.functional.dropout(torch.ones_like(values[:, :1]), _DROPOUT)
