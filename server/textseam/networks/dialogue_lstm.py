"""The dialogue LSTM's two levels."""

import torch
from torch import Tensor, nn

from textseam.inference.tokens import PAD
from textseam.networks.recurrence import ResumableLstm
from textseam.segmentation.dialogue import DIALOGUE_STATE_WIDTH, UTTERANCE_WIDTH
from textseam.segmentation.speakers import SPEAKER_CODES

WORD_WIDTH = 48
_TRAINED_ROWS = 8191


class UtteranceLstm(nn.Module):
    """A word's vector is a fixed reduction of its public embedding, plus a trained correction."""

    reduction: Tensor

    def __init__(self, reduction: Tensor, *, reverse: bool = True, train_words: bool = True) -> None:
        super().__init__()
        self.reverse = reverse
        self.register_buffer("reduction", reduction)
        self.corrections = nn.Embedding.from_pretrained(torch.zeros(_TRAINED_ROWS, WORD_WIDTH), freeze=not train_words)  # type: ignore[no-untyped-call]
        self.dropout = nn.Dropout(0.2)
        self.lstm = nn.LSTM(WORD_WIDTH, UTTERANCE_WIDTH, batch_first=True)

    def read(self, token_ids: Tensor, reduced: Tensor) -> Tensor:
        real = (token_ids != PAD).float()[:, :, None]
        words = self.dropout(reduced + self.corrections(token_ids.long() % _TRAINED_ROWS)) * real
        states: Tensor = self.lstm(words.flip(1) if self.reverse else words)[0]
        if self.reverse:
            return states[:, -1]
        is_last = real - torch.cat([real[:, 1:], torch.zeros_like(real[:, :1])], 1)
        return (states * is_last).sum(1)

    def forward(self, token_ids: Tensor, states_0: Tensor) -> Tensor:
        return self.read(token_ids, states_0 @ self.reduction)


class DialogueLstm(nn.Module):
    def __init__(self, *, use_speakers: bool = True) -> None:
        super().__init__()
        self.speaker_vectors = nn.Embedding.from_pretrained(torch.zeros(SPEAKER_CODES, 8), freeze=not use_speakers)  # type: ignore[no-untyped-call]
        self.lstm = ResumableLstm(UTTERANCE_WIDTH + 8, DIALOGUE_STATE_WIDTH)
        self.dropout = nn.Dropout(0.2)
        # A softmax over two classes is a sigmoid of one logit.
        self.judge = nn.Linear(DIALOGUE_STATE_WIDTH // 2, 1)
        nn.init.constant_(self.judge.bias, -3)

    def forward(self, utterances: Tensor, speakers: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        states, next_state = self.lstm(torch.cat([utterances, self.speaker_vectors(speakers)], 2), state)
        return self.judge(self.dropout(states))[:, :, 0], next_state
