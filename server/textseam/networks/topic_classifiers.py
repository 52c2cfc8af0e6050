"""The two classifiers of Kim (2021), which judge a sentence alone."""

import torch
from torch import Tensor, nn

from textseam.inference.tokens import PACKED_ROW_PIECES
from textseam.inference.word_vectors import WORD_VECTOR_WIDTH
from textseam.repository.public_encoder import HEADS, WIDTH, PublicEncoder

FROZEN_LAYERS = 2
_PUBLIC_NAMES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "middle": "attention.output.LayerNorm",
    "widen": "intermediate.dense",
    "narrow": "output.dense",
    "out": "output.LayerNorm",
}


class BertClassifier(nn.Module):
    """The encoder's next layer, fine-tuned, under a classifier of each sentence's opening token.

    A top layer's other outputs are never read, so only that token's is computed.
    """

    def __init__(self, encoder: PublicEncoder) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.widen, self.narrow = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.middle, self.out = nn.LayerNorm(WIDTH, 1e-12), nn.LayerNorm(WIDTH, 1e-12)
        self.load_state_dict(
            {
                f"{name}.{kind}": torch.tensor(encoder.weight(f"encoder.layer.{FROZEN_LAYERS}.{source}.{kind}"))
                for name, source in _PUBLIC_NAMES.items()
                for kind in ("weight", "bias")
            }
        )
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, 1))

    def forward(self, states_2: Tensor, token_pieces: Tensor, token_positions: Tensor) -> Tensor:
        """A probability for each sentence of a packed row."""
        members = token_pieces[:, None, :] == torch.arange(1, PACKED_ROW_PIECES + 1, dtype=torch.int32)[None, :, None]
        openings = (members & (token_positions[:, None, :] == 0)).float() @ states_2
        return self.logits(openings, states_2, members).sigmoid()

    def logits(self, openings: Tensor, states: Tensor, members: Tensor) -> Tensor:
        """From `[rows, sentences, width]`, `[rows, length, width]` and `[rows, sentences, length]`."""
        size = WIDTH // HEADS
        queries = self.query(openings).reshape(-1, int(openings.shape[1]), HEADS, size) / size**0.5
        # Taking the query back through the key weights, and the values after the mean, leaves no work per token.
        probes = torch.einsum("rshd,hdw->rshw", queries, self.key.weight.view(HEADS, size, WIDTH))
        scores = torch.einsum("rshw,rlw->rshl", probes, states).masked_fill(~members[:, :, None], -1e4)
        means = torch.einsum("rshl,rlw->rshw", scores.softmax(3), states)
        values = torch.einsum("rshw,hdw->rshd", means, self.value.weight.view(HEADS, size, WIDTH))
        hidden = self.middle(openings + self.mix(values.flatten(2) + self.value.bias))
        hidden = self.out(hidden + self.narrow(nn.functional.gelu(self.widen(hidden))))
        logits: Tensor = self.head(hidden)[..., 0]
        return logits


class LstmClassifier(nn.Module):
    """Ten units over the sentence vector, which is a sequence of one step."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WORD_VECTOR_WIDTH, 10, batch_first=True)
        self.head = nn.Linear(10, 1)

    def forward(self, sentence_vector: Tensor) -> Tensor:
        return self.logits(sentence_vector).sigmoid()

    def logits(self, sentence_vector: Tensor) -> Tensor:
        logits: Tensor = self.head(self.lstm(sentence_vector[:, None])[0][:, 0])
        return logits
