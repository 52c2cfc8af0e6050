"""From the embeddings of a word's tokens to the concepts that its senses fall under."""

import torch
from torch import Tensor, nn

from textseam.inference.tokens import CLOSE
from textseam.repository.public_encoder import WIDTH

_HIDDEN_WIDTH = 448


def word_vector(states: Tensor, token_ids: Tensor) -> Tensor:
    """The mean of its tokens, its first token and its last, which is the head of a Korean compound."""
    is_token = (token_ids > CLOSE).to(states.dtype)[:, :, None]
    is_last = is_token * (is_token.cumsum(1) == is_token.sum(1, keepdim=True))
    mean = (states * is_token).sum(1) / is_token.sum(1).clamp(min=1).sqrt()
    return torch.cat([mean, states[:, 1], (states * is_last).sum(1)], dim=-1)


class WordConcepts(nn.Module):
    def __init__(self, concept_count: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(3 * WIDTH, _HIDDEN_WIDTH), nn.LayerNorm(_HIDDEN_WIDTH), nn.GELU())
        self.dropout = nn.Dropout(0.2)
        self.concepts = nn.Linear(_HIDDEN_WIDTH, concept_count)

    def forward(self, states_0: Tensor, token_ids: Tensor) -> Tensor:
        return self.logits(word_vector(states_0, token_ids))

    def logits(self, word_vectors: Tensor) -> Tensor:
        logits: Tensor = self.concepts(self.dropout(self.hidden(word_vectors)))
        return logits
