"""The shared encoder's head: it pools each packed sentence's token states into one vector."""

import torch
from torch import Tensor, nn

from textseam.inference.tokens import PACKED_ROW_PIECES

_OPENING_DECAY = 0.6


class SentencePooling(nn.Module):
    """The mean state says what a sentence is about. Its first states say how it ties to the one before."""

    def forward(self, states_1: Tensor, token_pieces: Tensor, token_positions: Tensor) -> Tensor:
        slots = torch.arange(1, PACKED_ROW_PIECES + 1, dtype=torch.int32)[None, :, None]
        members = (token_pieces[:, None, :] == slots).float()
        positions = token_positions[:, None, :].float()
        opening = members * (positions > 0) * _OPENING_DECAY**positions
        pooled = [weights / weights.sum(2, keepdim=True).clamp(min=1e-3) @ states_1 for weights in (members, opening)]
        return torch.cat(pooled, 2)
