"""The relation CNN: convolutions of width 2 and 3 over four sentence vectors, max-pooling, one hidden layer."""

import torch
from torch import Tensor, nn

from textseam.inference.word_vectors import WORD_VECTOR_WIDTH

FILTERS, HIDDEN = 300, 600


class RelationCnn(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        # Convolution is linear, so each sentence's term for each of the five filter taps is computed once.
        self.taps = nn.Linear(WORD_VECTOR_WIDTH, 5 * FILTERS, bias=False)
        self.bias = nn.Parameter(torch.zeros(2 * FILTERS))
        self.dropout = nn.Dropout(0.05)
        self.judge = nn.Sequential(nn.Linear(2 * FILTERS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, 1))
        self._start_as_distances()

    @torch.no_grad()
    def _start_as_distances(self) -> None:
        """Max-pooled taps (u, 2u, u) measure |u.(s1 + s2 - s3 - s4)|, and (u, -u) the largest step.

        From random filters the network needs millions of windows just to learn to compare sentences.
        """
        half = nn.init.orthogonal_(torch.empty(FILTERS, WORD_VECTOR_WIDTH)).chunk(2)
        step, block = (3 * torch.cat([part, -part]) for part in half)
        self.taps.weight.copy_(torch.cat([step, -step, block, 2 * block, block]))

    def forward(self, sentences: Tensor, pairs: Tensor) -> Tensor:
        """Pair (a, b) judges the window of sentences a, a + 1, b and b + 1 of its row."""
        taps = [tap.flatten(0, 1) for tap in self.taps(sentences).split(FILTERS, 2)]
        flat = pairs + (torch.arange(sentences.shape[0]) * sentences.shape[1])[:, None, None]
        window = [flat[:, :, 0], flat[:, :, 0] + 1, flat[:, :, 1], flat[:, :, 1] + 1]

        def pooled(filter_taps: list[Tensor]) -> Tensor:
            best = None
            for start in range(len(window) - len(filter_taps) + 1):
                terms = [nn.functional.embedding(window[start + k], tap) for k, tap in enumerate(filter_taps)]
                summed = sum(terms[1:], terms[0])
                best = summed if best is None else torch.maximum(best, summed)
            assert best is not None
            return best

        logits: Tensor = self.judge(self.dropout(torch.cat([pooled(taps[:2]), pooled(taps[2:])], 2) + self.bias))
        return logits[:, :, 0]
