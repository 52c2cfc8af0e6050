"""The default segmenter for whole documents: a Bi-LSTM over sentences."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.segmentation.cohesion import COHESION_WIDTH
from textseam.segmentation.tagger import CONTENT_WIDTH

VERDICTS = 4
"""Logits of a topic start and of a major one, then of two aids to training: a finer start, and a start nearby."""
_HEADS = 4
_INPUT_DROPOUT, _MASKS = 0.3, 64


class ContentReader(nn.Module):
    """Sentence vectors, standardised and narrowed."""

    mean: Tensor
    scale: Tensor

    def __init__(self, sample: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", sample.mean(0))
        self.register_buffer("scale", 1 / sample.std(0).clamp(min=1e-2))
        self.layers = nn.Sequential(nn.Linear(CONTENT_WIDTH, width), nn.GELU(), nn.Dropout(0.25))

    def forward(self, content: Tensor, trust: Tensor | None = None) -> Tensor:
        """Training sets `trust` to zero for some documents, so that cohesion alone must do for unfamiliar text."""
        standard = (content - self.mean) * self.scale
        if self.training:  # drawing a new mask for every sentence would take a sixth of the time
            masks = nn.functional.dropout(torch.ones(_MASKS, CONTENT_WIDTH), _INPUT_DROPOUT)
            standard *= masks[torch.randint(_MASKS, standard.shape[:2])]
        read: Tensor = self.layers(standard)
        return read if trust is None else read * trust


class BothWays(nn.Module):
    """A Bi-LSTM that ignores padding without packed sequences, which are slow on a CPU."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.onward = nn.LSTM(width, hidden, batch_first=True)
        self.backward = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, inputs: Tensor, length: Tensor) -> Tensor:
        mirror = (length - 1 - torch.arange(inputs.shape[1])).clamp(min=0)
        mirror = mirror + torch.arange(inputs.shape[0])[:, None] * inputs.shape[1]

        def mirrored(rows: Tensor) -> Tensor:
            return nn.functional.embedding(mirror, rows.flatten(0, 1))

        return torch.cat([self.onward(inputs)[0], mirrored(self.backward(mirrored(inputs))[0])], 2)


class WholeText(nn.Module):
    """Self-attention, through which a sentence can tell the subject of the whole text from that of its section."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.roles, self.mix = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.head_width = width // _HEADS

    def forward(self, states: Tensor, length: Tensor) -> Tensor:
        roles = self.roles(states).reshape(states.shape[0], -1, 3 * _HEADS, self.head_width).transpose(1, 2)
        queries, keys, values = (roles[:, role * _HEADS : (role + 1) * _HEADS] for role in range(3))
        present = (torch.arange(states.shape[1]) < length.clamp(min=1))[:, None, None]
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, present)
        mixed: Tensor = self.mix(attended.transpose(1, 2).flatten(2))
        return mixed


class BoundaryTagger(nn.Module):
    def __init__(self, sample: Tensor, content_width: int = 160, hidden: int = 80) -> None:
        super().__init__()
        width = 2 * hidden
        self.content = ContentReader(sample, content_width)
        self.cohesion = nn.Sequential(nn.Linear(COHESION_WIDTH, 96), nn.GELU())
        self.likeness = nn.Linear(content_width, 32)
        self.merge = nn.Sequential(nn.Linear(content_width + 96 + 64, width), nn.GELU())
        self.layers = nn.ModuleList([BothWays(width, hidden), WholeText(width), BothWays(width, hidden)])
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in self.layers)
        self.dropout = nn.Dropout(0.12)
        self.judge = nn.Sequential(nn.Linear(2 * width, 96), nn.GELU(), nn.Linear(96, VERDICTS))
        self.heading = nn.Linear(width, WORD_VECTOR_WIDTH)

    def read(self, content: Tensor, cohesion: Tensor, length: Tensor, trust: Tensor | None = None) -> Tensor:
        sentences = self.content(content, trust)
        own = self.likeness(sentences)
        previous = _shifted(own)
        states: Tensor = self.merge(
            torch.cat([sentences, self.cohesion(cohesion), own * previous, (own - previous).abs()], 2)
        )
        for layer, norm in zip(self.layers, self.norms, strict=True):
            states = norm(states + self.dropout(layer(states, length)))
        return states

    def verdicts(self, states: Tensor) -> Tensor:
        logits: Tensor = self.judge(torch.cat([states, _shifted(states)], 2))
        return logits

    def forward(self, content: Tensor, cohesion: Tensor, length: Tensor) -> Tensor:
        return self.verdicts(self.read(content, cohesion, length))[:, :, :2]


class TaggerEnsemble(nn.Module):
    """Taggers that started from different seeds overfit differently, so their mean logit errs less."""

    def __init__(self, members: Iterable[BoundaryTagger]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, content: Tensor, cohesion: Tensor, length: Tensor) -> Tensor:
        return torch.stack([member(content, cohesion, length) for member in self.members]).mean(0)


def _shifted(rows: Tensor) -> Tensor:
    return torch.cat([torch.zeros_like(rows[:, :1]), rows[:, :-1]], 1)
